#include "oracle/generate/cache.h"

#include "oracle/case/cuda_toolchain.h"
#include "oracle/case/toolchain.h"
#include "oracle/generate/kernels.h"
#include "oracle/locate/probes.h"
#include "oracle/support/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static wrp_bytes text_bytes(const char *text) {
    return (wrp_bytes){text, text ? strlen(text) : 0};
}

static void stir_in(uint64_t *digest, wrp_bytes bytes) {
    *digest = XXH3_64bits_withSeed(bytes.size ? bytes.data : "", bytes.size, *digest);
}

static uint64_t digest_of_inputs(pool *memory) {
    uint64_t digest = WRP_TOOLCHAIN_SUM;
    for (size_t i = 0; i < HEADER_COUNT; i++) stir_in(&digest, workload_header(i).contents);
    for (size_t i = 0; i < KERNEL_FILES; i++) stir_in(&digest, kernel_source(memory, i));
    stir_in(&digest, kernels_header());
    stir_in(&digest, source_kernels());
    stir_in(&digest, probe_kernels());
    stir_in(&digest, text_bytes(c_compiler()));
    stir_in(&digest, text_bytes(find_nvcc(memory)));
    return digest;
}

/* Where libwrp keeps linked modules. */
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

/* Of the files that are made before a run starts, by name. */
static json_t *digests_in(const char *folder) {
    json_t *digests = json_object();
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        pool memory = {0};
        wrp_bytes contents;
        uint64_t digest = 0;
        if (fnmatch("@(generated_*|*.h)", entry->d_name, FNM_EXTMATCH) == 0 &&
            fnmatch("*.lock", entry->d_name, 0) != 0 &&
            read_file(&memory, pool_format(&memory, "%s/%s", folder, entry->d_name), &contents)) {
            stir_in(&digest, contents);
            json_object_set_new(digests, entry->d_name, json_integer((json_int_t)(digest >> 1)));
        }
        pool_free(&memory);
    }
    if (listing) closedir(listing);
    return digests;
}

int unseal_kernel_folder(const char *folder) {
    pool memory = {0};
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
    json_t *sealed = json_load_file(pool_format(&memory, "%s/seals.json", folder), 0, NULL),
           *found = digests_in(folder), *digest;
    const char *name;
    json_object_foreach (found, name, digest)
        if (!json_equal(digest, json_object_get(sealed, name)) || fnmatch("*.failed", name, 0) == 0)
            unlink(pool_format(&memory, "%s/%s", folder, name));
    json_decref(sealed);
    json_decref(found);
    pool_free(&memory);
    return lock;
}

void seal_kernel_folder(const char *folder, int lock) {
    pool memory = {0};
    json_t *digests = digests_in(folder);
    json_dump_file(digests, pool_format(&memory, "%s/seals.json", folder), 0);
    json_decref(digests);
    close(lock);
    pool_free(&memory);
}
