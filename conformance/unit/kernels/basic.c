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

WRP_KERNEL(take_handle, 1, (wrp_handle, object)) {}

/* An entry point of our own, to see the argument block itself: a byte, an array, and a value aligned to 256. */
struct wide_block {
    uint8_t lead;
    wrp_array out;
};

WRP_EXPORT_ void misalignment_cpu_forward(const void *bounds, const struct wide_block *block);
void misalignment_cpu_forward(const void *bounds, const struct wide_block *block) {
    (void)bounds;
    WRP_AT(int32_t, block->out, 0) += (int32_t)((uintptr_t)block % 256);
}
