/* Runs numbered tasks in several processes, and hands their answers over in the tasks' order. */
#ifndef ORACLE_SUPPORT_LANES_H
#define ORACLE_SUPPORT_LANES_H

#include "wrp.h"

#include <jansson.h>

typedef struct lane_work {
    uint64_t task_count;
    unsigned lane_count;
    void *user;
    /* In a lane, which has a copy of the caller's memory. */
    json_t *(*run)(void *user, uint64_t task);
    void (*close_lane)(void *user); /* optional */
    /* In the caller. False stops the run. */
    bool (*take)(void *user, uint64_t task, json_t *answer);
} lane_work;

/* False if a task got no answer, because its lane died or none could be started. */
WRP_MUST_USE bool run_lanes(const lane_work *work);
/* How many cores this process may use. */
unsigned core_count(void);

#endif
