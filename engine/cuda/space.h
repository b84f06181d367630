/* The device memory that the backend needs for a plan: a watch, then words and constants that last, then scratch. */
#ifndef WRP_CUDA_SPACE_H
#define WRP_CUDA_SPACE_H

#include "engine/cuda/gpu.h"

typedef struct wrp_space {
    CUdeviceptr base; /* of the watch */
    uint64_t lasting_size, scratch_size;
} wrp_space;

/* Allocates what the sizes say. */
WRP_MUST_USE wrp_status wrp_space_allocate(wrp_gpu *gpu, wrp_space *space, wrp_error *err);
void wrp_space_free(wrp_gpu *gpu, wrp_space *space);
/* Once the work has finished: reports the fault that it met, and forgets it. `op` may be NULL, and is set only then. */
WRP_MUST_USE wrp_status wrp_space_take_fault(wrp_gpu *gpu, const wrp_space *space, const wrp_limits *limits,
                                             uint64_t *op, wrp_error *err);

#endif
