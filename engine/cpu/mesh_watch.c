#include "engine/cpu/mesh_watch.h"

#include "engine/graph/object.h"

struct wrp_cpu_mesh_watch {
    bool graph_may_write;
    uint64_t checked_in_launch;
};

/* Objects of other types may be among them. */
typedef struct wrp_cpu_mesh_list {
    bool all;
    uint32_t count, objects[];
} mesh_list;

typedef struct survey {
    bool *written, *holds_handles; /* for each region */
    bool launch_sees_handles;
} survey;

static void note_launch_ref(void *user, wrp_ref *ref) {
    survey *found = user;
    found->written[ref->region] = true;
    found->launch_sees_handles |= found->holds_handles[ref->region];
}

static uint32_t list_handles(const wrp_launch_op *launch, uint32_t *objects) {
    uint32_t count = 0;
    for (const wrp_argument *argument = launch->arguments;
         argument < launch->arguments + wrp_launch_argument_count(launch); argument++)
        for (const wrp_patch *patch = argument->patches; patch < argument->patches + argument->patch_count; patch++)
            if (patch->kind == WRP_PATCH_HANDLE && (count++, objects)) objects[count - 1] = patch->object;
    return count;
}

static wrp_status survey_op(wrp_exec *exec, size_t index, survey *found, wrp_error *err) {
    const wrp_op *op = &exec->plan->program.ops.items[index];
    if (op->opcode != WRP_OP_LAUNCH) {
        wrp_footprint footprint;
        WRP_TRY(wrp_op_check(&exec->plan->program, op, &footprint, err));
        for (const wrp_span *span = footprint.spans; span < footprint.spans + footprint.span_count; span++)
            if (span->access & WRP_WRITES) found->written[span->start.region] = true;
        return WRP_OK;
    }
    found->launch_sees_handles = false;
    wrp_op_each_ref(op, note_launch_ref, found);
    uint32_t count = list_handles(op->fields, NULL);
    if (!count && !found->launch_sees_handles) return WRP_OK;
    mesh_list *list = wrp_arena_take(&exec->arena, 1, sizeof *list + count * sizeof *list->objects);
    if (!list) return WRP_FAIL_NO_MEMORY(err, "the side table");
    list->all = found->launch_sees_handles;
    list->count = list_handles(op->fields, list->objects);
    exec->calls[index].meshes = list;
    return WRP_OK;
}

wrp_status wrp_cpu_watch_meshes(wrp_exec *exec, wrp_error *err) {
    const wrp_program *program = &exec->plan->program;
    if (!program->objects.count) return WRP_OK;
    survey found = {.written = wrp_arena_take(&exec->arena, program->regions.count, sizeof(bool))};
    found.holds_handles = wrp_arena_take(&exec->arena, program->regions.count, sizeof(bool));
    exec->watches = wrp_arena_take(&exec->arena, program->objects.count, sizeof *exec->watches);
    if (!found.written || !found.holds_handles || !exec->watches) return WRP_FAIL_NO_MEMORY(err, "the side table");
    WRP_EACH (slot, program->slots) found.holds_handles[slot->first.region] = true;
    for (size_t i = 0; i < program->ops.count; i++) WRP_TRY(survey_op(exec, i, &found, err));
    for (size_t i = 0; i < program->objects.count; i++) {
        wrp_ref indices = program->objects.items[i].arrays[WRP_INDICES];
        exec->watches[i].graph_may_write = wrp_ref_present(indices) && found.written[indices.region];
    }
    return WRP_OK;
}

static wrp_status check_mesh(wrp_exec *exec, size_t index) {
    const wrp_object_entry *mesh = &exec->plan->program.objects.items[index];
    struct wrp_cpu_mesh_watch *watch = &exec->watches[index];
    wrp_ref indices = mesh->arrays[WRP_INDICES];
    if (mesh->shape.type != WRP_OBJECT_MESH || !mesh->shape.item_count) return WRP_OK;
    bool host_has_not_written =
        exec->plan->placements.items[indices.region].sealed || watch->checked_in_launch == exec->launch_number;
    if (host_has_not_written && !watch->graph_may_write) return WRP_OK;
    watch->checked_in_launch = exec->launch_number;
    return wrp_mesh_check_indices(&mesh->shape, wrp_cpu_at(exec, indices), 0, 3 * (uint64_t)mesh->shape.item_count,
                                  WRP_RUN_FAILED, exec->err);
}

wrp_status wrp_cpu_check_meshes(wrp_exec *exec, const struct wrp_cpu_mesh_list *meshes) {
    size_t count = meshes->all ? exec->plan->program.objects.count : meshes->count;
    for (size_t i = 0; i < count; i++) WRP_TRY(check_mesh(exec, meshes->all ? i : meshes->objects[i]));
    return WRP_OK;
}
