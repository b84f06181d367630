/* Device memory. Transfers have finished when they return, and wait for no other work. */
#ifndef WRP_CUDA_MEMORY_H
#define WRP_CUDA_MEMORY_H

#include "engine/cuda/gpu.h"

/* The first `zeroed_size` bytes are cleared. */
WRP_MUST_USE wrp_status wrp_gpu_allocate(wrp_gpu *gpu, uint64_t size, uint64_t zeroed_size, CUdeviceptr *out,
                                         wrp_error *err);
WRP_MUST_USE wrp_status wrp_gpu_clear(wrp_gpu *gpu, CUdeviceptr dst, size_t size, wrp_error *err);
WRP_MUST_USE wrp_status wrp_gpu_put(wrp_gpu *gpu, CUdeviceptr dst, const void *src, size_t size, wrp_error *err);
WRP_MUST_USE wrp_status wrp_gpu_get(wrp_gpu *gpu, void *dst, CUdeviceptr src, size_t size, wrp_error *err);
WRP_MUST_USE wrp_status wrp_gpu_check_memory(wrp_gpu *gpu, CUdeviceptr start, uint64_t size, wrp_error *err);

#endif
