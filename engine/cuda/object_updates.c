/* Refits, rebuilds, and updates of a hash grid. */
#include "engine/cuda/emit.h"
#include "engine/graph/object.h"
#include "engine/graph/winding_steps.h"

static uint64_t node_capacity(const wrp_object *object) {
    return 2 * (uint64_t)object->shape.item_count - 1;
}

/* Each level leaves at least one item behind. */
static uint64_t most_levels(const wrp_object *object) {
    return WRP_MIN(object->shape.item_count, WRP_TREE_DEPTH);
}

static void fit_levels(wrp_emitter *e, const wrp_object *object, wrp_tree_job *job) {
    wrp_emit_find_depths(e, node_capacity(object), job);
    for (job->level = most_levels(object); job->level--;) wrp_emit_fit_level(e, node_capacity(object), job);
}

static wrp_tree_job with_present_boxes(wrp_emitter *e, const wrp_object *bvh) {
    wrp_tree_job job = {.tree = wrp_object_handle(bvh),
                        .lowers = (uintptr_t)wrp_object_array_at(bvh, WRP_LOWERS),
                        .uppers = (uintptr_t)wrp_object_array_at(bvh, WRP_UPPERS),
                        .depths = wrp_emit_scratch(e, node_capacity(bvh), sizeof(int32_t))};
    wrp_emit_take_boxes(e, bvh->shape.item_count, &job);
    return job;
}

void wrp_cuda_lower_bvh_refit(wrp_emitter *e, const wrp_bvh_refit_op *op) {
    const wrp_object *bvh = e->plan->objects.items[op->bvh];
    if (!bvh->shape.item_count) return;
    wrp_tree_job job = with_present_boxes(e, bvh);
    fit_levels(e, bvh, &job);
}

void wrp_cuda_lower_bvh_rebuild(wrp_emitter *e, const wrp_bvh_rebuild_op *op) {
    const wrp_object *bvh = e->plan->objects.items[op->bvh];
    if (!bvh->shape.item_count) return;
    wrp_tree_job job = with_present_boxes(e, bvh);
    wrp_emit_clear_tree(e, node_capacity(bvh), &job);
    for (job.level = 0; job.level < most_levels(bvh); job.level++) wrp_emit_split_level(e, node_capacity(bvh), &job);
}

void wrp_cuda_lower_mesh_refit(wrp_emitter *e, const wrp_mesh_refit_op *op) {
    wrp_object *mesh = e->plan->objects.items[op->mesh];
    if (!mesh->shape.item_count) return;
    mesh->has_own_tree = true;
    wrp_emit_mesh_check(e, op->mesh);
    wrp_emit_checkpoint(e);
    wrp_tree_job job = {.tree = wrp_object_handle(mesh) + offsetof(wrp_mesh, tree), .mesh = wrp_object_handle(mesh)};
    job.depths = wrp_emit_scratch(e, node_capacity(mesh), sizeof(int32_t));
    job.edges = wrp_emit_scratch(e, mesh->shape.item_count, sizeof(float));
    if (mesh->shape.winding) job.moments = wrp_emit_scratch(e, node_capacity(mesh), sizeof(wrp_moments));
    wrp_emit_measure_faces(e, mesh->shape.item_count, &job);
    wrp_emit_average_edges(e, 1, &job);
    fit_levels(e, mesh, &job);
}

void wrp_cuda_lower_hash_grid_update(wrp_emitter *e, const wrp_hash_grid_update_op *op) {
    const wrp_object *grid = e->plan->objects.items[op->grid];
    wrp_grid_job job = {.points = wrp_emit_place(e, op->points, sizeof(float)),
                        .grid = wrp_object_handle(grid),
                        .count = op->count,
                        .cell_count = wrp_cell_count(&grid->shape),
                        .cell_width = op->cell_width};
    job.slots = wrp_emit_scratch(e, op->count, sizeof(uint32_t));
    job.items = wrp_emit_scratch(e, op->count, sizeof(uint32_t));
    job.sorted_slots = wrp_emit_scratch(e, op->count, sizeof(uint32_t));
    job.sorted_items = wrp_emit_scratch(e, op->count, sizeof(uint32_t));
    wrp_emit_grid_gather(e, op->count, &job);
    if (op->count)
        wrp_emit_cub(e, (wrp_cub_call){WRP_CUB_SORT, WRP_U32, op->count, (int32_t)wrp_bit_length(job.cell_count),
                                       .in = {job.slots, job.items}, .out = {job.sorted_slots, job.sorted_items}});
    wrp_emit_grid_finish(e, WRP_MAX(op->count, job.cell_count + 1), &job);
}
