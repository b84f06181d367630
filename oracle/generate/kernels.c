#include "oracle/generate/kernels.h"

#include "engine/base/embed.h"
#include "oracle/case/cuda_toolchain.h"
#include "oracle/case/toolchain.h"
#include "oracle/locate/probes.h"
#include "oracle/support/disk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

WRP_EMBED(oracle_common_kernels, "oracle/generate/kernels/" COMMON_KERNELS)
WRP_EMBED(oracle_kernels_header, "oracle/generate/kernels/" KERNELS_HEADER)

const char *signature_file(pool *memory, unsigned module) {
    return pool_format(memory, "generated_%u.c", module);
}

const char *kernel_file(pool *memory, size_t index) {
    return index ? signature_file(memory, (unsigned)index - 1) : COMMON_KERNELS;
}

static wrp_bytes text_bytes(const char *text) {
    return (wrp_bytes){text, text ? strlen(text) : 0};
}

static wrp_bytes source_of(pool *memory, size_t index) {
    return index ? text_bytes(signature_source(memory, (unsigned)index - 1)) : oracle_common_kernels();
}

const char *provide_kernel_file(pool *memory, const char *folder, size_t index) {
    provide_file(memory, folder, KERNELS_HEADER, oracle_kernels_header());
    return provide_file(memory, folder, kernel_file(memory, index), source_of(memory, index));
}

static void stir_in(uint64_t *digest, wrp_bytes bytes) {
    *digest = XXH3_64bits_withSeed(bytes.size ? bytes.data : "", bytes.size, *digest);
}

static uint64_t digest_of_inputs(pool *memory) {
    uint64_t digest = 0;
    for (size_t i = 0; i < HEADER_COUNT; i++) stir_in(&digest, workload_header(i).contents);
    for (size_t i = 0; i < KERNEL_FILES; i++) stir_in(&digest, source_of(memory, i));
    stir_in(&digest, oracle_kernels_header());
    stir_in(&digest, probe_kernels());
    stir_in(&digest, text_bytes(c_compiler()));
    stir_in(&digest, text_bytes(find_nvcc(memory)));
    const char *model = find_model(memory);
    wrp_bytes twin_header;
    if (model && read_file(memory, pool_format(memory, "%s/twin.h", model), &twin_header))
        stir_in(&digest, twin_header);
    return digest;
}

/* The library's own. */
static const char *cache_folder(pool *memory) {
    static const char *const places[][2] = {{"WRP_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/wrp"}, {"HOME", "/.cache/wrp"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *base = getenv(places[i][0]);
        if (base && *base) return pool_format(memory, "%s%s", base, places[i][1]);
    }
    return NULL;
}

/* What is there gets run. */
static bool is_private(const char *folder) {
    struct stat about;
    return stat(folder, &about) == 0 && about.st_uid == geteuid() && !(about.st_mode & (S_IWGRP | S_IWOTH)) &&
           access(folder, W_OK) == 0;
}

const char *kernel_folder(pool *memory, const char *scratch) {
    const char *cache = cache_folder(memory);
    if (!cache) return scratch;
    pool own = {0};
    char *folder = pool_format(&own, "%s/generated-%016" PRIx64, cache, digest_of_inputs(&own));
    make_folders(folder, S_IRWXU);
    const char *found = is_private(cache) && is_private(folder) ? absolute_path(memory, folder) : NULL;
    pool_free(&own);
    return found ? found : scratch;
}
