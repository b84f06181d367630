/* An order in which one thread can run the work of several streams. */
#ifndef WRP_CPU_SCHEDULE_H
#define WRP_CPU_SCHEDULE_H

#include "engine/ops/ordering.h"

typedef struct wrp_schedule {
    const wrp_program *program;
    const wrp_link *links; /* NULL if there is only one order */
    bool is_shuffled;      /* otherwise it is the order of the calls */
    uint32_t *turns;       /* for each operation, the one of its scope that runs in its place */
    uint64_t seed, random;
} wrp_schedule;

WRP_MUST_USE wrp_status wrp_schedule_init(wrp_schedule *schedule, const wrp_program *program, wrp_arena *arena,
                                          wrp_error *err);
/* As wrp_graph_set_order. */
void wrp_schedule_choose(wrp_schedule *schedule, uint64_t seed);

#endif
