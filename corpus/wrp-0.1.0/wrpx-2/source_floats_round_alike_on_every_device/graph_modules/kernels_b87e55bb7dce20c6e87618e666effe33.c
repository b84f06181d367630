/* A module that workloads carry as source. */
#include "wrp_kernel.h"

#include <math.h>

static const int32_t squares[] = {0, 1, 4, 9};

WRP_KERNEL(add_square, 1, (wrp_array, x), (wrp_array, y)) {
    WRP_AT(int32_t, y, tid[0]) += squares[WRP_AT(int32_t, x, tid[0])];
}

WRP_BACKWARD(add_square, 1, (wrp_array, x), (wrp_array, y)) {
    WRP_AT(int32_t, adj_x, tid[0]) += 2 * WRP_AT(int32_t, x, tid[0]) * WRP_AT(int32_t, adj_y, tid[0]);
}

/* It has the name of a kernel in common.h, and does something else. */
WRP_KERNEL(add_integer, 1, (wrp_array, target), (int32_t, amount)) {
    WRP_AT(int32_t, target, tid[0]) -= amount;
}

typedef struct term {
    wrp_array factors;
    float addend;
} term;

WRP_KERNEL(square_and_add, 2, (term, in), (wrp_array, out)) {
    float factor = WRP_AT(float, in.factors, tid[1]);
    WRP_AT(float, out, tid[0], tid[1]) = tid[0] ? sqrtf(fabsf(factor)) : factor * factor + in.addend;
}
