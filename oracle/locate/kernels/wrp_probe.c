/* The kernels with which a program writes down its own stops. Their arguments are of the plainest kinds, since the
 * engine that runs them is under suspicion. */
#include "wrp_kernel.h"

/* clock[0] counts the stops, and clock[1] is this stop's slot, or -1. */
WRP_KERNEL(wrp_probe_tick, 1, (wrp_array, clock), (wrp_array, points), (int64_t, point), (int64_t, first),
           (int64_t, stride)) {
    int64_t since = WRP_AT(int64_t, clock, 0)++ - first;
    int is_kept = since >= 0 && since % stride == 0 && since / stride < points.shape[0];
    WRP_AT(int64_t, clock, 1) = is_kept ? since / stride : -1;
    if (is_kept) WRP_AT(int64_t, points, since / stride) = point;
}

WRP_KERNEL(wrp_probe_keep, 1, (wrp_array, clock), (wrp_array, block), (wrp_array, log)) {
    int64_t slot = WRP_AT(int64_t, clock, 1);
    for (int64_t i = 0; slot >= 0 && i < block.shape[0]; i++)
        WRP_AT(uint8_t, log, slot * block.shape[0] + i) = WRP_AT(uint8_t, block, i);
}
