/* The module that generated workloads carry as source. It is small, since each device compiles it. */
#include "wrp_kernel.h"

WRP_KERNEL(churn, 1, (wrp_array, dst), (wrp_array, src), (uint32_t, salt)) {
    uint32_t word = (WRP_AT(uint32_t, src, tid[0]) ^ salt) * 0x2c1b3c6dU;
    WRP_AT(uint32_t, dst, tid[0]) = 5 * WRP_AT(uint32_t, dst, tid[0]) + (word ^ word >> 13) + 1;
}
