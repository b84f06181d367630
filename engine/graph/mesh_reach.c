#include "engine/graph/mesh_reach.h"

typedef struct survey {
    const wrp_program *program;
    wrp_arena *arena;
    const wrp_mesh_list *all;
    bool *written, *holds_handles; /* for each region */
    bool launch_sees_handles;
} survey;

static bool has_indices(const wrp_program *program, uint32_t object) {
    const wrp_object_shape *shape = &program->objects.items[object].shape;
    return shape->type == WRP_OBJECT_MESH && shape->item_count;
}

static wrp_mesh_list *take_list(wrp_arena *arena, size_t capacity) {
    return wrp_arena_take(arena, 1, sizeof(wrp_mesh_list) + capacity * sizeof(uint32_t));
}

static void note_launch_ref(void *user, wrp_ref *ref) {
    survey *found = user;
    found->written[ref->region] = true;
    found->launch_sees_handles |= found->holds_handles[ref->region];
}

/* `list` may be NULL, to count them. */
static size_t list_handles(const wrp_program *program, const wrp_launch_op *launch, wrp_mesh_list *list) {
    size_t count = 0;
    for (uint32_t i = 0; i < wrp_launch_argument_count(launch); i++) {
        for (uint32_t k = 0; k < launch->arguments[i].patch_count; k++) {
            const wrp_patch *patch = &launch->arguments[i].patches[k];
            if (patch->kind != WRP_PATCH_HANDLE || !has_indices(program, patch->object)) continue;
            if (list) list->items[list->count++] = patch->object;
            count++;
        }
    }
    return count;
}

static wrp_status survey_op(survey *found, const wrp_op *op, const wrp_mesh_list **reached, wrp_error *err) {
    if (op->opcode != WRP_OP_LAUNCH) {
        wrp_footprint footprint;
        WRP_TRY(wrp_op_check(found->program, op, &footprint, err));
        for (const wrp_span *span = footprint.spans; span < footprint.spans + footprint.span_count; span++)
            if (span->access & WRP_WRITES) found->written[span->start.region] = true;
        return WRP_OK;
    }
    found->launch_sees_handles = false;
    wrp_op_each_ref(op, note_launch_ref, found);
    if (found->launch_sees_handles) *reached = found->all;
    size_t count = list_handles(found->program, op->fields, NULL);
    if (*reached || !count) return WRP_OK;
    wrp_mesh_list *list = take_list(found->arena, count);
    if (!list) return WRP_FAIL_NO_MEMORY(err, "the side table");
    list_handles(found->program, op->fields, list);
    *reached = list;
    return WRP_OK;
}

wrp_status wrp_mesh_reach_find(const wrp_program *program, wrp_arena *arena, wrp_mesh_reach *reach, wrp_error *err) {
    *reach = (wrp_mesh_reach){0};
    if (!program->objects.count) return WRP_OK;
    wrp_mesh_list *all = take_list(arena, program->objects.count);
    survey found = {.program = program, .arena = arena, .all = all};
    found.written = wrp_arena_take(arena, program->regions.count, sizeof(bool));
    found.holds_handles = wrp_arena_take(arena, program->regions.count, sizeof(bool));
    reach->of_op = wrp_arena_take(arena, program->ops.count, sizeof(wrp_mesh_list *));
    reach->graph_may_write = wrp_arena_take(arena, program->objects.count, sizeof(bool));
    if (!all || !found.written || !found.holds_handles || !reach->of_op || !reach->graph_may_write)
        return WRP_FAIL_NO_MEMORY(err, "the side table");

    for (uint32_t i = 0; i < program->objects.count; i++)
        if (has_indices(program, i)) all->items[all->count++] = i;
    bool has_pointers = false; /* through which a kernel may write anywhere */
    WRP_EACH (slot, program->slots)
        found.holds_handles[slot->first.region] = true, has_pointers |= slot->holds_pointers;
    for (size_t i = 0; i < program->ops.count; i++)
        WRP_TRY(survey_op(&found, &program->ops.items[i], &reach->of_op[i], err));
    WRP_EACH (mesh, *all)
        reach->graph_may_write[*mesh] =
            has_pointers || found.written[program->objects.items[*mesh].arrays[WRP_INDICES].region];
    return WRP_OK;
}
