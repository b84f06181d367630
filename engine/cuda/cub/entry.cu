#include "engine/cuda/cub/algorithms.cuh"

extern "C" WRP_API wrp_cub_function WRP_CUB_ENTRY;

const char *WRP_CUB_ENTRY(const wrp_cub_call *call, CUdeviceptr scratch, size_t *scratch_size, CUstream stream) {
    request asked = {*call, reinterpret_cast<void *>(scratch), *scratch_size, stream};
    /* CUB peeks at the runtime's last error, and would take an older one for its own. */
    cudaGetLastError();
    cudaError_t result = cudaErrorInvalidValue;
    switch (call->kind) {
    case WRP_CUB_SCAN: result = scan(asked); break;
    case WRP_CUB_SUM: result = sum(asked); break;
    case WRP_CUB_SORT: result = sort(asked); break;
    case WRP_CUB_RUNS: result = runs(asked); break;
    }
    return result == cudaSuccess ? nullptr : cudaGetErrorString(result);
}
