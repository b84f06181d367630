/* Runs cooperative blocks, as a module of Warp 1.18 does. A launch's first thread begins the block. */
#include "wrp_kernel.h"

#include <stddef.h>

typedef void (*lane_entry)(void *bounds, size_t number, int lane, void *payload);
int wp_cpu_run_block(int size, int lane_count, lane_entry entry, void *bounds, size_t number, void *payload);
void wp_cpu_tile_sync(void);
int wp_cpu_get_thread_idx(void);
int wp_cpu_get_active_count(void);
int wp_cpu_get_first_active_lane(void);
void _wp_assert(const char *message, const char *file, unsigned line); // NOLINT(bugprone-reserved-identifier)

enum {
    FAIL_AFTER_BARRIER = -1,
    BEGIN_ANOTHER_BLOCK = -2
};

/* The log starts with its length. An entry's digits are the lane, how many are live, and the lowest of those. */
static void note_turn(int32_t *log) {
    log[++log[0]] = 100 * wp_cpu_get_thread_idx() + 10 * wp_cpu_get_active_count() + wp_cpu_get_first_active_lane();
}

static void pass_barriers(void *barriers, size_t number, int lane, void *log) {
    int32_t count = ((const int32_t *)barriers)[lane];
    if (number != 7) _wp_assert("number == 7", "lanes.c", 1);
    if (count == BEGIN_ANOTHER_BLOCK) wp_cpu_run_block(1, 1, pass_barriers, barriers, number, log);
    note_turn(log);
    if (count == FAIL_AFTER_BARRIER) {
        wp_cpu_tile_sync();
        _wp_assert("count >= 0", "lanes.c", 2);
    }
    for (int32_t i = 0; i < count; i++) {
        wp_cpu_tile_sync();
        note_turn(log);
    }
}

/* A lane for each element of `barriers`. */
WRP_KERNEL(take_turns, 1, (int32_t, size), (wrp_array, barriers), (wrp_array, log)) {
    if (tid[0]) return;
    WRP_AT(int32_t, log, 0) = 0;
    wp_cpu_run_block(size, barriers.shape[0], pass_barriers, barriers.data, 7, log.data);
    wp_cpu_tile_sync();
    note_turn(log.data);
}

static void fill_stack(void *bounds, size_t number, int lane, void *places) {
    (void)bounds, (void)number;
    volatile uint8_t frame[1 << 20];
    for (size_t i = 0; i < sizeof frame; i += 512) frame[i] = (uint8_t)lane;
    wp_cpu_tile_sync();
    for (size_t i = 0; i < sizeof frame; i += 512)
        if (frame[i] != lane) _wp_assert("frame[i] == lane", "lanes.c", 3);
    ((uintptr_t *)places)[lane] = (uintptr_t)__builtin_frame_address(0);
}

/* Two lanes each fill 1 MiB of their stack, and say where that is. */
WRP_KERNEL(use_stacks, 1, (wrp_array, places)) {
    if (!tid[0]) wp_cpu_run_block(2, 2, fill_stack, NULL, 0, places.data);
}
