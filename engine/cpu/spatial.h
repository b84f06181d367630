/* Builds the objects that kernels query, in the layouts of wrp_kernel_spatial.h. All their memory is taken when they
 * are made, so an update allocates nothing. */
#ifndef WRP_CPU_SPATIAL_H
#define WRP_CPU_SPATIAL_H

#include "engine/graph/object.h"
#include "engine/ops/object_state.h"
#include "wrp_kernel.h"

/* `state` is NULL to build from the arrays alone. */
WRP_MUST_USE wrp_status wrp_cpu_build_mesh(wrp_object *object, const wrp_object_state *state, wrp_error *err);
WRP_MUST_USE wrp_status wrp_cpu_build_bvh(wrp_object *object, const wrp_object_state *state, wrp_error *err);
WRP_MUST_USE wrp_status wrp_cpu_build_hash_grid(wrp_object *object, const wrp_object_state *state, wrp_error *err);

/* Takes the memory of a tree and of its items' boxes. False when that runs out. */
WRP_MUST_USE bool wrp_tree_init(wrp_tree *tree, const wrp_object_shape *shape, wrp_arena *arena);
/* Both go by the tree's item_lowers and item_uppers. */
void wrp_tree_build(wrp_tree *tree);
void wrp_tree_refit(wrp_tree *tree);
/* In place of the first build. */
void wrp_tree_restore(wrp_tree *tree, const wrp_object_state *state);

#endif
