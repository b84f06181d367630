/* Compiles a workload file's kernels for CUDA. Only the first two functions may be called outside a job. */
#ifndef ORACLE_CASE_CUDA_TOOLCHAIN_H
#define ORACLE_CASE_CUDA_TOOLCHAIN_H

#include "oracle/support/pool.h"

#include <stdbool.h>

/* $WRP_NVCC, or the one in the model's folder, or the one on PATH, as an absolute path without links. NULL if there is
 * none, or if $WRP_NVCC names none. */
const char *find_nvcc(pool *memory);
/* The folder ../cuda-model, seen from this program's, or NULL if it has no libcuda-model.so. */
const char *find_model(pool *memory);

typedef enum cuda_product {
    CUDA_PTX,  /* for compute_75, and the same bytes in any folder */
    CUDA_CUBIN /* assembled from that PTX */
} cuda_product;

typedef struct cuda_build {
    const char *scratch;
    const char *prebuilt; /* NULL, or a folder that prebuild_for_cuda filled; then nothing is compiled */
    unsigned arch;        /* for a cubin, such as 90. A scratch folder holds one cubin of each source */
    bool with_twin;       /* also X.twin.so beside X.ptx and X.cubin, which the model runs in their place */
} cuda_build;

/* Returns the product's path, or NULL and why there is none. Products, and failures too, are made once. */
const char *compile_for_cuda(pool *memory, const cuda_build *build, const char *source, cuda_product kind,
                             const char **why);
/* Writes STEM.cu, STEM.ptx, STEM.cubin for sm_90 and, if there is a model, STEM.twin.so into the folder, which is made
 * if it is missing. Returns why it cannot, or NULL. */
const char *prebuild_for_cuda(pool *memory, const char *scratch, const char *source, const char *folder);

#endif
