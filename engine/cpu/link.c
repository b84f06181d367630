#include "engine/cpu/link.h"

#include "engine/base/checked.h"
#include "engine/base/embed.h"
#include "engine/base/files.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

WRP_EMBED(wrp_imports_object, WRP_IMPORTS_OBJECT)

/* Raise it when the link command or the preparation of an object changes. */
enum {
    LINK_RECIPE = 2
};

enum {
    CACHE_LINE = 64
};

enum {
    OBJECT,
    IMPORTS,
    LIBRARY,
    LOG,
    WORK_FILE_COUNT
};

/* Code that starts a cache line has its loops where Warp's loader puts them, whatever else the linker adds. */
static void align_code(uint8_t *object) {
    Elf64_Ehdr header;
    Elf64_Shdr section;
    memcpy(&header, object, sizeof header);
    for (size_t i = 0; i < header.e_shnum; i++) {
        uint8_t *entry = object + header.e_shoff + i * sizeof section;
        memcpy(&section, entry, sizeof section);
        if (section.sh_flags & SHF_EXECINSTR) section.sh_addralign = WRP_MAX(section.sh_addralign, CACHE_LINE);
        memcpy(entry, &section, sizeof section);
    }
}

/* Warp calls an entry point whatever its visibility, so dlsym must find it. A "unique" C++ symbol would be shared by
 * all copies of the module, and pin the first in memory. */
static wrp_status prepare_object(wrp_module *module, wrp_bytes *out, wrp_error *err) {
    uint8_t *object = wrp_arena_copy(&module->arena, module->code.data, module->code.size);
    if (!object) return WRP_FAIL_NO_MEMORY(err, "linking");
    WRP_EACH (symbol, module->elf.symbols) {
        uint8_t *info = object + symbol->entry_at + offsetof(Elf64_Sym, st_info);
        if (ELF64_ST_BIND(*info) == STB_GNU_UNIQUE) *info = (uint8_t)ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(*info));
        if (!symbol->is_data) object[symbol->entry_at + offsetof(Elf64_Sym, st_other)] &= (uint8_t)~3U;
    }
    align_code(object);
    *out = (wrp_bytes){object, module->code.size};
    return WRP_OK;
}

static wrp_status put_work_file(const char *path, wrp_bytes contents, wrp_error *err) {
    FILE *stream = fopen(path, "wxe");
    if (!stream) return wrp_fail_errno(err, "create", path);
    bool written = fwrite(contents.data, 1, contents.size, stream) == contents.size;
    return fclose(stream) == 0 && written ? WRP_OK : wrp_fail_errno(err, "write", path);
}

static wrp_status run_linker(wrp_module *module, wrp_path *files, bool is_ahead, bool *linked, wrp_error *err) {
    const char *compiler = module->device->compiler;
    /* -Bsymbolic gives each module a name space of its own. Ahead of time, no load follows to find a missing import. */
    const char *argv[] = {compiler,
                          "-shared",
                          "-o",
                          files[LIBRARY].text,
                          files[OBJECT].text,
                          files[IMPORTS].text,
                          "-Wl,-Bsymbolic,-z,text,-z,noexecstack",
                          "-lm",
                          is_ahead ? "-Wl,-z,defs" : NULL,
                          NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure) return WRP_FAIL_NO_MEMORY(err, "linking");
    failure = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, files[LOG].text, O_WRONLY | O_CREAT, 0600);
    if (!failure) failure = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!failure) failure = posix_spawnp(&child, compiler, &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    if (failure)
        return WRP_FAIL(err, WRP_UNAVAILABLE,
                        "cannot run '%s' to link it: %m; install a C compiler, set WRP_CC, or run 'wrp link' on the "
                        "capture where there is one",
                        compiler);
    /* A host that reaps children itself leaves us no status. The linker then speaks through its output file. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    *linked = status == 0 && access(files[LIBRARY].text, F_OK) == 0;
    return WRP_OK;
}

static wrp_status link_files(wrp_module *module, wrp_path *files, bool is_ahead, wrp_bytes *library, wrp_error *err) {
    wrp_bytes object, log;
    bool linked;
    WRP_TRY(prepare_object(module, &object, err));
    WRP_TRY(put_work_file(files[OBJECT].text, object, err));
    WRP_TRY(put_work_file(files[IMPORTS].text, wrp_imports_object(), err));
    WRP_TRY(run_linker(module, files, is_ahead, &linked, err));
    if (linked) return wrp_read_file(files[LIBRARY].text, &module->arena, library, err);
    WRP_TRY(wrp_read_file(files[LOG].text, &module->arena, &log, err));
    char excerpt[600];
    snprintf(excerpt, sizeof excerpt, "%.*s", (int)WRP_MIN(log.size, sizeof excerpt), (const char *)log.data);
    for (char *line_end = excerpt; (line_end = strchr(line_end, '\n'));) *line_end = ' ';
    return WRP_FAIL(err, WRP_MALFORMED, "'%s' cannot link it; if the object is at fault, recapture. It said: %s",
                    module->device->compiler, excerpt);
}

static wrp_status link_object(wrp_module *module, bool is_ahead, wrp_bytes *library, wrp_error *err) {
    static const char *const names[WORK_FILE_COUNT] = {"module.o", "imports.o", "module.so", "log"};
    wrp_path folder, files[WORK_FILE_COUNT];
    const char *temporary = secure_getenv("TMPDIR");
    WRP_TRY(wrp_path_format(&folder, err, "%s/wrp-link-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp"));
    if (!mkdtemp(folder.text)) return wrp_fail_errno(err, "create the folder", folder.text);
    wrp_status status = WRP_OK;
    size_t named = 0;
    while (named < WORK_FILE_COUNT &&
           (status = wrp_path_format(&files[named], err, "%s/%s", folder.text, names[named])) == WRP_OK)
        named++;
    if (status == WRP_OK) status = link_files(module, files, is_ahead, library, err);
    while (named) unlink(files[--named].text);
    rmdir(folder.text);
    return status;
}

/* What is in the cache gets run, so nobody else may be able to write there. */
static bool open_cache(const char *folder) {
    wrp_path path;
    if (!folder || wrp_path_format(&path, NULL, "%s/", folder) != WRP_OK) return false;
    struct stat about;
    for (char *slash = path.text; stat(folder, &about) != 0; *slash = '/') {
        slash = strchr(slash + 1, '/');
        if (!slash) return false;
        *slash = '\0';
        mkdir(path.text, S_IRWXU);
    }
    return about.st_uid == geteuid() && !(about.st_mode & (S_IWGRP | S_IWOTH));
}

static wrp_digest cache_key(const wrp_module *module) {
    uint64_t seed = wrp_digest_of(wrp_text_bytes(gnu_get_libc_version()), LINK_RECIPE).low;
    return wrp_digest_of(module->code, wrp_digest_of(wrp_imports_object(), seed).low);
}

/* An entry is the library and then its digest, which the dynamic loader ignores. A damaged one is linked again. */
static wrp_digest seal_of(wrp_bytes library, wrp_digest key) {
    return wrp_digest_of(library, key.low);
}

static wrp_status fetch_entry(wrp_module *module, const char *path, wrp_digest key, wrp_bytes *library) {
    wrp_bytes entry;
    WRP_TRY(wrp_read_file(path, &module->arena, &entry, NULL));
    if (entry.size < sizeof(wrp_digest)) return WRP_MALFORMED;
    *library = (wrp_bytes){entry.data, entry.size - sizeof(wrp_digest)};
    wrp_digest seal = seal_of(*library, key);
    return memcmp(&seal, (const uint8_t *)entry.data + library->size, sizeof seal) == 0 ? WRP_OK : WRP_MALFORMED;
}

static bool store_entry(const char *path, wrp_digest key, wrp_bytes library) {
    wrp_sink sink;
    wrp_digest seal = seal_of(library, key);
    if (wrp_sink_open(&sink, path, WRP_SAVE_NO_SYNC, NULL) != WRP_OK) return false;
    wrp_status status = wrp_sink_write(&sink, library.data, library.size, NULL);
    if (status == WRP_OK) status = wrp_sink_write(&sink, &seal, sizeof seal, NULL);
    return wrp_sink_close(&sink, status, NULL) == WRP_OK;
}

wrp_status wrp_cpu_link(wrp_module *module, wrp_linked *out, wrp_error *err) {
    const char *cache = module->device->cache_dir, *path = NULL;
    wrp_digest key = cache_key(module);
    if (open_cache(cache)) {
        path = wrp_arena_format(&module->arena, "%s/%s.so", cache, wrp_digest_hex(key).digits);
        wrp_status status = path ? fetch_entry(module, path, key, &out->library) : WRP_NO_MEMORY;
        out->cached_path = path;
        if (status == WRP_NO_MEMORY) return WRP_FAIL_NO_MEMORY(err, "a linked module");
        if (status == WRP_OK) return WRP_OK;
    }
    out->library = module->code;
    if (!module->elf.shared_library) WRP_TRY(link_object(module, false, &out->library, err));
    out->cached_path = path && store_entry(path, key, out->library) ? path : NULL;
    return WRP_OK;
}

wrp_status wrp_cpu_link_ahead(wrp_module *module, wrp_bytes *library, wrp_error *err) {
    WRP_TRY(wrp_elf_read(&module->elf, module->code, &module->arena.allocator, err));
    WRP_TRY(wrp_elf_check_machine(&module->elf, err));
    return link_object(module, true, library, err);
}
