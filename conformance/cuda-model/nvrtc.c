/* The model stands in for NVRTC too. The real one compiles, and the program's twin is then appended to the PTX as a
 * comment, so that it goes wherever the PTX goes, through any cache. */
#include "conformance/cuda-model/appended_twin.h"
#include "conformance/cuda-model/model.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <nvrtc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define REAL(name) ((__typeof__(name) *)dlsym(real_library, #name))
#define PASS_ON(name, ...) (has_real_library() ? REAL(name)(__VA_ARGS__) : NVRTC_ERROR_BUILTIN_OPERATION_FAILURE)

struct _nvrtcProgram { // NOLINT(bugprone-reserved-identifier): nvrtc.h chose this name.
    nvrtcProgram real;
    char folder[PATH_MAX];
    char *ptx;
    size_t ptx_size;
};

static const char twin_mark[] = "\n// wrp driver model twin: ";
static char model_folder[PATH_MAX];
static void *real_library;

static void *open_in_toolkit(const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/toolkit/lib64/%s", model_folder, name);
    if (access(path, F_OK) != 0) snprintf(path, sizeof path, "%s/toolkit/lib/%s", model_folder, name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static void open_real_library(void) {
    Dl_info self;
    if (!dladdr(&real_library, &self) || !realpath(self.dli_fname, model_folder))
        violate("the model cannot find its own folder");
    *strrchr(model_folder, '/') = '\0';
    real_library = open_in_toolkit("libnvrtc.so.13");
    if (!real_library) real_library = dlopen("libnvrtc.so.13", RTLD_NOW | RTLD_LOCAL);
    /* NVRTC would look for this on the library path only. */
    char builtins[64];
    int major = 0, minor = 0;
    if (real_library) REAL(nvrtcVersion)(&major, &minor);
    snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", major, minor);
    open_in_toolkit(builtins);
}

static bool has_real_library(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_real_library);
    return real_library;
}

static FILE *open_in(nvrtcProgram program, const char *name, const char *mode) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", program->folder, name);
    FILE *file = fopen(path, mode);
    if (!file) violate("cannot open %s", path);
    return file;
}

static void put(nvrtcProgram program, const char *name, const char *text) {
    FILE *file = open_in(program, name, "ae");
    if (fputs(text, file) < 0 || fclose(file) != 0) violate("cannot write %s/%s", program->folder, name);
}

static void make_twin(nvrtcProgram program) {
    char tool[PATH_MAX + 16], source[PATH_MAX + 16], ptx_file[PATH_MAX + 16];
    snprintf(tool, sizeof tool, "%s/make-twin", model_folder);
    snprintf(source, sizeof source, "%s/program.cu", program->folder);
    snprintf(ptx_file, sizeof ptx_file, "%s/program.ptx", program->folder);
    char *argv[] = {tool, source, ptx_file, "-idirafter", program->folder, "-Wno-narrowing", NULL};
    pid_t child;
    int status;
    if (posix_spawn(&child, tool, NULL, NULL, argv, environ) != 0 ||
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status != 0)
        violate("%s makes no twin of %s, which NVRTC compiles", tool, source);
}

static void append_twin(nvrtcProgram program, const char *text) {
    FILE *twin = open_in(program, "program.twin.so", "rbe"), *out = open_memstream(&program->ptx, &program->ptx_size);
    if (!out) violate("out of memory for a twin");
    fputs(text, out);
    fputs(twin_mark, out);
    for (int byte; (byte = getc(twin)) != EOF;) fprintf(out, "%c%c", 'a' + (byte >> 4), 'a' + (byte & 15));
    fputc('\n', out);
    fclose(out);
    fclose(twin);
}

char *appended_twin(const char *text, size_t *size) {
    const char *letters = strstr(text, twin_mark);
    if (!letters) return NULL;
    letters += strlen(twin_mark);
    *size = strcspn(letters, "\n") / 2;
    char *bytes = zeroed(1, *size + 1);
    for (size_t i = 0; i < *size; i++) bytes[i] = (char)((letters[2 * i] - 'a') << 4 | (letters[2 * i + 1] - 'a'));
    return bytes;
}

EXPORTED const char *nvrtcGetErrorString(nvrtcResult result) {
    return has_real_library() ? REAL(nvrtcGetErrorString)(result)
                              : "a failure: the driver model finds no libnvrtc.so.13 to compile with";
}

EXPORTED nvrtcResult nvrtcVersion(int *major, int *minor) {
    return PASS_ON(nvrtcVersion, major, minor);
}

EXPORTED nvrtcResult nvrtcGetNumSupportedArchs(int *numArchs) {
    return PASS_ON(nvrtcGetNumSupportedArchs, numArchs);
}

EXPORTED nvrtcResult nvrtcGetSupportedArchs(int *supportedArchs) {
    return PASS_ON(nvrtcGetSupportedArchs, supportedArchs);
}

/* An empty header stands for one that NVRTC has built in, so the twin takes the host's. */
EXPORTED nvrtcResult nvrtcCreateProgram(nvrtcProgram *prog, const char *src, const char *name, int numHeaders,
                                        const char *const *headers, const char *const *includeNames) {
    nvrtcProgram real;
    nvrtcResult result = PASS_ON(nvrtcCreateProgram, &real, src, name, numHeaders, headers, includeNames);
    if (result) return result;
    nvrtcProgram program = *prog = NEW(struct _nvrtcProgram, 1);
    const char *temporary = getenv("TMPDIR");
    program->real = real;
    snprintf(program->folder, sizeof program->folder, "%s/wrp-twin-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(program->folder)) violate("cannot create %s", program->folder);
    for (int i = 0; i < numHeaders; i++) {
        char line[NAME_MAX + 16];
        snprintf(line, sizeof line, "#include <%s>\n", includeNames[i]);
        put(program, *headers[i] ? includeNames[i] : "program.cu", *headers[i] ? headers[i] : line);
    }
    put(program, "program.cu", src);
    return NVRTC_SUCCESS;
}

EXPORTED nvrtcResult nvrtcDestroyProgram(nvrtcProgram *prog) {
    nvrtcProgram program = *prog;
    DIR *files = opendir(program->folder);
    for (const struct dirent *file; files && (file = readdir(files));) unlinkat(dirfd(files), file->d_name, 0);
    if (files) closedir(files);
    rmdir(program->folder);
    nvrtcResult result = PASS_ON(nvrtcDestroyProgram, &program->real);
    free(program->ptx);
    free(program);
    *prog = NULL;
    return result;
}

EXPORTED nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options) {
    size_t size = 0;
    nvrtcResult result = PASS_ON(nvrtcCompileProgram, prog->real, numOptions, options);
    if (!result) result = PASS_ON(nvrtcGetPTXSize, prog->real, &size);
    if (result) return result;
    char *text = zeroed(1, size + 1);
    result = PASS_ON(nvrtcGetPTX, prog->real, text);
    if (!result) {
        put(prog, "program.ptx", text);
        make_twin(prog);
        append_twin(prog, text);
    }
    free(text);
    return result;
}

EXPORTED nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t *logSizeRet) {
    return PASS_ON(nvrtcGetProgramLogSize, prog->real, logSizeRet);
}

EXPORTED nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char *log) {
    return PASS_ON(nvrtcGetProgramLog, prog->real, log);
}

EXPORTED nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t *cubinSizeRet) {
    return PASS_ON(nvrtcGetCUBINSize, prog->real, cubinSizeRet);
}

EXPORTED nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char *cubin) {
    return PASS_ON(nvrtcGetCUBIN, prog->real, cubin);
}

EXPORTED nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t *ptxSizeRet) {
    *ptxSizeRet = prog->ptx_size + 1;
    return prog->ptx ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): `ptx` is a type here.
EXPORTED nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char *text) {
    if (!prog->ptx) return NVRTC_ERROR_INVALID_PROGRAM;
    memcpy(text, prog->ptx, prog->ptx_size + 1);
    return NVRTC_SUCCESS;
}
