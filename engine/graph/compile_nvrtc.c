/* NVRTC makes PTX, or a cubin. It is opened at run time, and needs neither a driver nor, to build this file, a toolkit.
 */
#include "engine/base/embed.h"
#include "engine/graph/compile.h"

#include <dlfcn.h>

WRP_EMBED(wrp_c_on_cuda, "engine/graph/embedded/c_on_cuda.cuh")

enum {
    NVRTC_OUT_OF_MEMORY = 1,
    NVRTC_BAD_SOURCE = 6,
    MOST_ARCHS = 256,
    OPEN_FLAGS = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE /* it leaves exit handlers behind */
};

#define NVRTC_CALLS(X)                                                                          \
    X(const char *, GetErrorString, int result)                                                 \
    X(int, Version, int *major, int *minor)                                                     \
    X(int, GetNumSupportedArchs, int *count)                                                    \
    X(int, GetSupportedArchs, int *archs)                                                       \
    X(int, CreateProgram, void **program, const char *text, const char *name, int header_count, \
      const char *const *headers, const char *const *header_names)                              \
    X(int, DestroyProgram, void **program)                                                      \
    X(int, CompileProgram, void *program, int option_count, const char *const *options)         \
    X(int, GetProgramLogSize, void *program, size_t *size)                                      \
    X(int, GetProgramLog, void *program, char *log)                                             \
    X(int, GetCUBINSize, void *program, size_t *size)                                           \
    X(int, GetCUBIN, void *program, char *cubin)                                                \
    X(int, GetPTXSize, void *program, size_t *size)                                             \
    X(int, GetPTX, void *program, char *ptx)

typedef struct nvrtc {
#define MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
    NVRTC_CALLS(MEMBER)
#undef MEMBER
    int major, minor;
    bool makes_cubin;
} nvrtc;

#define TRY_NVRTC(name, ...) WRP_TRY(check(calls, calls->name(__VA_ARGS__), #name, err))

static wrp_status check(const nvrtc *calls, int result, const char *call, wrp_error *err) {
    if (!result) return WRP_OK;
    if (result == NVRTC_OUT_OF_MEMORY) return WRP_FAIL_NO_MEMORY(err, "NVRTC");
    return WRP_FAIL(err, WRP_UNAVAILABLE, "nvrtc%s gave %s", call, calls->GetErrorString(result));
}

static wrp_status fill_table(nvrtc *calls, void *library, const char *name, const char **path, wrp_error *err) {
#define ENTRY(result, name, ...) {"nvrtc" #name, offsetof(nvrtc, name)},
    static const struct {
        const char *symbol;
        size_t member;
    } entries[] = {NVRTC_CALLS(ENTRY)};
#undef ENTRY
    for (size_t i = 0; i < WRP_COUNT_OF(entries); i++) {
        void *function = dlsym(library, entries[i].symbol);
        Dl_info place;
        if (!function || !dladdr(function, &place))
            return WRP_FAIL(err, WRP_UNAVAILABLE, "'%s' has no %s, so it is not NVRTC", name, entries[i].symbol);
        memcpy((char *)calls + entries[i].member, &function, sizeof function);
        *path = place.dli_fname;
    }
    return WRP_OK;
}

/* A GPU that is newer than NVRTC runs the PTX of an older one. */
static wrp_status choose_arch(const nvrtc *calls, uint32_t of_device, int *chosen, wrp_error *err) {
    int count, archs[MOST_ARCHS];
    *chosen = 0;
    TRY_NVRTC(GetNumSupportedArchs, &count);
    if (count > MOST_ARCHS) return WRP_FAIL(err, WRP_UNAVAILABLE, "NVRTC lists %d architectures", count);
    TRY_NVRTC(GetSupportedArchs, archs);
    for (int i = 0; i < count; i++)
        if (archs[i] <= (int)of_device && archs[i] > *chosen) *chosen = archs[i];
    if (*chosen) return WRP_OK;
    return WRP_FAIL(err, WRP_UNAVAILABLE, "this NVRTC does not compile for sm_%" PRIu32, of_device);
}

/* NVRTC looks for this on the library path only, and would miss it in its own folder. */
static void open_builtins(const nvrtc *calls, const char *nvrtc_path) {
    wrp_path path;
    int folder_size = (int)(basename(nvrtc_path) - nvrtc_path);
    if (wrp_path_format(&path, NULL, "%.*slibnvrtc-builtins.so.%d.%d", folder_size, nvrtc_path, calls->major,
                        calls->minor) != WRP_OK)
        return;
    void *library = dlopen(path.text, OPEN_FLAGS);
    if (library) dlclose(library);
}

static wrp_status explain(const nvrtc *calls, void *program, int result, wrp_arena *arena, wrp_error *err) {
    size_t size;
    TRY_NVRTC(GetProgramLogSize, program, &size);
    char *log = wrp_arena_take(arena, size + 1, 1);
    if (!log) return WRP_FAIL_NO_MEMORY(err, "NVRTC's log");
    TRY_NVRTC(GetProgramLog, program, log);
    if (result == NVRTC_BAD_SOURCE) return wrp_compilation_refuse("NVRTC", log, err);
    wrp_status status = check(calls, result, "CompileProgram", err);
    if (*log) wrp_error_prefix(err, "%.*s", (int)WRP_MIN(strcspn(log, "\n"), 600), log);
    return status;
}

static wrp_status compile(const wrp_compilation *job, void *program, wrp_arena *arena, wrp_bytes *code,
                          wrp_error *err) {
    const nvrtc *calls = job->compiler;
    int option_count = 0;
    while (job->options[option_count]) option_count++;
    int result = calls->CompileProgram(program, option_count, job->options);
    if (result) return explain(calls, program, result, arena, err);
    size_t size;
    WRP_TRY(check(calls, (calls->makes_cubin ? calls->GetCUBINSize : calls->GetPTXSize)(program, &size), "GetPTXSize",
                  err));
    char *made = wrp_arena_take(arena, size + 1, 1);
    if (!made) return WRP_FAIL_NO_MEMORY(err, "a module's code");
    WRP_TRY(check(calls, (calls->makes_cubin ? calls->GetCUBIN : calls->GetPTX)(program, made), "GetPTX", err));
    *code = (wrp_bytes){made, calls->makes_cubin ? size : strlen(made)};
    return WRP_OK;
}

/* The last file is the program, and includes the others. */
static wrp_status run(const wrp_compilation *job, wrp_arena *arena, wrp_bytes *code, wrp_error *err) {
    const nvrtc *calls = job->compiler;
    const char *names[WRP_COUNT_OF(job->files)] = {0}, *texts[WRP_COUNT_OF(job->files)] = {0};
    for (size_t i = 0; i < job->file_count; i++) {
        names[i] = job->files[i].name;
        texts[i] = wrp_arena_copy(arena, job->files[i].contents.data, job->files[i].contents.size);
        if (!texts[i]) return WRP_FAIL_NO_MEMORY(err, "a module's headers");
    }
    size_t last = job->file_count - 1;
    void *program;
    open_builtins(calls, job->compiler_path);
    TRY_NVRTC(CreateProgram, &program, texts[last], names[last], (int)last, texts, names);
    wrp_status status = compile(job, program, arena, code, err);
    calls->DestroyProgram(&program);
    return status;
}

static wrp_status compile_with(void *library, const wrp_device *device, wrp_compilation *job, wrp_arena *arena,
                               wrp_bytes *code, wrp_error *err) {
    /* c_on_cuda.cuh has what these would declare. */
    static const char *const standard_headers[] = {"assert.h",   "float.h",   "limits.h", "math.h",
                                                   "stdalign.h", "stdbool.h", "stddef.h", "stdint.h",
                                                   "stdio.h",    "stdlib.h",  "string.h"};
    nvrtc calls;
    int arch;
    char for_arch[32];
    WRP_TRY(fill_table(&calls, library, device->nvrtc_library, &job->compiler_path, err));
    WRP_TRY(choose_arch(&calls, device->arch, &arch, err));
    WRP_TRY(check(&calls, calls.Version(&calls.major, &calls.minor), "Version", err));
    /* A driver refuses the PTX of a later release, and takes its cubins. */
    calls.makes_cubin = calls.major * 1000 + calls.minor * 10 > device->driver_version;
    snprintf(for_arch, sizeof for_arch, "-arch=%s_%d", calls.makes_cubin ? "sm" : "compute", arch);
    /* For a cache of its own, it would open and start libcuda.so.1, whichever driver the device has. */
    const char *options[] = {for_arch,    "-fmad=false", "-std=c++20", "-default-device", "-no-source-include",
                             "-no-cache", NULL};
    for (size_t i = 0; i < WRP_COUNT_OF(standard_headers); i++)
        job->files[job->file_count++] = (wrp_named_bytes){standard_headers[i], {"", 0}};
    job->files[job->file_count++] = (wrp_named_bytes){"c_on_cuda.cuh", wrp_c_on_cuda()};
    job->options = options;
    job->compiler = &calls;
    job->extension = calls.makes_cubin ? ".cubin" : ".ptx";
    job->run = run;
    return wrp_compilation_finish(device, job, arena, code, err);
}

wrp_status wrp_compile_with_nvrtc(const wrp_device *device, wrp_compilation *job, wrp_arena *arena, wrp_bytes *code,
                                  wrp_error *err) {
    void *library = dlopen(device->nvrtc_library, OPEN_FLAGS);
    if (!library)
        return WRP_FAIL(err, WRP_UNAVAILABLE, "there is no NVRTC to compile it (%s); install it, or set WRP_NVRTC",
                        dlerror());
    wrp_status status = compile_with(library, device, job, arena, code, err);
    dlclose(library);
    return status;
}
