/* What the engine's kernels share. No kernel has a barrier or depends on its grid, so the driver model can run the same
 * source a thread at a time. */
#ifndef WRP_CUDA_COMMON_CUH
#define WRP_CUDA_COMMON_CUH

#include "engine/cuda/device/jobs.h"
#include "wrp.h"

#define KERNEL(name, job_type) extern "C" __global__ void wrp_service_##name(const wrp_##job_type##_job job)
#define FUNCTION static __device__ inline

FUNCTION uint64_t thread_number() {
    return (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `i`
#define EACH_INDEX(i, count) \
    for (uint64_t i = thread_number(), i##_end = (count); i < i##_end; i += (uint64_t)gridDim.x * blockDim.x)
// NOLINTEND(bugprone-macro-parentheses)

typedef unsigned long long atomic_u64;

template <class T> FUNCTION T *at(uint64_t address) {
    return reinterpret_cast<T *>(address);
}

FUNCTION uint64_t address_of(wrp_place place) {
    return (place.slot ? *at<uint64_t>(place.slot) : 0) + place.offset;
}

template <class T> FUNCTION T *at(wrp_place place) {
    return at<T>(address_of(place));
}

template <class T> FUNCTION T lesser(T a, T b) {
    return a < b ? a : b;
}

FUNCTION bool overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size) {
    return a < b + b_size && b < a + a_size;
}

/* A GPU makes this NaN of any f32 one. Doing so for doubles too leaves nothing to the order of operands. */
FUNCTION float with_one_nan(float total) {
    return isnan(total) ? __int_as_float(INT32_MAX) : total;
}

FUNCTION double with_one_nan(double total) {
    return isnan(total) ? __longlong_as_double(INT64_MAX) : total;
}

template <class Integer> FUNCTION Integer with_one_nan(Integer total) {
    return total;
}

/* Two counts of 32 bits in one word, so that one scan adds up both. */
FUNCTION uint64_t both_halves(uint64_t high, uint64_t low) {
    return high << 32 | low;
}

FUNCTION uint32_t high_half(uint64_t word) {
    return (uint32_t)(word >> 32);
}

FUNCTION uint32_t low_half(uint64_t word) {
    return (uint32_t)word;
}

/* The first index from `low` on, and at most `high`, at which a test that never turns false again is true. */
template <class Test> FUNCTION uint64_t first_where(uint64_t low, uint64_t high, Test holds) {
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (holds(middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Of several threads that meet a fault, any one reports its own. */
FUNCTION void halt(wrp_site site, wrp_fault fault, int64_t a = 0, int64_t b = 0, int64_t c = 0, int64_t d = 0) {
    wrp_watch *watch = at<wrp_watch>(site.watch);
    if (atomicExch(reinterpret_cast<atomic_u64 *>(&watch->halted), atomic_u64{1}) || watch->fault) return;
    watch->fault = fault;
    watch->op = site.op;
    watch->values[0] = a;
    watch->values[1] = b;
    watch->values[2] = c;
    watch->values[3] = d;
}

/* For a kernel that follows the check. */
FUNCTION bool has_halted(wrp_site site) {
    return at<wrp_watch>(site.watch)->halted;
}

#endif
