/* The C face of libwrp-cub, which holds CUB and the CUDA runtime so that libwrp needs neither.
 *
 * Its arrays are dense, apart from each other, and aligned to 256. */
#ifndef WRP_CUDA_CUB_H
#define WRP_CUDA_CUB_H

#include "wrp.h"

#include <cuda.h>

typedef enum wrp_cub_kind {
    WRP_CUB_SCAN, /* out[0] gets the inclusive running totals of in[0]: u32, u64, f32 or f64 */
    WRP_CUB_SUM,  /* out[0] gets the one total of in[0]: f32 or f64 */
    WRP_CUB_SORT, /* a stable sort of the keys in[0], u32 or u64, and the u32 values in[1], to out[0] and out[1] */
    WRP_CUB_RUNS  /* the runs of in[0], which is u32: values to out[0], lengths to out[1], their number to out[2] */
} wrp_cub_kind;

typedef struct wrp_cub_call {
    wrp_cub_kind kind;
    wrp_type type;
    uint64_t count; /* never 0, and below 2^31 but for a scan or sum */
    int32_t bits;   /* a sort looks at this many low bits, at least 1 */
    CUdeviceptr in[2], out[3];
} wrp_cub_call;

/* With no `scratch` it only sets `*scratch_size`. Otherwise it enqueues the work, which may be captured. The context is
 * current. Returns NULL, or what went wrong. */
typedef const char *wrp_cub_function(const wrp_cub_call *call, CUdeviceptr scratch, size_t *scratch_size,
                                     CUstream stream);

/* The number rises with any change above. */
#define WRP_CUB_ENTRY wrp_cub_run_1
#define WRP_CUB_LIBRARY "libwrp-cub.so"

#endif
