/* A graph that is launched inside a capture. Its operations become the body of one in the parent, so that nothing else
 * needs to know of children: the parent is saved, checked and built like any other graph. */
#ifndef WRP_GRAPH_CHILD_H
#define WRP_GRAPH_CHILD_H

#include "engine/graph/graph.h"

/* A wrp_builder, for a plan that is being recorded. `child` is the wrp_graph. */
WRP_MUST_USE wrp_status wrp_plan_add_child(wrp_plan *parent, const void *child, wrp_error *err);

#endif
