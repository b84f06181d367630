/* Kernels in the forms that Warp compiles and wrp_kernel.h does not. Each adds 1 to its items, and its first thread
 * writes down how it was launched. */
#include "wrp_kernel.h"

struct bounds {
    int32_t extent;
    uint64_t thread_count, repeat;
};

static __device__ uint32_t dynamic_shared_size() {
#ifdef __CUDA_ARCH__
    uint32_t size;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
    return size;
#else
    return twin_shared_size;
#endif
}

static __device__ void visit(uint64_t item, wrp_array items, wrp_array shape) {
    WRP_AT(uint8_t, items, (int64_t)item) += 1;
    if (item) return;
    const uint32_t facts[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, dynamic_shared_size()};
    for (int i = 0; i < 5; i++) WRP_AT(uint32_t, shape, i) = facts[i];
}

static __device__ void one_item(bounds all, wrp_array items, wrp_array shape) {
    uint64_t block = ((uint64_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    uint64_t item = block * blockDim.x + threadIdx.x;
    if (item < all.thread_count) visit(item, items, shape);
}

static __device__ void every_stride(bounds all, wrp_array items, wrp_array shape) {
    for (uint64_t item = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x; item < all.thread_count;
         item += (uint64_t)gridDim.x * blockDim.x)
        visit(item, items, shape);
}

#define ENTRY(name, qualifiers, body)                                                                                \
    extern "C" __global__ void qualifiers name##_cuda_kernel_forward(bounds all, wrp_array items, wrp_array shape) { \
        body(all, items, shape);                                                                                     \
    }

ENTRY(lean, , one_item)
ENTRY(looping, , every_stride)
ENTRY(narrow, __launch_bounds__(64), every_stride)
ENTRY(lean_in_threes, __cluster_dims__(3), one_item)
ENTRY(looping_in_fours, __cluster_dims__(4), every_stride)
ENTRY(looping_in_sixteens, __cluster_dims__(16), every_stride)

__device__ int32_t calls = 100;

extern "C" __global__ void count_calls_cuda_kernel_forward(bounds, wrp_array out) {
    WRP_AT(int32_t, out, 0) = ++calls;
}

/* As wrp_kernel.h once had it: the adjoint takes the room of its argument. */
extern "C" __global__ void wide_adjoint_cuda_kernel_forward(bounds, wrp_indexed_array) {}

extern "C" __global__ void wide_adjoint_cuda_kernel_backward(bounds, wrp_indexed_array, wrp_indexed_array adjoint) {
    WRP_AT(int32_t, adjoint.array, 0) = adjoint.indices[0] || adjoint.shape[3] ? -1 : 7;
}
