#ifndef WRP_GRAPH_GRAPH_H
#define WRP_GRAPH_GRAPH_H

#include "engine/graph/plan.h"

/* The program never changes. The lock guards the rest: placements, the contents of memory, and `exec`. */
struct wrp_graph {
    wrp_refcount references;
    pthread_mutex_t lock;
    wrp_plan plan;
    wrp_exec *exec; /* NULL for a graph that does not replay */
    bool native_only;
    size_t foreign_nodes; /* what the caller's own CUDA work added, which the program does not have */
};

/* Takes the plan over, leaving it empty or, after some failures, as it was. Deinitialise it either way. */
WRP_MUST_USE wrp_status wrp_graph_create(wrp_plan *plan, wrp_live *live, wrp_graph **out, wrp_error *err);

/* Before the host touches its memory: waits for its launches, and reports one that failed. The lock is held. */
WRP_MUST_USE wrp_status wrp_graph_settle(wrp_graph *graph, wrp_error *err);
/* Fails unless the program is all that the graph does. `action` is "saved" or "issued". */
WRP_MUST_USE wrp_status wrp_graph_check_recorded(const wrp_graph *graph, const char *action, wrp_error *err);

WRP_MUST_USE wrp_status wrp_graph_find_binding(const wrp_graph *graph, const char *name, const wrp_binding **out,
                                               wrp_error *err);
/* It must have that size. */
WRP_MUST_USE wrp_status wrp_graph_find_sized_binding(const wrp_graph *graph, const char *name, uint64_t size,
                                                     const wrp_binding **out, wrp_error *err);

#endif
