#include "engine/graph/extents.h"

#include <stdlib.h>

static int by_begin(const void *left, const void *right) {
    const wrp_extent *a = left, *b = right;
    return a->begin != b->begin ? WRP_COMPARE(a->begin, b->begin) : WRP_COMPARE(a->region, b->region);
}

wrp_status wrp_extents_find(const wrp_plan *plan, wrp_arena *arena, wrp_extents *out, wrp_error *err) {
    *out = (wrp_extents){wrp_arena_take(arena, plan->placements.count, sizeof(wrp_extent)), 0};
    if (!out->items) return WRP_FAIL_NO_MEMORY(err, "comparing regions");
    for (size_t region = 0; region < plan->placements.count; region++) {
        const wrp_placement *placement = &plan->placements.items[region];
        uintptr_t base = (uintptr_t)placement->address;
        wrp_extent used = {base + (placement->rebound ? 0 : placement->lead),
                           base + plan->program.regions.items[region].size, region};
        if (used.begin < used.end) out->items[out->count++] = used;
    }
    WRP_LIST_SORT(*out, by_begin);
    return WRP_OK;
}
