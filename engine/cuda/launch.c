/* A launch of the program's own kernel: the checks before it, and its arguments. */
#include "engine/cuda/emit.h"
#include "engine/cuda/kernel_call.h"
#include "engine/graph/object.h"

void wrp_emit_mesh_check(wrp_emitter *e, size_t object) {
    const wrp_object_entry *mesh = &e->plan->program.objects.items[object];
    wrp_mesh_job job = {wrp_emit_site(e), wrp_emit_place(e, mesh->arrays[WRP_INDICES], sizeof(int32_t)),
                        3 * (uint64_t)mesh->shape.item_count, mesh->shape.vertex_count};
    wrp_emit_check_mesh(e, job.index_count, &job);
}

static void check_meshes(wrp_emitter *e, const wrp_mesh_list *meshes) {
    bool checked_any = false;
    WRP_EACH (index, *meshes) {
        if (e->mesh_is_checked[*index] && !e->reach.graph_may_write[*index]) continue;
        wrp_emit_mesh_check(e, *index);
        /* A body may be skipped, and another stream may come first. */
        if (!e->level->depth && !e->links) e->mesh_is_checked[*index] = true;
        checked_any = true;
    }
    if (checked_any) wrp_emit_checkpoint(e);
}

static bool has_moving_part(const wrp_emitter *e, const wrp_launch_op *launch) {
    for (uint32_t i = 0; e->rebinding && i < wrp_launch_argument_count(launch); i++) {
        const wrp_argument *argument = &launch->arguments[i];
        if (argument->value_count) return true;
        for (uint32_t k = 0; k < argument->patch_count; k++)
            if (argument->patches[k].kind == WRP_PATCH_ADDRESS && wrp_emit_can_move(e, argument->patches[k].target))
                return true;
    }
    return false;
}

typedef struct packing {
    wrp_emitter *e;
    wrp_arena *arena;
    wrp_moving_node *moving; /* NULL if nothing can move */
} packing;

static bool note_moving(const packing *work, size_t index, uint8_t *at, uint64_t offset) {
    wrp_moving_pointer *pointer = wrp_arena_take(work->arena, 1, sizeof *pointer);
    wrp_moving_region *region = &work->e->rebinding->regions[index];
    if (!pointer) return false;
    *pointer = (wrp_moving_pointer){region->pointers, work->moving, at, offset};
    region->pointers = pointer;
    return true;
}

static bool apply_values(const packing *work, uint8_t *value, const wrp_argument *argument) {
    wrp_argument_put_values(&work->e->plan->program, argument, value);
    for (uint32_t i = 0; work->moving && i < argument->value_count; i++) {
        wrp_value_use use = argument->values[i];
        if (!note_moving(work, wrp_rebinding_index_of_value(work->e->rebinding, use.value), value + use.at, 0))
            return false;
    }
    return true;
}

static bool apply_patch(const packing *work, uint8_t *value, const wrp_patch *patch) {
    const wrp_plan *plan = work->e->plan;
    uint64_t word = patch->kind == WRP_PATCH_HANDLE    ? wrp_object_handle(plan->objects.items[patch->object])
                    : patch->kind == WRP_PATCH_ADDRESS ? (uintptr_t)wrp_plan_address(plan, patch->target)
                                                       : 0;
    memcpy(value + patch->at, &word, sizeof word);
    if (patch->kind != WRP_PATCH_ADDRESS || !wrp_emit_can_move(work->e, patch->target)) return true;
    return note_moving(work, (size_t)patch->target.region, value + patch->at, patch->target.offset);
}

/* The bounds, and then each argument, in a block of the size that the kernel takes. NULL when memory runs out. */
static void **pack(const packing *work, const wrp_gpu_kernel *kernel, const wrp_launch_op *launch) {
    void **values = wrp_arena_take(work->arena, kernel->param_sizes.count, sizeof *values);
    for (size_t i = 0; values && i < kernel->param_sizes.count; i++)
        if (!(values[i] = wrp_arena_take(work->arena, kernel->param_sizes.items[i], 1))) return NULL;
    if (!values) return NULL;
    wrp_bounds_pack(launch, values[0]);
    for (uint32_t i = 0; i < wrp_launch_argument_count(launch); i++) {
        const wrp_argument *argument = &launch->arguments[i];
        memcpy(values[i + 1], argument->value, argument->size);
        if (!apply_values(work, values[i + 1], argument)) return NULL;
        for (uint32_t k = 0; k < argument->patch_count; k++)
            if (!apply_patch(work, values[i + 1], &argument->patches[k])) return NULL;
    }
    return values;
}

static void call_kernel(wrp_emitter *e, wrp_kernel_call call, const wrp_launch_op *launch) {
    wrp_arena brief = {.allocator = e->arena.allocator};
    bool moves = has_moving_part(e, launch);
    packing work = {e, moves ? &e->rebinding->nodes : &brief, NULL};
    if (moves) work.moving = wrp_arena_take(work.arena, 1, sizeof *work.moving);
    if (!moves || work.moving) call.params.kernelParams = pack(&work, call.kernel, launch);
    if (call.params.kernelParams) {
        CUgraphNode node = wrp_emit_kernel(e, &call.params);
        if (work.moving) *work.moving = (wrp_moving_node){node, call.params};
    } else {
        wrp_emit_try(e, WRP_FAIL_NO_MEMORY(e->err, "a launch's arguments"));
    }
    wrp_arena_deinit(&brief);
}

void wrp_emit_launch(wrp_emitter *e, const wrp_launch_op *launch) {
    const wrp_program *program = &e->plan->program;
    wrp_library *library = e->libraries[program->kernels.items[launch->kernel].module];
    wrp_kernel_call call;
    wrp_status status = wrp_kernel_call_plan(e->gpu, library, program, launch, &call, e->err);
    /* A call's arguments have been through this before, so these come from a file. */
    if (status == WRP_INVALID_ARGUMENT && (status = WRP_MALFORMED) && e->err) e->err->status = status;
    if (!wrp_emit_try(e, status) || !call.params.gridDimX) return;
    if (e->reach.of_op && e->reach.of_op[e->op]) check_meshes(e, e->reach.of_op[e->op]);
    if (e->pass != WRP_MEASURING && e->status == WRP_OK) call_kernel(e, call, launch);
}
