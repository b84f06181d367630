/* The source files of the generator's kernels. */
#ifndef ORACLE_GENERATE_KERNELS_H
#define ORACLE_GENERATE_KERNELS_H

#include "oracle/generate/signatures.h"

#define COMMON_KERNELS "generated_common.c"
/* It is not one of the KERNEL_FILES, since the engine compiles it. */
#define SOURCE_KERNELS "generated_source.c"
#define KERNELS_HEADER "generated_notes.h"

enum {
    KERNEL_FILES = SIGNATURE_MODULES + 1
};

const char *signature_file(pool *memory, unsigned module);
/* The common one is the first. */
const char *kernel_file(pool *memory, size_t index);

wrp_bytes kernel_source(pool *memory, size_t index);
wrp_bytes kernels_header(void);
wrp_bytes source_kernels(void);
/* Inside a job: writes that file, its header and the SOURCE_KERNELS, unless they are there. Returns its path. */
const char *provide_kernel_file(pool *memory, const char *folder, size_t index);

#endif
