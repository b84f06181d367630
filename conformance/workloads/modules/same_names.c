/* A kernel with the name and parameters of one in common.h, and another result. */
#include "wrp_kernel.h"

WRP_KERNEL(scale, 1, (float, gain), (wrp_array, x), (wrp_array, y)) {
    WRP_AT(float, y, tid[0]) = 100 + gain * WRP_AT(float, x, tid[0]);
}
