/* A loaded copy of a CUDA module, and what the driver says about its kernels. */
#ifndef WRP_CUDA_LIBRARY_H
#define WRP_CUDA_LIBRARY_H

#include "engine/cuda/gpu.h"
#include "engine/graph/module.h"

typedef struct wrp_gpu_kernel {
    CUfunction function;
    WRP_LIST(uint32_t) param_sizes;
    uint64_t rank; /* 0 unless it was written with wrp_kernel.h */
    int most_threads, static_shared_size, cluster_size;
    uint64_t granted_shared_size;
    bool granted_large_clusters;
} wrp_gpu_kernel;

typedef struct wrp_library {
    const wrp_module *module;
    CUmodule handle;
    wrp_arena arena;
    WRP_LIST(wrp_gpu_kernel *) kernels;
    wrp_map kernel_by_symbol;
} wrp_library;

/* Call wrp_library_deinit whether or not it succeeds. */
WRP_MUST_USE wrp_status wrp_library_init(wrp_gpu *gpu, wrp_library *library, const wrp_module *module, wrp_error *err);
void wrp_library_deinit(wrp_gpu *gpu, wrp_library *library);

WRP_MUST_USE wrp_status wrp_library_kernel(wrp_gpu *gpu, wrp_library *library, const wrp_kernel_entry *entry,
                                           bool forward, wrp_gpu_kernel **out, wrp_error *err);

#endif
