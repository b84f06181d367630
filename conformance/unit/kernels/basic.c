/* Kernels for the unit tests. */
#include "wrp_kernel.h"

WRP_KERNEL(add, 1, (wrp_array, target), (int32_t, amount)) {
    WRP_AT(int32_t, target, tid[0]) += amount;
}

WRP_KERNEL(add_from, 1, (wrp_array, target), (wrp_array, source)) {
    WRP_AT(int32_t, target, tid[0]) += WRP_AT(int32_t, source, tid[0]);
}

WRP_BACKWARD(add_from, 1, (wrp_array, target), (wrp_array, source)) {
    WRP_AT(int32_t, adj_source, tid[0]) += WRP_AT(int32_t, adj_target, tid[0]);
}

WRP_KERNEL(gather, 1, (wrp_indexed_array, source), (wrp_array, target)) {
    WRP_AT(int32_t, target, tid[0]) = WRP_INDEXED_AT(int32_t, source, tid[0]);
}

WRP_BACKWARD(gather, 1, (wrp_indexed_array, source), (wrp_array, target)) {}
