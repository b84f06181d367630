/* Where a plan's regions lie now, by address. */
#ifndef WRP_GRAPH_EXTENTS_H
#define WRP_GRAPH_EXTENTS_H

#include "engine/graph/plan.h"

typedef struct wrp_extent {
    uintptr_t begin, end;
    size_t region;
} wrp_extent;

/* Those that are not empty, lowest first. Only rebinding makes two overlap. */
typedef struct wrp_extents {
    wrp_extent *items;
    size_t count;
} wrp_extents;

WRP_MUST_USE wrp_status wrp_extents_find(const wrp_plan *plan, wrp_arena *arena, wrp_extents *out, wrp_error *err);

#endif
