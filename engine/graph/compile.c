#include "engine/graph/compile.h"

#include "engine/base/cache.h"
#include "engine/base/embed.h"

#include <sys/stat.h>
#include <sys/utsname.h>

WRP_EMBED(wrp_kernel_header, "engine/include/wrp_kernel.h")
WRP_EMBED(wrp_spatial_header, "engine/include/wrp_kernel_spatial.h")

static const char *past_blanks(const char *text) {
    return text + strspn(text, " \t");
}

/* The compiler finds no file beside the source. One that it reached by a path would be in neither the capture nor the
 * cache's key. */
static wrp_status check_includes(const char *source, wrp_error *err) {
    static const char directive[] = "include";
    size_t number = 1;
    for (const char *line = source; *line; line = strchr(line, '\n') + 1, number++) {
        const char *at = past_blanks(line);
        if (*at != '#' || strncmp(at = past_blanks(at + 1), directive, strlen(directive)) != 0) continue;
        at = past_blanks(at + strlen(directive));
        if (*at != '"' && *at != '<') continue;
        size_t size = strcspn(++at, "\">\n");
        if (*at == '/' || memmem(at, size, "../", 3))
            return WRP_FAIL(err, WRP_MALFORMED,
                            "line %zu includes '%.*s', and a source module can include no file of its own", number,
                            (int)WRP_MIN(size, 300), at);
    }
    return WRP_OK;
}

wrp_status wrp_compile(const wrp_device *device, wrp_bytes source, wrp_arena *arena, wrp_bytes *code, wrp_error *err) {
    WRP_TRY(check_includes(source.data, err));
    wrp_compilation job = {.files = {{WRP_SOURCE_NAME, source},
                                     {"wrp_kernel.h", wrp_kernel_header()},
                                     {"wrp_kernel_spatial.h", wrp_spatial_header()}},
                           .file_count = 3};
    return device->backend->target == WRP_TARGET_CPU ? wrp_compile_with_cc(device, &job, arena, code, err)
                                                     : wrp_compile_with_nvrtc(device, &job, arena, code, err);
}

static void add_part(wrp_digester *key, wrp_bytes part) {
    wrp_digester_add(key, (wrp_bytes){&part.size, sizeof part.size});
    wrp_digester_add(key, part);
}

/* A compiler is known by its file, since asking for its version would take a process for each load. */
static wrp_status key_of(const wrp_compilation *job, wrp_digest *out, wrp_error *err) {
    struct stat about;
    struct utsname host;
    if (stat(job->compiler_path, &about) != 0 || uname(&host) != 0)
        return wrp_fail_errno(err, "examine", job->compiler_path);
    int64_t stamp[] = {about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec};
    wrp_digester key;
    wrp_digester_init(&key);
    add_part(&key, wrp_text_bytes(job->compiler_path));
    add_part(&key, (wrp_bytes){stamp, sizeof stamp});
    add_part(&key, wrp_text_bytes(host.machine));
    for (const char *const *option = job->options; *option; option++) add_part(&key, wrp_text_bytes(*option));
    for (size_t i = 0; i < job->file_count; i++) {
        add_part(&key, wrp_text_bytes(job->files[i].name));
        add_part(&key, job->files[i].contents);
    }
    *out = wrp_digester_result(&key);
    return WRP_OK;
}

wrp_status wrp_compilation_finish(const wrp_device *device, const wrp_compilation *job, wrp_arena *arena,
                                  wrp_bytes *code, wrp_error *err) {
    wrp_digest key = {0};
    wrp_cache_entry entry;
    WRP_TRY(key_of(job, &key, err));
    WRP_TRY(wrp_cache_fetch(device->cache_dir, key, job->extension, arena, &entry, err));
    *code = entry.contents;
    if (code->data) return WRP_OK;
    WRP_TRY(job->run(job, arena, code, err));
    wrp_cache_store(&entry, *code);
    return WRP_OK;
}

wrp_status wrp_compilation_refuse(const char *compiler, const char *log, wrp_error *err) {
    /* Warnings may come first, and so may lines that only say where the error is. */
    const char *line = strstr(log, " error: ");
    if (!line) line = strstr(log, "error");
    if (!line) line = log;
    while (line > log && line[-1] != '\n') line--;
    return WRP_FAIL(err, WRP_MALFORMED, "%.200s cannot compile it: %.*s", compiler,
                    *line ? (int)WRP_MIN(strcspn(line, "\n"), 600) : INT_MAX, *line ? line : "it gave no reason");
}
