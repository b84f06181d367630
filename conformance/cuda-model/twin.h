/* A twin is CUDA text compiled for the host. In C this header says how the model calls one; in C++ it also stands in
 * for nvcc's built-in declarations. make-twin puts it before the source. */
#ifndef WRP_MODEL_TWIN_H
#define WRP_MODEL_TWIN_H

#include <stddef.h>
#include <stdint.h>

typedef struct twin_index {
    unsigned x, y, z;
} twin_index;

/* Neighbours in one block: `thread` and those after it along x. */
typedef struct twin_row {
    twin_index grid_size, block_size, block, thread;
    unsigned thread_count, shared_size;
    void (*set_conditional)(unsigned long long handle, unsigned value);
} twin_row;

typedef void twin_thunk(void *const *params, const twin_row *row);

/* A twin exports `twin_entries`, which ends in one with no name. */
typedef struct twin_entry {
    const char *name;
    twin_thunk *run;
    const size_t *param_sizes; /* ends in 0 */
} twin_entry;

#ifdef __cplusplus

#include <math.h>
#include <string.h>
#include <utility>

#define __CUDACC__ 1
#define __global__
#define __device__
#define __host__
#define __constant__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

static twin_index gridDim, blockDim, blockIdx, threadIdx;
static unsigned twin_shared_size; /* the launch's dynamic shared memory */

typedef unsigned long long cudaGraphConditionalHandle;
static void (*cudaGraphSetConditional)(cudaGraphConditionalHandle handle, unsigned value);

/* The operand takes its type from the address, as it does among CUDA's overloads. */
template <class T> using twin_operand = decltype(+T());

template <class T> static inline T atomicExch(T *at, twin_operand<T> value) {
    T old = *at;
    *at = value;
    return old;
}
template <class T> static inline T atomicAdd(T *at, twin_operand<T> value) {
    return atomicExch(at, *at + value);
}
template <class T> static inline T atomicMin(T *at, twin_operand<T> value) {
    return atomicExch(at, value < *at ? value : *at);
}
template <class T> static inline T atomicMax(T *at, twin_operand<T> value) {
    return atomicExch(at, value > *at ? value : *at);
}
template <class T> static inline T atomicCAS(T *at, twin_operand<T> expected, twin_operand<T> value) {
    return atomicExch(at, *at == expected ? value : *at);
}

template <class To, class From> static inline To twin_bits_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}
#define __float_as_int twin_bits_as<int, float>
#define __float_as_uint twin_bits_as<unsigned, float>
#define __int_as_float twin_bits_as<float, int>
#define __uint_as_float twin_bits_as<float, unsigned>
#define __double_as_longlong twin_bits_as<long long, double>
#define __longlong_as_double twin_bits_as<double, long long>

template <auto kernel> struct twin_of;
template <class... Params, void (*kernel)(Params...)> struct twin_of<kernel> {
    static constexpr size_t param_sizes[] = {sizeof(Params)..., 0};

    template <size_t... i> static void call(void *const *params, unsigned count, std::index_sequence<i...>) {
        for (; count > 0; count--, threadIdx.x++) kernel(*static_cast<Params *>(params[i])...);
    }

    static void run(void *const *params, const twin_row *row) {
        gridDim = row->grid_size, blockDim = row->block_size, blockIdx = row->block, threadIdx = row->thread;
        twin_shared_size = row->shared_size;
        cudaGraphSetConditional = row->set_conditional;
        call(params, row->thread_count, std::index_sequence_for<Params...>());
    }
};

#define TWIN_ENTRY(name) {#name, twin_of<name>::run, twin_of<name>::param_sizes},

#endif
#endif
