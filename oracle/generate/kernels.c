#include "oracle/generate/kernels.h"

#include "engine/base/embed.h"
#include "oracle/case/toolchain.h"

#include <string.h>

WRP_EMBED(oracle_common_kernels, "oracle/generate/kernels/" COMMON_KERNELS)
WRP_EMBED(oracle_source_kernels, "oracle/generate/kernels/" SOURCE_KERNELS)
WRP_EMBED(oracle_kernels_header, "oracle/generate/kernels/" KERNELS_HEADER)

const char *signature_file(pool *memory, unsigned module) {
    return pool_format(memory, "generated_%u.c", module);
}

const char *kernel_file(pool *memory, size_t index) {
    return index ? signature_file(memory, (unsigned)index - 1) : COMMON_KERNELS;
}

wrp_bytes kernels_header(void) {
    return oracle_kernels_header();
}

wrp_bytes source_kernels(void) {
    return oracle_source_kernels();
}

wrp_bytes kernel_source(pool *memory, size_t index) {
    const char *text = index ? signature_source(memory, (unsigned)index - 1) : NULL;
    return text ? (wrp_bytes){text, strlen(text)} : oracle_common_kernels();
}

const char *provide_kernel_file(pool *memory, const char *folder, size_t index) {
    provide_file(memory, folder, KERNELS_HEADER, oracle_kernels_header());
    provide_file(memory, folder, SOURCE_KERNELS, oracle_source_kernels());
    return provide_file(memory, folder, kernel_file(memory, index), kernel_source(memory, index));
}
