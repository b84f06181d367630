/* Each way in which a kernel can end its process. */
#include "wrp_kernel.h"

#include <stddef.h>
#include <stdlib.h>

typedef void (*lane_entry)(void *bounds, size_t number, int lane, void *payload);
int wp_cpu_run_block(int size, int lane_count, lane_entry entry, void *bounds, size_t number, void *payload);
void wp_cpu_tile_sync(void);

enum {
    BAD_ADDRESS = 1,
    OVERFLOW,
    ABORT,
    DIVISION
};

static int32_t descend(const volatile int32_t *above) {
    volatile int32_t frame[64] = {*above};
    return frame[0] ? descend(frame) + frame[1] : 0;
}

static void crash(volatile int32_t *how) {
    int32_t *volatile nowhere = (int32_t *)16; // NOLINT(performance-no-int-to-ptr)
    if (*how == BAD_ADDRESS) *nowhere = 1;
    if (*how == OVERFLOW) *how = descend(how);
    if (*how == ABORT) abort();
    if (*how == DIVISION) *how = 100 / (*how - DIVISION); // NOLINT(clang-analyzer-core.DivideZero)
}

WRP_KERNEL(alone, 1, (wrp_array, how)) {
    crash(how.data);
}

static void crash_second_lane(void *bounds, size_t number, int lane, void *how) {
    (void)bounds, (void)number;
    wp_cpu_tile_sync();
    if (lane) crash(how);
}

WRP_KERNEL(in_block, 1, (wrp_array, how)) {
    if (!tid[0]) wp_cpu_run_block(2, 2, crash_second_lane, NULL, 0, how.data);
}
