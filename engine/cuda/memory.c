#include "engine/cuda/memory.h"

/* The driver's synchronous calls use the legacy stream, and can return before their data has landed. */
static wrp_status finish_errand(wrp_gpu *gpu, wrp_error *err) {
    return WRP_CU(gpu, err, cuStreamSynchronize, gpu->errands);
}

wrp_status wrp_gpu_clear(wrp_gpu *gpu, CUdeviceptr dst, size_t size, wrp_error *err) {
    if (!size) return WRP_OK;
    WRP_TRY_CU(cuMemsetD8Async, dst, 0, size, gpu->errands);
    return finish_errand(gpu, err);
}

wrp_status wrp_gpu_put(wrp_gpu *gpu, CUdeviceptr dst, const void *src, size_t size, wrp_error *err) {
    if (!size) return WRP_OK;
    WRP_TRY_CU(cuMemcpyHtoDAsync, dst, src, size, gpu->errands);
    return finish_errand(gpu, err);
}

wrp_status wrp_gpu_get(wrp_gpu *gpu, void *dst, CUdeviceptr src, size_t size, wrp_error *err) {
    if (!size) return WRP_OK;
    WRP_TRY_CU(cuMemcpyDtoHAsync, dst, src, size, gpu->errands);
    return finish_errand(gpu, err);
}

wrp_status wrp_gpu_allocate(wrp_gpu *gpu, uint64_t size, uint64_t zeroed_size, CUdeviceptr *out, wrp_error *err) {
    CUdeviceptr memory;
    *out = 0;
    WRP_TRY_AT(WRP_CU(gpu, err, cuMemAlloc, &memory, size), err, "%" PRIu64 " bytes of device memory", size);
    wrp_status status = wrp_gpu_clear(gpu, memory, zeroed_size, err);
    if (status == WRP_OK)
        *out = memory;
    else
        gpu->cuMemFree(memory);
    return status;
}

/* A kernel that touched the host's memory would break CUDA for the whole process. */
wrp_status wrp_gpu_check_memory(wrp_gpu *gpu, CUdeviceptr start, uint64_t size, wrp_error *err) {
    const CUdeviceptr ends[] = {start, start + size - 1};
    for (size_t i = 0; i < WRP_COUNT_OF(ends); i++) {
        CUdeviceptr seen = 0;
        CUresult result = gpu->cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, ends[i]);
        if (result != CUDA_ERROR_INVALID_VALUE) WRP_TRY(wrp_gpu_check(gpu, result, "cuPointerGetAttribute", err));
        if (seen == ends[i]) continue;
        wrp_gpu_skip_log(gpu);
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the %" PRIu64 " bytes at 0x%llx are not all memory of this GPU",
                        size, start);
    }
    return WRP_OK;
}
