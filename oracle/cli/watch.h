/* What `wrp run` shows of a launch under way: its trace, a place to stop, and the regions there. */
#ifndef ORACLE_CLI_WATCH_H
#define ORACLE_CLI_WATCH_H

#include "oracle/support/pool.h"
#include "wrp.h"

typedef struct watch {
    bool prints;
    /* It stops before the operation runs for the `stop_visit`-th time, or never if that is 0. */
    uint64_t stop_op, stop_visit;

    wrp_graph *graph;
    uint64_t launches, visits;
    bool has_stopped;
} watch;

/* One launch, or as much of it as comes before the stop. */
WRP_MUST_USE wrp_status watch_launch(watch *watching, wrp_error *err);

typedef struct region_contents {
    uint64_t id;
    wrp_bytes bytes;
} region_contents;

/* Each handle reads as its object's number from 1, so that two runs agree. */
WRP_MUST_USE wrp_status read_region(pool *memory, wrp_graph *graph, size_t index, region_contents *out, wrp_error *err);

#endif
