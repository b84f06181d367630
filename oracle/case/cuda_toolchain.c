#include "oracle/case/cuda_toolchain.h"

#include "oracle/case/toolchain.h"
#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"
#include "oracle/translate/device_source.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PREBUILT_ARCH = 90
};

static const char *in_model_folder(pool *memory, const char *name) {
    const char *program = absolute_path(memory, "/proc/self/exe");
    const char *prefix = folder_of(memory, folder_of(memory, program ? program : "/"));
    const char *installed = pool_format(memory, "%s/lib/wrp/cuda-model", prefix);
    return file_exists(installed) ? pool_format(memory, "%s/%s", installed, name)
                                  : pool_format(memory, "%s/cuda-model/%s", prefix, name);
}

/* nvcc looks for its toolkit beside the path that it was called by. */
static const char *program_at(pool *memory, const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0 ? absolute_path(memory, path)
                                                                                        : NULL;
}

static const char *find_program(pool *memory, const char *name) {
    if (strchr(name, '/')) return program_at(memory, name);
    const char *folders = getenv("PATH"), *found = NULL;
    char *rest = folders ? pool_format(memory, "%s", folders) : NULL;
    for (const char *folder; !found && (folder = strsep(&rest, ":"));)
        found = program_at(memory, pool_format(memory, "%s/%s", *folder ? folder : ".", name));
    return found;
}

const char *find_nvcc(pool *memory) {
    const char *named = getenv("WRP_NVCC");
    if (named && *named) return find_program(memory, named);
    const char *beside = program_at(memory, in_model_folder(memory, "toolkit/bin/nvcc"));
    return beside ? beside : find_program(memory, "nvcc");
}

const char *find_model(pool *memory) {
    const char *library = in_model_folder(memory, "libcuda-model.so");
    return file_exists(library) ? folder_of(memory, library) : NULL;
}

/* nvcc passes paths on through a shell, so the tools work in a folder of the source's own, on files of plain names. */
typedef struct bench {
    pool *memory;
    const cuda_build *build;
    const char *source, *nvcc, *stem, *folder;
} bench;

static const char *on_bench(const bench *b, const char *suffix) {
    return pool_format(b->memory, "%s/kernels.%s", b->folder, suffix);
}

static void put_text(const char *path, const char *text) {
    if (!write_file(path, &(wrp_bytes){text, strlen(text)}, 1))
        job_fail("cannot write '%s': %s", path, strerror(errno));
}

static char *get_text(pool *memory, const char *path) {
    wrp_bytes text;
    if (!read_file(memory, path, &text)) job_fail("cannot read '%s': %s", path, strerror(errno));
    return (char *)text.data;
}

static const char *run(const bench *b, const char *const *argv) {
    return run_tool(b->memory, b->build->scratch, b->folder, argv).complaint;
}

#define RUN(b, ...) run(b, (const char *const[]){__VA_ARGS__, NULL})

/* Each of these makes kernels.SUFFIX, and returns why it cannot, or NULL. */

static const char *make_source(const bench *b) {
    const char *from = *b->source == '/' ? "" : absolute_path(b->memory, ".");
    if (!from) job_fail("cannot find the current folder: %s", strerror(errno));
    const char *wrapper =
        device_source_wrapper(b->memory, pool_format(b->memory, "%s%s%s", from, *from ? "/" : "", b->source));
    if (!wrapper) return "its path has a line break, or both '\"' and '>'";
    provide_headers(b->memory, b->build->scratch);
    put_text(on_bench(b, "whole.cu"), wrapper);
    /* With its guard defined, cuda_runtime.h takes no time, and its macros do not touch the file's names. */
    const char *why = RUN(b, b->nvcc, "-E", "-arch=compute_75", "-D__CUDA_RUNTIME_H__", "-I..", "kernels.whole.cu",
                          "-o", "kernels.ii");
    if (!why) put_text(on_bench(b, "cu"), device_source(b->memory, get_text(b->memory, on_bench(b, "ii"))));
    return why;
}

/* nvcc names what is static _INTERNAL_<hash>_10_kernels_cu_<hash>, and the hashes vary with the folder. */
static void clear_hashes(char *ptx) {
    static const char lead[] = "_INTERNAL_", middle[] = "_10_kernels_cu_", digits[] = "0123456789abcdef";
    while ((ptx = strstr(ptx, lead))) {
        ptx += strlen(lead);
        if (strspn(ptx, digits) != 8 || strncmp(ptx + 8, middle, strlen(middle)) != 0) continue;
        memset(ptx, '0', 8);
        ptx += 8 + strlen(middle);
        if (strspn(ptx, digits) >= 8) memset(ptx, '0', 8);
    }
}

static const char *make_ptx(const bench *b) {
    const char *why = RUN(b, b->nvcc, "-ptx", "-arch=compute_75", "-fmad=false", "kernels.cu");
    if (why) return why;
    char *ptx = get_text(b->memory, on_bench(b, "ptx"));
    clear_hashes(ptx);
    put_text(on_bench(b, "ptx"), ptx);
    return NULL;
}

static const char *make_cubin(const bench *b) {
    return RUN(b, b->nvcc, "-cubin", pool_format(b->memory, "-arch=sm_%u", b->build->arch), "-fmad=false",
               "kernels.ptx");
}

static const char *make_twin(const bench *b) {
    return RUN(b, in_model_folder(b->memory, "make-twin"), "kernels.cu", "kernels.ptx");
}

static const char *make_once(const bench *b, const char *suffix, const char *(*make)(const bench *)) {
    const char *path = pool_format(b->memory, "%s.%s", b->stem, suffix);
    const char *failure = pool_format(b->memory, "%s.failed", path);
    if (file_exists(path)) return NULL;
    if (file_exists(failure)) return get_text(b->memory, failure);
    if (mkdir(b->folder, 0700) != 0 && errno != EEXIST) job_fail("cannot create '%s': %s", b->folder, strerror(errno));
    /* A product is a link to this file, which must not be written in place. */
    unlink(on_bench(b, suffix));
    const char *why = make(b);
    if (why) {
        why = pool_format(b->memory, "the kernels of '%s' do not compile for CUDA:\n%s", b->source, why);
        put_text(failure, why);
    } else if (link(on_bench(b, suffix), path) != 0)
        job_fail("cannot create '%s': %s", path, strerror(errno));
    return why;
}

static const char *why_no_nvcc(pool *memory) {
    const char *named = getenv("WRP_NVCC");
    if (named && *named) return pool_format(memory, "WRP_NVCC is '%s', which is not a program", named);
    return "there is no nvcc; put it on PATH, or set WRP_NVCC";
}

static const char *find_prebuilt(pool *memory, const cuda_build *build, const char *source, const char *suffix,
                                 const char **why) {
    const char *path = pool_format(memory, "%s/%s.%s", build->prebuilt, stem_of(memory, source), suffix);
    if (file_exists(path)) return path;
    *why = pool_format(memory, "there is no '%s'; make it with wrp check --compile-cuda", path);
    return NULL;
}

const char *compile_for_cuda(pool *memory, const cuda_build *build, const char *source, cuda_product kind,
                             const char **why) {
    const char *suffix = kind == CUDA_PTX ? "ptx" : "cubin";
    *why = NULL;
    /* The oracle's own kernels lie in the scratch folder, and need not have been compiled ahead. */
    bool is_ours = strcmp(folder_of(memory, source), build->scratch) == 0;
    if (build->prebuilt && (!is_ours || find_prebuilt(memory, build, source, suffix, &(const char *){NULL})))
        return build->with_twin && !find_prebuilt(memory, build, source, "twin.so", why)
                   ? NULL
                   : find_prebuilt(memory, build, source, suffix, why);
    const char *stem = product_stem(memory, build->scratch, source);
    bench b = {memory, build,
               source, find_nvcc(memory),
               stem,   pool_format(memory, "%s/cuda%s", build->scratch, strrchr(stem, '.'))};
    const char *last = pool_format(memory, "%s.%s", stem, build->with_twin ? "twin.so" : suffix);
    if (kind == CUDA_PTX && file_exists(last)) return pool_format(memory, "%s.ptx", stem);
    int lock = lock_product(memory, stem);
    *why = b.nvcc ? make_once(&b, "cu", make_source) : why_no_nvcc(memory);
    if (!*why) *why = make_once(&b, "ptx", make_ptx);
    if (!*why && kind == CUDA_CUBIN) *why = make_once(&b, "cubin", make_cubin);
    if (!*why && build->with_twin) *why = make_once(&b, "twin.so", make_twin);
    close(lock);
    return *why ? NULL : pool_format(memory, "%s.%s", stem, suffix);
}

const char *prebuild_for_cuda(pool *memory, const char *scratch, const char *source, const char *folder) {
    static const char *const suffixes[] = {"cu", "ptx", "cubin", "twin.so"};
    cuda_build build = {.scratch = scratch, .arch = PREBUILT_ARCH, .with_twin = find_model(memory) != NULL};
    const char *why, *stem = product_stem(memory, scratch, source);
    if (!compile_for_cuda(memory, &build, source, CUDA_CUBIN, &why)) return why;
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return pool_format(memory, "cannot create '%s': %s", folder, strerror(errno));
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *to = pool_format(memory, "%s/%s.%s", folder, stem_of(memory, source), suffixes[i]);
        /* Without a model, too, so that no twin of an older source stays. */
        unlink(to);
        wrp_bytes made;
        if (i == COUNT_OF(suffixes) - 1 && !build.with_twin) break;
        if (!read_file(memory, pool_format(memory, "%s.%s", stem, suffixes[i]), &made) || !write_file(to, &made, 1))
            return pool_format(memory, "cannot write '%s': %s", to, strerror(errno));
    }
    return NULL;
}
