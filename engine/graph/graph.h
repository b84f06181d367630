#ifndef WRP_GRAPH_GRAPH_H
#define WRP_GRAPH_GRAPH_H

#include "engine/graph/plan.h"

/* The program never changes. The lock guards the rest: placements, the contents of memory, `exec` and `builds`. */
struct wrp_graph {
    wrp_refcount references;
    pthread_mutex_t lock;
    wrp_plan plan;
    wrp_exec *exec; /* NULL for a graph that does not replay */
    uint64_t builds;
};

/* Takes the plan over, leaving it empty or, after some failures, as it was. Deinitialise it either way. */
WRP_MUST_USE wrp_status wrp_graph_create(wrp_plan *plan, wrp_graph **out, wrp_error *err);

#endif
