/* What an object holds beyond its arrays, as a file stores it. Updates leave an object with a tree, boxes or points
 * that its arrays no longer give, and a load must answer queries just as it did.
 *
 * A mesh or BVH: u32 node count; i32 items[n]; u32 splits[nodes]; f32 lowers[3 n], uppers[3 n]; and then for a mesh an
 * f32 mean edge and, with winding, a record for each node. Nodes come depth first, left first. A split is where the
 * right child's items start, or 0 for a leaf.
 *
 * A hash grid: u32 point count; f32 cell width; f32 points[3 count], as they were given. */
#ifndef WRP_OPS_OBJECT_STATE_H
#define WRP_OPS_OBJECT_STATE_H

#include "engine/ops/objects.h"

/* The parts, at any alignment. */
typedef struct wrp_object_state {
    uint32_t count;
    uint8_t *items, *splits, *lowers, *uppers, *mean_edge, *winding;
    uint8_t *cell_width, *points;
} wrp_object_state;

uint64_t wrp_object_state_size(const wrp_object_shape *shape, uint32_t count);
/* Of bytes that start with their count, and have the size that goes with it. */
wrp_object_state wrp_object_state_parts(const wrp_object_shape *shape, const void *bytes);

/* Queries trust a tree, so this holds it to one that a build could have made. It fails as WRP_MALFORMED. */
WRP_MUST_USE wrp_status wrp_object_state_check(const wrp_object_shape *shape, wrp_bytes state,
                                               const wrp_allocator *allocator, wrp_error *err);

#endif
