/* Write a kernel once, in C, with the calling convention of NVIDIA Warp.
 *
 *     WRP_KERNEL(saxpy, 1, (float, a), (wrp_array, x), (wrp_array, y)) {
 *         WRP_AT(float, y, tid[0]) += a * WRP_AT(float, x, tid[0]);
 *     }
 *
 * After the name come the rank (1 to 4) and up to 32 parameters. The body is one thread, whose coordinates are tid[0]
 * to tid[rank - 1]. WRP_BACKWARD takes the same list, and its body also sees each adjoint as adj_NAME.
 *
 *     cc -O2 -fPIC -ffp-contract=off -c kernels.c     a CPU module that Warp loads too
 *     nvcc -x cu -fmad=false -ptx kernels.c           the same kernels for CUDA
 *
 * wrp_kernel_spatial.h, which this includes, has the queries on meshes, BVHs and hash grids.
 *
 * On the CPU, threads run one after another in order; a portable kernel does not rely on that.
 */
#ifndef WRP_KERNEL_H
#define WRP_KERNEL_H

#include <stddef.h>
#include <stdint.h>

/* Declares a function that kernels call. */
#ifdef __CUDACC__
#define WRP_FUNCTION static __device__ __forceinline__
#else
#define WRP_FUNCTION static inline __attribute__((unused))
#endif

typedef uint64_t wrp_handle;

/* In wrp_array.flags: a backward kernel keeps this array's gradient, where it would clear it once used. */
#define WRP_ARRAY_RETAIN_GRAD 1U

typedef struct wrp_array {
    void *data;
    void *grad;
    int32_t shape[4];
    int32_t strides[4]; /* in bytes */
    uint16_t rank;
    uint16_t flags;
} wrp_array;

typedef struct wrp_indexed_array {
    wrp_array array;
    const int32_t *indices[4]; /* NULL where an axis is indexed directly */
    int32_t shape[4];
} wrp_indexed_array;

WRP_FUNCTION void *wrp_element(wrp_array array, int64_t i, int64_t j, int64_t k, int64_t l) {
    return (char *)array.data + i * array.strides[0] + j * array.strides[1] + k * array.strides[2] +
           l * array.strides[3];
}

WRP_FUNCTION void *wrp_indexed_element(wrp_indexed_array indexed, int64_t i, int64_t j, int64_t k, int64_t l) {
    return wrp_element(indexed.array, indexed.indices[0] ? indexed.indices[0][i] : i,
                       indexed.indices[1] ? indexed.indices[1][j] : j, indexed.indices[2] ? indexed.indices[2][k] : k,
                       indexed.indices[3] ? indexed.indices[3][l] : l);
}

/* Where a backward kernel finds an array's gradient: in the adjoint, or if that is null in the array itself. The
 * result's `data` is NULL if there is neither. */
WRP_FUNCTION wrp_array wrp_gradient(wrp_array array, wrp_array adjoint) {
    if (adjoint.data) return adjoint;
    array.data = array.grad;
    return array;
}

/* An element, as an lvalue, at one to four indices. Indices are not checked. */
#define WRP_AT(type, array, ...) (*(type *)wrp_element(array, WRP_FOUR_(__VA_ARGS__, 0, 0, 0, 0)))
#define WRP_INDEXED_AT(type, indexed, ...) (*(type *)wrp_indexed_element(indexed, WRP_FOUR_(__VA_ARGS__, 0, 0, 0, 0)))

/* Adds to an lvalue that other threads add to as well: a float, a double, or an integer of 32 or 64 bits. */
#ifdef __CUDACC__
#define WRP_ATOMIC_ADD(lvalue, amount) wrp_atomic_add_(&(lvalue), amount)
#else
#define WRP_ATOMIC_ADD(lvalue, amount) ((void)((lvalue) += (amount)))
#endif

#define WRP_KERNEL(name, ...)                                                            \
    WRP_FUNCTION void name##_forward_thread(WRP_TID_ WRP_MAP_(WRP_PARAM_, __VA_ARGS__)); \
    WRP_FORWARD_ENTRY_(name, __VA_ARGS__)                                                \
    WRP_EXTRA_FORWARD_ENTRY(name, __VA_ARGS__)                                           \
    WRP_FUNCTION void name##_forward_thread(WRP_TID_ WRP_MAP_(WRP_PARAM_, __VA_ARGS__))

/* It follows the WRP_KERNEL of the same name. */
#define WRP_BACKWARD(name, ...)                                                          \
    WRP_FUNCTION void name##_backward_thread(WRP_TID_ WRP_MAP_(WRP_PARAM_, __VA_ARGS__)  \
                                                 WRP_MAP_(WRP_ADJ_PARAM_, __VA_ARGS__)); \
    WRP_BACKWARD_ENTRY_(name, __VA_ARGS__)                                               \
    WRP_EXTRA_BACKWARD_ENTRY(name, __VA_ARGS__)                                          \
    WRP_FUNCTION void name##_backward_thread(WRP_TID_ WRP_MAP_(WRP_PARAM_, __VA_ARGS__)  \
                                                 WRP_MAP_(WRP_ADJ_PARAM_, __VA_ARGS__))

/* ---- The rest is how those macros work, and may change ---------------------------------------------------------- */

/* The oracle's reference model adds entry points of its own here. */
#ifndef WRP_EXTRA_FORWARD_ENTRY
#define WRP_EXTRA_FORWARD_ENTRY(...)
#define WRP_EXTRA_BACKWARD_ENTRY(...)
#endif

#ifdef __cplusplus
#define WRP_EXPORT_ extern "C" __attribute__((visibility("default")))
#else
#define WRP_EXPORT_ extern __attribute__((visibility("default")))
#endif

#define WRP_FOUR_(i, j, k, l, ...) i, j, k, l
#define WRP_RANK_(...) WRP_FIRST_(__VA_ARGS__, )
#define WRP_FIRST_(first, ...) first
#define WRP_TID_ const int32_t *tid __attribute__((unused))
#define WRP_PARAM_(type, name) , type name __attribute__((unused))
#define WRP_ADJ_PARAM_(type, name) , type adj_##name __attribute__((unused))
#define WRP_PASS_(type, name) , name
#define WRP_ADJ_PASS_(type, name) , adj_##name
#define WRP_MEMBER_(type, name) type name;
#define WRP_LOAD_(type, name) type name = wrp_args_->name;
#define WRP_ADJ_LOAD_(type, name) type adj_##name = wrp_adjoints_->name;
#define WRP_LAYOUT_(type, name) , sizeof(type), __alignof__(type)

#define WRP_BOUNDS_(name, rank) \
    struct name##_bounds {      \
        int32_t extents[rank];  \
        uint64_t thread_count;  \
        uint64_t repeat;        \
    };

#ifdef __CUDACC__

template <class T> WRP_FUNCTION void wrp_atomic_add_alike_(T *sum, T amount) {
    atomicAdd(sum, amount);
}

/* CUDA has one 64-bit integer addition, and it wraps alike for both signs. */
WRP_FUNCTION void wrp_atomic_add_alike_(uint64_t *sum, uint64_t amount) {
    atomicAdd((unsigned long long *)sum, (unsigned long long)amount);
}

WRP_FUNCTION void wrp_atomic_add_alike_(int64_t *sum, int64_t amount) {
    wrp_atomic_add_alike_((uint64_t *)sum, (uint64_t)amount);
}

template <class Bits, class T, class A> WRP_FUNCTION void wrp_atomic_add_rounding_once_(T *sum, A amount) {
    union {
        Bits bits;
        T value;
    } old, made;
    Bits seen = *(Bits *)sum;
    do {
        old.bits = made.bits = seen;
        made.value = (T)(old.value + amount);
    } while ((seen = atomicCAS((Bits *)sum, old.bits, made.bits)) != old.bits);
}

/* Where += would add in another floating type than the sum's own, no instruction does it. */
template <class T, class A> WRP_FUNCTION void wrp_atomic_add_(T *sum, A amount) {
    typedef decltype(*sum + amount) wider;
    if ((wider)0.5 == 0 || ((T)0.5 != 0 && sizeof(wider) == sizeof(T)))
        wrp_atomic_add_alike_(sum, (T)amount);
    else if (sizeof(T) == sizeof(unsigned))
        wrp_atomic_add_rounding_once_<unsigned>(sum, amount);
    else
        wrp_atomic_add_rounding_once_<unsigned long long>(sum, amount);
}

/* Warp passes the adjoint of an indexed array as a plain array. The pointers only choose the overload. */
template <class T> WRP_FUNCTION T wrp_passed_adjoint_(const T *type) {
    return *type;
}

WRP_FUNCTION wrp_array wrp_passed_adjoint_(const wrp_indexed_array *type) {
    return type->array;
}

template <class T> WRP_FUNCTION const T &wrp_whole_adjoint_(const T *, const T &passed) {
    return passed;
}

WRP_FUNCTION wrp_indexed_array wrp_whole_adjoint_(const wrp_indexed_array *, wrp_array passed) {
    wrp_indexed_array whole = {passed, {}, {}};
    return whole;
}

#define WRP_PASSED_ADJ_(type, name) , decltype(wrp_passed_adjoint_((type *)0)) adj_##name
#define WRP_WHOLE_ADJ_(type, name) , wrp_whole_adjoint_((type *)0, adj_##name)

/* The first axis takes what is left, so a launch of rank 1 without repeats divides nothing. */
#define WRP_THREADS_(rank, call)                                                                      \
    for (uint64_t wrp_thread_ = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;                      \
         wrp_thread_ < wrp_bounds_.thread_count; wrp_thread_ += (uint64_t)gridDim.x * blockDim.x) {   \
        int32_t wrp_tid_[4] = {0, 0, 0, 0};                                                           \
        uint64_t wrp_rest_ = wrp_bounds_.repeat > 1 ? wrp_thread_ / wrp_bounds_.repeat : wrp_thread_; \
        for (int wrp_axis_ = (rank)-1; wrp_axis_ > 0; wrp_axis_--) {                                  \
            wrp_tid_[wrp_axis_] = (int32_t)(wrp_rest_ % (uint32_t)wrp_bounds_.extents[wrp_axis_]);    \
            wrp_rest_ /= (uint32_t)wrp_bounds_.extents[wrp_axis_];                                    \
        }                                                                                             \
        wrp_tid_[0] = (int32_t)wrp_rest_;                                                             \
        call;                                                                                         \
    }

/* The size of NAME_wrp_rank is the rank, which the size of the bounds does not tell. */
#define WRP_FORWARD_ENTRY_(name, ...)                                                                          \
    WRP_BOUNDS_(name, WRP_RANK_(__VA_ARGS__))                                                                  \
    extern "C" __constant__ char name##_wrp_rank[WRP_RANK_(__VA_ARGS__)] = {0};                                \
    extern "C" __global__ void name##_cuda_kernel_forward(                                                     \
        struct name##_bounds wrp_bounds_ WRP_MAP_(WRP_PARAM_, __VA_ARGS__)) {                                  \
        WRP_THREADS_(WRP_RANK_(__VA_ARGS__), name##_forward_thread(wrp_tid_ WRP_MAP_(WRP_PASS_, __VA_ARGS__))) \
    }

#define WRP_BACKWARD_ENTRY_(name, ...)                                                                               \
    extern "C" __global__ void name##_cuda_kernel_backward(                                                          \
        struct name##_bounds wrp_bounds_ WRP_MAP_(WRP_PARAM_, __VA_ARGS__) WRP_MAP_(WRP_PASSED_ADJ_, __VA_ARGS__)) { \
        WRP_THREADS_(WRP_RANK_(__VA_ARGS__), name##_backward_thread(wrp_tid_ WRP_MAP_(WRP_PASS_, __VA_ARGS__)        \
                                                                        WRP_MAP_(WRP_WHOLE_ADJ_, __VA_ARGS__)))      \
    }

#else

/* Counts coordinates like an odometer, so that no thread pays for a division. */
#define WRP_THREADS_(rank, call)                                                                               \
    int32_t wrp_tid_[4] = {0, 0, 0, 0};                                                                        \
    for (uint64_t wrp_thread_ = 0, wrp_same_ = 0; wrp_thread_ < wrp_bounds_->thread_count; wrp_thread_++) {    \
        call;                                                                                                  \
        if (++wrp_same_ < wrp_bounds_->repeat) continue;                                                       \
        wrp_same_ = 0;                                                                                         \
        for (int wrp_axis_ = (rank)-1; ++wrp_tid_[wrp_axis_] == wrp_bounds_->extents[wrp_axis_] && wrp_axis_;) \
            wrp_tid_[wrp_axis_--] = 0;                                                                         \
    }

/* NAME_wrp_signature is the rank, then each parameter's size and alignment. The engine checks launches against it.
 * The block's last member only keeps the struct from being empty, and is never read. */
#define WRP_FORWARD_ENTRY_(name, ...)                                                                          \
    WRP_BOUNDS_(name, WRP_RANK_(__VA_ARGS__))                                                                  \
    struct name##_block {                                                                                      \
        WRP_MAP_(WRP_MEMBER_, __VA_ARGS__) char wrp_end_;                                                      \
    };                                                                                                         \
    WRP_EXPORT_ const uint32_t name##_wrp_signature[];                                                         \
    const uint32_t name##_wrp_signature[] = {WRP_RANK_(__VA_ARGS__) WRP_MAP_(WRP_LAYOUT_, __VA_ARGS__)};       \
    WRP_EXPORT_ void name##_cpu_forward(const struct name##_bounds *, const struct name##_block *);            \
    void name##_cpu_forward(const struct name##_bounds *wrp_bounds_, const struct name##_block *wrp_args_) {   \
        (void)wrp_args_;                                                                                       \
        WRP_MAP_(WRP_LOAD_, __VA_ARGS__)                                                                       \
        WRP_THREADS_(WRP_RANK_(__VA_ARGS__), name##_forward_thread(wrp_tid_ WRP_MAP_(WRP_PASS_, __VA_ARGS__))) \
    }

#define WRP_BACKWARD_ENTRY_(name, ...)                                                                         \
    WRP_EXPORT_ void name##_cpu_backward(const struct name##_bounds *, const struct name##_block *,            \
                                         const struct name##_block *);                                         \
    void name##_cpu_backward(const struct name##_bounds *wrp_bounds_, const struct name##_block *wrp_args_,    \
                             const struct name##_block *wrp_adjoints_) {                                       \
        (void)wrp_args_, (void)wrp_adjoints_;                                                                  \
        WRP_MAP_(WRP_LOAD_, __VA_ARGS__)                                                                       \
        WRP_MAP_(WRP_ADJ_LOAD_, __VA_ARGS__)                                                                   \
        WRP_THREADS_(WRP_RANK_(__VA_ARGS__), name##_backward_thread(wrp_tid_ WRP_MAP_(WRP_PASS_, __VA_ARGS__)  \
                                                                        WRP_MAP_(WRP_ADJ_PASS_, __VA_ARGS__))) \
    }

#endif

/* WRP_MAP_(f, rank, (a, b), (c, d)) is f(a, b) f(c, d). */
#define WRP_MAP_(f, ...) WRP_FOLD_(WRP_UNPAIR_, f, __VA_ARGS__)
#define WRP_UNPAIR_(f, pair) f pair

/* WRP_FOLD_(g, f, first, p, q) is g(f, p) g(f, q). */
// clang-format off
#define WRP_FOLD_(g, f, ...) WRP_COUNT_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, \
    17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, )(g, f, __VA_ARGS__)
#define WRP_COUNT_(first, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15, p16, p17, p18, p19, \
    p20, p21, p22, p23, p24, p25, p26, p27, p28, p29, p30, p31, p32, count, ...) WRP_FOLD_##count##_
#define WRP_FOLD_0_(g, f, first)
#define WRP_FOLD_1_(g, f, first, p) g(f, p)
#define WRP_FOLD_2_(g, f, first, p, ...) g(f, p) WRP_FOLD_1_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_3_(g, f, first, p, ...) g(f, p) WRP_FOLD_2_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_4_(g, f, first, p, ...) g(f, p) WRP_FOLD_3_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_5_(g, f, first, p, ...) g(f, p) WRP_FOLD_4_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_6_(g, f, first, p, ...) g(f, p) WRP_FOLD_5_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_7_(g, f, first, p, ...) g(f, p) WRP_FOLD_6_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_8_(g, f, first, p, ...) g(f, p) WRP_FOLD_7_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_9_(g, f, first, p, ...) g(f, p) WRP_FOLD_8_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_10_(g, f, first, p, ...) g(f, p) WRP_FOLD_9_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_11_(g, f, first, p, ...) g(f, p) WRP_FOLD_10_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_12_(g, f, first, p, ...) g(f, p) WRP_FOLD_11_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_13_(g, f, first, p, ...) g(f, p) WRP_FOLD_12_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_14_(g, f, first, p, ...) g(f, p) WRP_FOLD_13_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_15_(g, f, first, p, ...) g(f, p) WRP_FOLD_14_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_16_(g, f, first, p, ...) g(f, p) WRP_FOLD_15_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_17_(g, f, first, p, ...) g(f, p) WRP_FOLD_16_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_18_(g, f, first, p, ...) g(f, p) WRP_FOLD_17_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_19_(g, f, first, p, ...) g(f, p) WRP_FOLD_18_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_20_(g, f, first, p, ...) g(f, p) WRP_FOLD_19_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_21_(g, f, first, p, ...) g(f, p) WRP_FOLD_20_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_22_(g, f, first, p, ...) g(f, p) WRP_FOLD_21_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_23_(g, f, first, p, ...) g(f, p) WRP_FOLD_22_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_24_(g, f, first, p, ...) g(f, p) WRP_FOLD_23_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_25_(g, f, first, p, ...) g(f, p) WRP_FOLD_24_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_26_(g, f, first, p, ...) g(f, p) WRP_FOLD_25_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_27_(g, f, first, p, ...) g(f, p) WRP_FOLD_26_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_28_(g, f, first, p, ...) g(f, p) WRP_FOLD_27_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_29_(g, f, first, p, ...) g(f, p) WRP_FOLD_28_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_30_(g, f, first, p, ...) g(f, p) WRP_FOLD_29_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_31_(g, f, first, p, ...) g(f, p) WRP_FOLD_30_(g, f, first, __VA_ARGS__)
#define WRP_FOLD_32_(g, f, first, p, ...) g(f, p) WRP_FOLD_31_(g, f, first, __VA_ARGS__)
// clang-format on

#include "wrp_kernel_spatial.h"

#endif
