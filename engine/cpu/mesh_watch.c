#include "engine/cpu/mesh_watch.h"

#include "engine/graph/object.h"

wrp_status wrp_cpu_watch_meshes(wrp_exec *exec, wrp_error *err) {
    const wrp_program *program = &exec->plan->program;
    if (!program->objects.count) return WRP_OK;
    WRP_TRY(wrp_mesh_reach_find(program, &exec->arena, &exec->reach, err));
    exec->checked_in_launch = wrp_arena_take(&exec->arena, program->objects.count, sizeof *exec->checked_in_launch);
    if (!exec->checked_in_launch) return WRP_FAIL_NO_MEMORY(err, "the side table");
    for (size_t i = 0; i < program->ops.count; i++) exec->extras[i].meshes = exec->reach.of_op[i];
    return WRP_OK;
}

static wrp_status check_mesh(wrp_exec *exec, size_t index) {
    const wrp_object_entry *mesh = &exec->plan->program.objects.items[index];
    wrp_ref indices = mesh->arrays[WRP_INDICES];
    bool host_has_not_written =
        exec->plan->placements.items[indices.region].sealed || exec->checked_in_launch[index] == exec->launch_number;
    if (host_has_not_written && !exec->reach.graph_may_write[index]) return WRP_OK;
    exec->checked_in_launch[index] = exec->launch_number;
    return wrp_mesh_check_indices(&mesh->shape, wrp_cpu_at(exec, indices), 0, 3 * (uint64_t)mesh->shape.item_count,
                                  WRP_RUN_FAILED, exec->err);
}

wrp_status wrp_cpu_check_meshes(wrp_exec *exec, const wrp_mesh_list *meshes) {
    WRP_EACH (mesh, *meshes) WRP_TRY(check_mesh(exec, *mesh));
    return WRP_OK;
}
