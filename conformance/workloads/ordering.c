/* Each kind of operation straight after each other kind, on the same memory, so that any missing edge is a race. */
#include "common.h"

enum {
    LENGTH = 6
};

typedef enum step {
    LAUNCH,
    COPY,
    BYTE_FILL,
    PATTERN_FILL,
    SCAN,
    STEPS
} step;

static void take_step(wrp_case *t, step kind, wrp_view x, wrp_view work) {
    if (kind == LAUNCH) WRP_RUN(t, add_integer, (LENGTH), work, 3);
    if (kind == COPY) wrp_case_copy(t, part(work, 1, 4), part(x, 0, 4));
    if (kind == BYTE_FILL) wrp_case_fill_byte(t, part(work, 0, 3), 1);
    if (kind == PATTERN_FILL) wrp_case_fill(t, part(work, 2, 4), (int32_t[]){5, 7}, 2 * sizeof(int32_t));
    if (kind == SCAN) WRP_CALL(t, scan, .dst = work, .src = work, .flags = WRP_SCAN_INCLUSIVE);
}

/* The memory has no binding. The engine's kernels reach bound memory through a slot, where the model sees no race. */
WRP_WORKLOAD(every_pair_of_operations) {
    wrp_view x = wrp_case_input(t, "x", WRP_I32, LENGTH);
    wrp_view all = wrp_case_table(t, "work", WRP_I32, (int64_t)STEPS * STEPS * LENGTH);
    for (int64_t pair = 0; pair < (int64_t)STEPS * STEPS; pair++) {
        take_step(t, (step)(pair / STEPS), x, part(all, pair * LENGTH, LENGTH));
        take_step(t, (step)(pair % STEPS), x, part(all, pair * LENGTH, LENGTH));
    }
}
