/* How a launch record maps to a call of a CUDA kernel, in Warp's convention. */
#ifndef WRP_CUDA_KERNEL_CALL_H
#define WRP_CUDA_KERNEL_CALL_H

#include "engine/cuda/library.h"

typedef struct wrp_kernel_call {
    const wrp_gpu_kernel *kernel;
    CUDA_KERNEL_NODE_PARAMS params; /* all but the arguments; the grid is 0 if there is nothing to do */
} wrp_kernel_call;

/* Checks the record against the loaded kernel and the device, and gives the kernel the attributes that it needs. */
WRP_MUST_USE wrp_status wrp_kernel_call_plan(wrp_gpu *gpu, wrp_library *library, const wrp_program *program,
                                             const wrp_launch_op *launch, wrp_kernel_call *call, wrp_error *err);

#endif
