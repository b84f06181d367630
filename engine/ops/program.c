#include "engine/ops/program.h"

#include "engine/base/checked.h"

#include <stdlib.h>

void wrp_program_init(wrp_program *program, const wrp_allocator *allocator, const wrp_limits *limits) {
    *program = (wrp_program){.arena.allocator = *allocator, .fields.allocator = *allocator, .limits = *limits};
}

void wrp_program_drop_ops(wrp_program *program) {
    WRP_LIST_DESTROY(&program->arena.allocator, program->ops);
    memset(&program->ops, 0, sizeof program->ops);
    wrp_arena_deinit(&program->fields);
}

void wrp_program_deinit(wrp_program *program) {
    const wrp_allocator *allocator = &program->arena.allocator;
    WRP_LIST_DESTROY(allocator, program->regions);
    WRP_LIST_DESTROY(allocator, program->modules);
    WRP_LIST_DESTROY(allocator, program->kernels);
    WRP_LIST_DESTROY(allocator, program->bindings);
    WRP_LIST_DESTROY(allocator, program->objects);
    WRP_LIST_DESTROY(allocator, program->slots);
    WRP_LIST_DESTROY(allocator, program->handles);
    WRP_LIST_DESTROY(allocator, program->pointers);
    WRP_LIST_DESTROY(allocator, program->values);
    wrp_program_drop_ops(program);
    wrp_map_deinit(&program->region_by_id, allocator);
    wrp_map_deinit(&program->module_by_id, allocator);
    wrp_map_deinit(&program->kernel_by_key, allocator);
    wrp_arena_deinit(&program->arena);
    *program = (wrp_program){0};
}

const char *wrp_target_name(wrp_target target) {
    return target == WRP_TARGET_CPU ? "cpu" : "cuda";
}

uint32_t wrp_program_find_region(const wrp_program *program, uint64_t id) {
    /* The map has only the regions whose id is not their place, counted from 1. */
    if (id - 1 < program->regions.count && program->regions.items[id - 1].id == id) return (uint32_t)(id - 1);
    return wrp_map_find(&program->region_by_id, id, (wrp_bytes){0});
}

uint32_t wrp_program_find_module(const wrp_program *program, wrp_bytes id) {
    return wrp_map_find(&program->module_by_id, 0, id);
}

uint32_t wrp_program_find_kernel(const wrp_program *program, uint32_t module, wrp_bytes key) {
    return wrp_map_find(&program->kernel_by_key, module, key);
}

wrp_status wrp_program_add_region(wrp_program *program, wrp_region region, wrp_error *err) {
    const wrp_allocator *allocator = &program->arena.allocator;
    if (wrp_program_find_region(program, region.id) != WRP_MAP_ABSENT)
        return WRP_FAIL(err, WRP_MALFORMED, "region %" PRIu32 " is listed twice", region.id);
    uint32_t index = (uint32_t)program->regions.count;
    if (!WRP_LIST_RESERVE(allocator, program->regions, 1) ||
        (region.id != index + 1 && !wrp_map_add(&program->region_by_id, allocator, region.id, (wrp_bytes){0}, index)))
        return WRP_FAIL_NO_MEMORY(err, "the region table");
    program->regions.items[program->regions.count++] = region;
    return WRP_OK;
}

wrp_status wrp_program_add_module(wrp_program *program, wrp_module_entry module, wrp_error *err) {
    const wrp_allocator *allocator = &program->arena.allocator;
    wrp_bytes id = wrp_text_bytes(module.id);
    if (wrp_program_find_module(program, id) != WRP_MAP_ABSENT)
        return WRP_FAIL(err, WRP_MALFORMED, "module id '%.200s' is listed twice", module.id);
    if (!WRP_LIST_RESERVE(allocator, program->modules, 1) ||
        !wrp_map_add(&program->module_by_id, allocator, 0, id, (uint32_t)program->modules.count))
        return WRP_FAIL_NO_MEMORY(err, "the module table");
    program->modules.items[program->modules.count++] = module;
    return WRP_OK;
}

wrp_status wrp_program_add_kernel(wrp_program *program, wrp_kernel_entry kernel, wrp_error *err) {
    const wrp_allocator *allocator = &program->arena.allocator;
    wrp_bytes key = wrp_text_bytes(kernel.key);
    if (wrp_program_find_kernel(program, kernel.module, key) != WRP_MAP_ABSENT)
        return WRP_FAIL(err, WRP_MALFORMED, "kernel '%.200s' is listed twice for one module", kernel.key);
    if (!WRP_LIST_RESERVE(allocator, program->kernels, 1) ||
        !wrp_map_add(&program->kernel_by_key, allocator, kernel.module, key, (uint32_t)program->kernels.count))
        return WRP_FAIL_NO_MEMORY(err, "the kernel table");
    program->kernels.items[program->kernels.count++] = kernel;
    return WRP_OK;
}

wrp_status wrp_program_add_binding(wrp_program *program, wrp_binding binding, wrp_error *err) {
    binding.order = program->bindings.count;
    if (!WRP_LIST_PUSH(&program->arena.allocator, program->bindings, binding))
        return WRP_FAIL_NO_MEMORY(err, "the binding table");
    return WRP_OK;
}

wrp_status wrp_program_add_value(wrp_program *program, wrp_named_value value, wrp_error *err) {
    wrp_binding binding = {.name = value.name,
                           .start = WRP_NO_REF,
                           .size = value.size,
                           .array = {value.type, 1, 1, {value.size / wrp_type_size(value.type)}},
                           .kind = WRP_BINDS_VALUE,
                           .value = (uint32_t)program->values.count};
    if (!WRP_LIST_PUSH(&program->arena.allocator, program->values, value))
        return WRP_FAIL_NO_MEMORY(err, "a named value");
    return wrp_program_add_binding(program, binding, err);
}

wrp_status wrp_program_check_room(const wrp_program *program, uint64_t op_count, wrp_error *err) {
    if (wrp_fits(program->ops.count, op_count, program->limits.operations)) return WRP_OK;
    return WRP_FAIL(err, WRP_OVER_LIMIT, "too many operations; the limit operations is %" PRIu64,
                    program->limits.operations);
}

wrp_status wrp_program_add_op(wrp_program *program, wrp_op op, wrp_error *err) {
    WRP_TRY(wrp_program_check_room(program, 1, err));
    if (!WRP_LIST_PUSH(&program->arena.allocator, program->ops, op))
        return WRP_FAIL_NO_MEMORY(err, "the operation stream");
    return WRP_OK;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const wrp_binding *)left)->name, ((const wrp_binding *)right)->name);
}

static int by_name_and_order(const void *left, const void *right) {
    int names = by_name(left, right);
    return names ? names : WRP_COMPARE(((const wrp_binding *)left)->order, ((const wrp_binding *)right)->order);
}

static bool name_the_same(const wrp_binding *a, const wrp_binding *b) {
    if (a->kind != b->kind || a->start.region != b->start.region) return false;
    return a->kind != WRP_BINDS_VIEW || (a->start.offset == b->start.offset && a->size == b->size &&
                                         !memcmp(a->strides, b->strides, sizeof a->strides) &&
                                         !memcmp(a->array.shape, b->array.shape, sizeof a->array.shape));
}

const char *wrp_program_sort_bindings(wrp_program *program) {
    const char *ambiguous = NULL;
    size_t kept = 0;
    WRP_LIST_SORT(program->bindings, by_name_and_order);
    WRP_EACH (binding, program->bindings) {
        if (kept && by_name(&program->bindings.items[kept - 1], binding) == 0) {
            kept--;
            if (!name_the_same(&program->bindings.items[kept], binding)) ambiguous = binding->name;
        }
        program->bindings.items[kept++] = *binding;
    }
    program->bindings.count = kept;
    return ambiguous;
}

const wrp_binding *wrp_program_find_binding(const wrp_program *program, const char *name) {
    if (!program->bindings.count) return NULL;
    wrp_binding key = {.name = name};
    return bsearch(&key, program->bindings.items, program->bindings.count, sizeof key, by_name);
}
