/* Builds the side table: each launch's entry point, bounds block and argument blocks. */
#include "engine/cpu/exec.h"
#include "engine/cpu/lanes.h"
#include "engine/cpu/library.h"
#include "engine/cpu/mesh_watch.h"

#include <dlfcn.h>

enum {
    ARENA_ALIGNMENT = 16,
    LEAST_SHARED_SPAN = 128 << 10 /* no operation shares out less than this, so a small graph starts no thread */
};

/* Launches in a row often have the same bounds, and then share them. */
static const void *pack_bounds(wrp_exec *exec, const wrp_launch_op *launch) {
    uint8_t packed[WRP_MAX_RANK * sizeof(int32_t) + 2 * sizeof(uint64_t)] = {0};
    size_t size = wrp_bounds_size(launch);
    wrp_bounds_pack(launch, packed);
    if (size != exec->last_bounds.size || memcmp(packed, exec->last_bounds.data, size) != 0) {
        void *bounds = wrp_arena_take(&exec->blocks, size, 1);
        if (!bounds) return NULL;
        exec->last_bounds = (wrp_bytes){memcpy(bounds, packed, size), size};
    }
    return exec->last_bounds.data;
}

static void point(const wrp_exec *exec, size_t region, const wrp_cpu_pointer *pointer) {
    uint8_t *address = wrp_cpu_at(exec, (wrp_ref){(int32_t)region, pointer->offset});
    memcpy(pointer->slot, &address, sizeof address);
}

void wrp_cpu_follow_region(wrp_exec *exec, size_t region) {
    for (const wrp_cpu_pointer *pointer = exec->pointers_into[region]; pointer; pointer = pointer->next)
        point(exec, region, pointer);
}

void wrp_cpu_follow_value(wrp_exec *exec, size_t value) {
    const wrp_named_value *named = &exec->plan->program.values.items[value];
    for (const wrp_cpu_pointer *use = exec->uses_of[value]; use; use = use->next)
        memcpy(use->slot, named->bytes, named->size);
}

static bool apply_values(wrp_exec *exec, uint8_t *value, const wrp_argument *argument) {
    wrp_argument_put_values(&exec->plan->program, argument, value);
    for (uint32_t i = 0; i < argument->value_count; i++) {
        wrp_cpu_pointer *use = wrp_arena_take(&exec->arena, 1, sizeof *use),
                        **uses = &exec->uses_of[argument->values[i].value];
        if (!use) return false;
        *use = (wrp_cpu_pointer){*uses, value + argument->values[i].at, 0};
        *uses = use;
    }
    return true;
}

static bool apply_patch(wrp_exec *exec, uint8_t *value, const wrp_patch *patch) {
    uint64_t handle = patch->kind == WRP_PATCH_HANDLE ? wrp_object_handle(exec->plan->objects.items[patch->object]) : 0;
    memcpy(value + patch->at, &handle, sizeof handle);
    if (patch->kind != WRP_PATCH_ADDRESS) return true;
    wrp_cpu_pointer *pointer = wrp_arena_take(&exec->arena, 1, sizeof *pointer);
    if (!pointer) return false;
    size_t region = (size_t)patch->target.region;
    *pointer = (wrp_cpu_pointer){exec->pointers_into[region], value + patch->at, patch->target.offset};
    exec->pointers_into[region] = pointer;
    point(exec, region, pointer);
    return true;
}

/* Lays `values` out as a C struct of the launch's parameters. Adjoints take their arguments' places too: that of an
 * indexed array is shorter than its argument, and the kernel still steps over the longer size. */
static void *pack_block(wrp_exec *exec, const wrp_launch_op *launch, const wrp_argument *values) {
    uint64_t size = 0, alignment = ARENA_ALIGNMENT;
    for (uint32_t i = 0; i < launch->param_count; i++) {
        size = wrp_align_up(size, launch->arguments[i].alignment) + launch->arguments[i].size;
        alignment = WRP_MAX(alignment, launch->arguments[i].alignment);
    }
    uint8_t *room = wrp_arena_take(&exec->blocks, wrp_align_up(size, alignment) + alignment - ARENA_ALIGNMENT, 1);
    if (!room) return NULL;
    uint8_t *block = room + (-(uintptr_t)room & (alignment - 1));
    uint64_t at = 0;
    for (uint32_t i = 0; i < launch->param_count; at += launch->arguments[i++].size) {
        at = wrp_align_up(at, launch->arguments[i].alignment);
        memcpy(block + at, values[i].value, values[i].size);
        if (values[i].value_count && !apply_values(exec, block + at, &values[i])) return NULL;
        for (uint32_t k = 0; k < values[i].patch_count; k++)
            if (!apply_patch(exec, block + at, &values[i].patches[k])) return NULL;
    }
    return block;
}

static wrp_status find_entry(wrp_exec *exec, const wrp_launch_op *launch, void **entry, wrp_error *err) {
    const wrp_kernel_entry *kernel = &exec->plan->program.kernels.items[launch->kernel];
    const wrp_module *module = exec->plan->modules.items[kernel->module];
    const char *symbol = launch->forward ? kernel->forward_symbol : kernel->backward_symbol;
    void *own = exec->own_libraries[kernel->module];
    *entry = wrp_cpu_find_entry(own ? own : ((const wrp_cpu_module *)module->loaded)->library, symbol);
    if (*entry) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "module '%.300s' does not export the symbol '%.300s'; recapture", module->name,
                    symbol);
}

static wrp_status prepare_call(wrp_exec *exec, size_t index, wrp_error *err) {
    const wrp_launch_op *launch = exec->plan->program.ops.items[index].fields;
    wrp_cpu_call *call = &exec->calls[index];
    const void **adjoints = &exec->extras[index].adjoints;
    void **entry = &exec->entries[launch->kernel][launch->forward];
    if (!*entry) WRP_TRY(find_entry(exec, launch, entry, err));
    memcpy(&call->forward, entry, sizeof *entry);
    call->bounds = pack_bounds(exec, launch);
    call->args = pack_block(exec, launch, launch->arguments);
    if (!launch->forward) *adjoints = pack_block(exec, launch, launch->arguments + launch->param_count);
    if (call->bounds && call->args && (launch->forward || *adjoints)) return WRP_OK;
    return WRP_FAIL_NO_MEMORY(err, "a launch's arguments");
}

static wrp_status provide_scratch_and_threads(wrp_exec *exec, wrp_error *err) {
    uint64_t size = 0, largest_span = 0;
    WRP_EACH (op, exec->plan->program.ops) {
        wrp_footprint footprint;
        if (op->opcode == WRP_OP_LAUNCH) continue;
        WRP_TRY(wrp_op_check(&exec->plan->program, op, &footprint, err));
        size = WRP_MAX(size, footprint.scratch_size);
        for (size_t i = 0; i < footprint.span_count; i++) largest_span = WRP_MAX(largest_span, footprint.spans[i].size);
    }
    if (largest_span >= LEAST_SHARED_SPAN) wrp_crew_start(exec->crew);
    exec->scratch = wrp_arena_take(&exec->arena, size, 1);
    return exec->scratch ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "scratch");
}

static void count_plain_launches(wrp_exec *exec) {
    for (size_t i = exec->plan->program.ops.count, in_a_row = 0; i--;) {
        in_a_row = exec->calls[i].forward && !exec->extras[i].adjoints && !exec->extras[i].meshes ? in_a_row + 1 : 0;
        exec->calls[i].plain_count = in_a_row;
    }
}

static wrp_status fill_table(wrp_exec *exec, wrp_error *err) {
    const wrp_plan *plan = exec->plan;
    exec->calls = wrp_arena_take(&exec->arena, plan->program.ops.count, sizeof *exec->calls);
    exec->extras = wrp_arena_take(&exec->arena, plan->program.ops.count, sizeof *exec->extras);
    exec->pointers_into = wrp_arena_take(&exec->arena, plan->placements.count, sizeof(wrp_cpu_pointer *));
    exec->uses_of = wrp_arena_take(&exec->arena, plan->program.values.count, sizeof(wrp_cpu_pointer *));
    exec->own_libraries = wrp_arena_take(&exec->arena, plan->modules.count, sizeof *exec->own_libraries);
    exec->entries = wrp_arena_take(&exec->arena, plan->program.kernels.count, sizeof *exec->entries);
    if (!exec->calls || !exec->extras || !exec->pointers_into || !exec->uses_of || !exec->own_libraries ||
        !exec->entries)
        return WRP_FAIL_NO_MEMORY(err, "the side table");
    for (size_t i = 0; !exec->eager && !plan->loaded && i < plan->modules.count; i++)
        if (plan->modules.items[i]->elf.has_state)
            WRP_TRY_AT(wrp_cpu_open_copy(plan->modules.items[i], &exec->own_libraries[i], err), err, "module '%s'",
                       plan->modules.items[i]->name);
    for (size_t i = 0; i < plan->program.ops.count; i++) {
        const wrp_op *op = &plan->program.ops.items[i];
        if (op->opcode != WRP_OP_LAUNCH || !((const wrp_launch_op *)op->fields)->thread_count) continue;
        wrp_status status = prepare_call(exec, i, err);
        if (status != WRP_OK && plan->loaded) wrp_op_locate_error(&plan->program, op, err);
        WRP_TRY(status);
    }
    WRP_TRY(provide_scratch_and_threads(exec, err));
    WRP_TRY(wrp_schedule_init(&exec->schedule, &plan->program, &exec->arena, err));
    WRP_TRY(wrp_cpu_reserve_lanes(exec, err));
    WRP_TRY(wrp_cpu_watch_meshes(exec, err));
    count_plain_launches(exec);
    return WRP_OK;
}

wrp_status wrp_cpu_prepare(const wrp_plan *plan, bool eager, wrp_exec **out, wrp_error *err) {
    *out = NULL;
    wrp_exec *exec = wrp_block_create_zero(wrp_plan_allocator(plan), sizeof *exec);
    if (!exec) return WRP_FAIL_NO_MEMORY(err, "the side table");
    exec->plan = plan;
    exec->eager = eager;
    exec->vectors = wrp_vector_loops_of(plan->device->vector_bits);
    exec->crew = &plan->device->crew;
    exec->arena.allocator = exec->blocks.allocator = *wrp_plan_allocator(plan);
    wrp_status status = fill_table(exec, err);
    if (status == WRP_OK)
        *out = exec;
    else
        wrp_cpu_destroy(exec);
    return status;
}

void wrp_cpu_destroy(wrp_exec *exec) {
    for (size_t i = 0; exec->own_libraries && i < exec->plan->modules.count; i++)
        if (exec->own_libraries[i]) dlclose(exec->own_libraries[i]);
    wrp_cpu_release_lanes(exec);
    wrp_arena_deinit(&exec->arena);
    wrp_arena_deinit(&exec->blocks);
    wrp_block_destroy(wrp_plan_allocator(exec->plan), exec, sizeof *exec);
}
