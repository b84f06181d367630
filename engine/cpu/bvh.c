/* A BVH is a tree over a copy of the caller's boxes, so that its queries never see a half-updated state. */
#include "engine/cpu/exec.h"
#include "engine/cpu/spatial.h"

static wrp_tree *with_present_boxes(const wrp_object *object) {
    wrp_tree *tree = object->built;
    if (!tree->item_count) return tree;
    size_t size = (size_t)tree->item_count * WRP_POINT_SIZE;
    memcpy(tree->item_lowers, object->arrays[WRP_LOWERS].buffer->memory + object->arrays[WRP_LOWERS].offset, size);
    memcpy(tree->item_uppers, object->arrays[WRP_UPPERS].buffer->memory + object->arrays[WRP_UPPERS].offset, size);
    return tree;
}

wrp_status wrp_cpu_build_bvh(wrp_object *object, const wrp_object_state *state, wrp_error *err) {
    object->built = wrp_arena_take(&object->arena, 1, sizeof(wrp_tree));
    if (!object->built || !wrp_tree_init(object->built, &object->shape, &object->arena))
        return WRP_FAIL_NO_MEMORY(err, "a BVH");
    if (state)
        wrp_tree_restore(object->built, state);
    else
        wrp_tree_build(with_present_boxes(object));
    return WRP_OK;
}

wrp_status wrp_cpu_run_bvh_refit(const wrp_exec *exec, const wrp_bvh_refit_op *op, wrp_error *err) {
    (void)err;
    wrp_tree_refit(with_present_boxes(exec->plan->objects.items[op->bvh]));
    return WRP_OK;
}

wrp_status wrp_cpu_run_bvh_rebuild(const wrp_exec *exec, const wrp_bvh_rebuild_op *op, wrp_error *err) {
    (void)err;
    wrp_tree_build(with_present_boxes(exec->plan->objects.items[op->bvh]));
    return WRP_OK;
}
