/* The source files of the generator's kernels, and the folder where they are compiled once. */
#ifndef ORACLE_GENERATE_KERNELS_H
#define ORACLE_GENERATE_KERNELS_H

#include "oracle/generate/signatures.h"

#define COMMON_KERNELS "generated_common.c"
#define KERNELS_HEADER "generated_notes.h"

enum {
    KERNEL_FILES = SIGNATURE_MODULES + 1
};

const char *signature_file(pool *memory, unsigned module);
/* The common one is the first. */
const char *kernel_file(pool *memory, size_t index);

/* A folder in the user's cache that is named after all that the products depend on, or `scratch` if there is no cache
 * that only the user can write to. */
const char *kernel_folder(pool *memory, const char *scratch);
/* Inside a job: writes that source file and its header, unless they are there. Returns its path. */
const char *provide_kernel_file(pool *memory, const char *folder, size_t index);

#endif
