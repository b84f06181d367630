#include "engine/graph/plan.h"

#include "engine/graph/module.h"
#include "engine/graph/view.h"

void wrp_plan_init(wrp_plan *plan, wrp_stream *stream) {
    wrp_device *device = stream->device;
    *plan = (wrp_plan){.device = wrp_device_retain(device), .stream = stream};
    wrp_program_init(&plan->program, wrp_device_allocator(device), &device->limits);
    plan->program.target = device->backend->target;
    plan->program.arch = device->arch;
}

void wrp_plan_deinit(wrp_plan *plan) {
    if (!plan->device) return;
    const wrp_allocator *allocator = wrp_plan_allocator(plan);
    WRP_EACH (placement, plan->placements) wrp_buffer_release(placement->rebound);
    WRP_EACH (buffer, plan->buffers) wrp_buffer_release(*buffer);
    WRP_EACH (module, plan->modules) wrp_module_release(*module);
    WRP_EACH (object, plan->objects) wrp_object_release(*object);
    WRP_LIST_DESTROY(allocator, plan->objects);
    wrp_map_deinit(&plan->object_by_handle, allocator);
    wrp_map_deinit(&plan->value_by_name, allocator);
    WRP_LIST_DESTROY(allocator, plan->placements);
    WRP_LIST_DESTROY(allocator, plan->buffers);
    WRP_LIST_DESTROY(allocator, plan->modules);
    wrp_map_deinit(&plan->region_of_buffer, allocator);
    wrp_program_deinit(&plan->program);
    wrp_device_release(plan->device);
    *plan = (wrp_plan){0};
}

wrp_status wrp_plan_place(wrp_plan *plan, wrp_buffer *buffer, wrp_error *err) {
    const wrp_allocator *allocator = wrp_plan_allocator(plan);
    if (!WRP_LIST_RESERVE(allocator, plan->buffers, 1) ||
        !WRP_LIST_PUSH(allocator, plan->placements,
                       (wrp_placement){.address = buffer->memory,
                                       .alignment = 1,
                                       .first_buffer = (uint32_t)plan->buffers.count,
                                       .buffer_count = 1}))
        return WRP_FAIL_NO_MEMORY(err, "the region table");
    plan->buffers.items[plan->buffers.count++] = wrp_buffer_retain(buffer);
    return WRP_OK;
}

wrp_status wrp_plan_refer(wrp_plan *plan, wrp_buffer *buffer, uint64_t offset, size_t alignment, wrp_ref *ref,
                          wrp_error *err) {
    *ref = WRP_NO_REF;
    if (!buffer || !buffer->size) return WRP_OK;
    uint32_t index = wrp_map_find(&plan->region_of_buffer, (uintptr_t)buffer, (wrp_bytes){0});
    if (index == WRP_MAP_ABSENT) {
        index = (uint32_t)plan->placements.count;
        wrp_region region = {.id = index + 1, .element_size = 1, .size = buffer->size, .on_host = buffer->on_host};
        WRP_TRY(wrp_program_add_region(&plan->program, region, err));
        WRP_TRY(wrp_plan_place(plan, buffer, err));
        if (!wrp_map_add(&plan->region_of_buffer, wrp_plan_allocator(plan), (uintptr_t)buffer, (wrp_bytes){0}, index))
            return WRP_FAIL_NO_MEMORY(err, "the region table");
    }
    wrp_placement *placement = &plan->placements.items[index];
    placement->alignment = WRP_MAX(placement->alignment, alignment);
    *ref = (wrp_ref){(int32_t)index, offset};
    return WRP_OK;
}

wrp_status wrp_plan_refer_span(wrp_plan *plan, const wrp_view *view, const char *name, bool typed, wrp_ref *ref,
                               uint64_t *size, wrp_error *err) {
    WRP_TRY_AT(wrp_view_check_contiguous(view, plan->device, size, err), err, "%s", name);
    if (typed) WRP_TRY_AT(wrp_view_check_aligned(view, err), err, "%s", name);
    return wrp_plan_refer(plan, *size ? view->buffer : NULL, view->offset, typed ? wrp_type_size(view->type) : 1, ref,
                          err);
}

wrp_status wrp_plan_use_module(wrp_plan *plan, wrp_module *module, uint32_t *index, wrp_error *err) {
    *index = wrp_program_find_module(&plan->program, wrp_text_bytes(module->id.digits));
    if (*index != WRP_MAP_ABSENT) return WRP_OK;
    *index = (uint32_t)plan->modules.count;
    if (!WRP_LIST_PUSH(wrp_plan_allocator(plan), plan->modules, module)) return WRP_FAIL_NO_MEMORY(err, "a module");
    wrp_module_retain(module);
    return wrp_program_add_module(&plan->program, wrp_module_entry_of(module), err);
}

wrp_status wrp_plan_add(wrp_plan *plan, wrp_opcode opcode, const void *fields, wrp_error *err) {
    const wrp_op_desc *desc = wrp_op_desc_of(opcode);
    wrp_arena *arena = &plan->program.fields;
    wrp_op op = {.opcode = opcode, .fields = wrp_arena_copy(arena, fields, desc->struct_size)};
    if (!op.fields) return WRP_FAIL_NO_MEMORY(err, "an operation");
    wrp_footprint footprint;
    wrp_error refusal;
    if (wrp_op_check(&plan->program, &op, &footprint, &refusal) != WRP_OK)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s", refusal.message);
    for (const wrp_field *field = desc->fields; field->name; field++) {
        if (field->wire != WRP_WIRE_TAIL) continue;
        wrp_bytes *tail = WRP_MEMBER(wrp_bytes, op.fields, field);
        tail->data = wrp_arena_copy(arena, tail->data, tail->size);
        if (!tail->data) return WRP_FAIL_NO_MEMORY(err, "an operation");
    }
    return wrp_program_add_op(&plan->program, op, err);
}

/* How many of the span's first bytes are padding. */
static size_t padding_in(const wrp_plan *plan, wrp_ref start, size_t size) {
    uint64_t lead = plan->placements.items[start.region].lead;
    return start.offset < lead ? WRP_MIN(lead - start.offset, size) : 0;
}

wrp_status wrp_plan_read(const wrp_plan *plan, wrp_ref start, void *data, size_t size, wrp_error *err) {
    if (!size) return WRP_OK;
    size_t padding = padding_in(plan, start, size);
    memset(data, 0, padding);
    return plan->device->backend->download(plan->stream, (uint8_t *)data + padding,
                                           wrp_plan_address(plan, start) + padding, size - padding, err);
}

wrp_status wrp_plan_write(const wrp_plan *plan, wrp_ref start, const void *data, size_t size, wrp_error *err) {
    if (!size) return WRP_OK;
    size_t padding = padding_in(plan, start, size);
    return plan->device->backend->upload(plan->stream, wrp_plan_address(plan, start) + padding,
                                         (const uint8_t *)data + padding, size - padding, err);
}
