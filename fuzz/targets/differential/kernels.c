#include "fuzz/targets/differential/kernels.h"

#include "engine/base/embed.h"
#include "fuzz/support/target.h"
#include "oracle/case/toolchain.h"
#include "oracle/generate/kernels.h"
#include "oracle/support/disk.h"

/* By their index in kernel_file. */
#define ALL_FILES(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)

#define EMBED(index)                                                        \
    WRP_EMBED(module_##index, "build/fuzz-kernels/generated-" #index ".so") \
    WRP_EMBED(whole_##index, "build/fuzz-kernels/generated-" #index ".whole.so")
ALL_FILES(EMBED)

static void put_product(pool *memory, const char *scratch, const char *source, product kind, wrp_bytes code) {
    const char *path = product_path(memory, scratch, source, kind);
    FUZZ_REQUIRE(write_file(path, &code, 1), "cannot write '%s'", path);
}

const char *unpack_kernels(const char *scratch) {
#define PAIR(index) {module_##index(), whole_##index()},
    const wrp_bytes built[][2] = {ALL_FILES(PAIR)};
    _Static_assert(COUNT_OF(built) == KERNEL_FILES, "list each file here and in the target's makefile");
    static pool memory;
    for (size_t i = 0; i < KERNEL_FILES; i++) {
        const char *source = provide_kernel_file(&memory, scratch, i);
        put_product(&memory, scratch, source, MODULE_LIBRARY, built[i][0]);
        put_product(&memory, scratch, source, WHOLE_LIBRARY, built[i][1]);
    }
    return provide_kernel_file(&memory, scratch, 0);
}
