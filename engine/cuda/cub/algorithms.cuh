/* CUB takes long to compile, so each family has a file of its own. */
#ifndef WRP_CUB_ALGORITHMS_CUH
#define WRP_CUB_ALGORITHMS_CUH

#include "engine/cuda/cub.h"

#include <cuda_runtime_api.h>

struct request : wrp_cub_call {
    void *scratch;
    size_t &scratch_size;
    cudaStream_t stream;

    template <class T> const T *input(int which) const { return reinterpret_cast<const T *>(in[which]); }
    template <class T> T *output(int which) const { return reinterpret_cast<T *>(out[which]); }
};

cudaError_t scan(const request &asked);
cudaError_t sum(const request &asked);
cudaError_t sort(const request &asked);
cudaError_t runs(const request &asked);

#endif
