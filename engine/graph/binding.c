#include "engine/graph/binding.h"

#include "engine/base/options.h"
#include "engine/graph/view.h"
#include "engine/ops/elements.h"

static wrp_status take_view(wrp_plan *plan, const wrp_view *view, wrp_binding *binding, wrp_error *err) {
    WRP_TRY(wrp_view_check(view, plan->device, err));
    WRP_TRY(wrp_view_dense_size(view, &binding->size, err));
    if (view->rank) binding->array = (wrp_array_type){view->type, view->lanes, (uint32_t)view->rank, {0}};
    for (int axis = 0; axis < view->rank; axis++) {
        binding->array.shape[axis] = (uint64_t)view->shape[axis];
        binding->strides[axis] = view->shape[axis] > 1 ? view->strides[axis] : 0;
    }
    if (!wrp_view_is_contiguous(view)) {
        binding->kind = WRP_BINDS_VIEW;
        WRP_TRY(wrp_binding_check_strides(binding, WRP_UNSUPPORTED, err));
    }
    return wrp_plan_refer(plan, binding->size ? view->buffer : NULL, view->offset, 1, &binding->start, err);
}

static wrp_status keep_name(wrp_program *program, const char *name, const char **kept, wrp_error *err) {
    if (!name || !*name) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "a binding needs a name");
    WRP_TRY(wrp_name_check(wrp_text_bytes(name), &program->limits, "a binding's name", WRP_INVALID_ARGUMENT, err));
    *kept = wrp_arena_copy(&program->arena, name, strlen(name));
    return *kept ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "a name");
}

wrp_status wrp_plan_bind(wrp_plan *plan, const char *name, const wrp_view *view, wrp_error *err) {
    wrp_binding binding = {0};
    WRP_TRY(keep_name(&plan->program, name, &binding.name, err));
    WRP_TRY_AT(take_view(plan, view, &binding, err), err, "binding '%.300s': its view", name);
    return wrp_program_add_binding(&plan->program, binding, err);
}

wrp_status wrp_plan_name_value(wrp_plan *plan, wrp_named_value value, uint32_t *index, wrp_error *err) {
    wrp_program *program = &plan->program;
    *index = wrp_map_find(&plan->value_by_name, 0, wrp_text_bytes(value.name));
    if (*index != WRP_MAP_ABSENT) {
        const wrp_named_value *known = &program->values.items[*index];
        if (known->type == value.type && known->size == value.size && !memcmp(known->bytes, value.bytes, value.size))
            return WRP_OK;
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "'%.300s' was given another type or value before", value.name);
    }
    *index = (uint32_t)program->values.count;
    WRP_TRY(keep_name(program, value.name, &value.name, err));
    if (!(value.bytes = wrp_arena_copy(&program->arena, value.bytes, value.size)))
        return WRP_FAIL_NO_MEMORY(err, "a named value");
    WRP_TRY(wrp_program_add_value(program, value, err));
    return wrp_map_add(&plan->value_by_name, wrp_plan_allocator(plan), 0, wrp_text_bytes(value.name), *index)
               ? WRP_OK
               : WRP_FAIL_NO_MEMORY(err, "a named value");
}

wrp_status wrp_plan_settle_bindings(wrp_plan *plan, wrp_error *err) {
    WRP_EACH (binding, plan->program.bindings)
        if (wrp_ref_present(binding->start) && binding->size != plan->program.regions.items[binding->start.region].size)
            binding->kind = WRP_BINDS_VIEW;
    const char *ambiguous = wrp_program_sort_bindings(&plan->program);
    if (!ambiguous) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "binding '%s' was given to two regions, views or values", ambiguous);
}

wrp_view wrp_binding_view(const wrp_binding *binding, wrp_buffer *buffer, uint64_t offset) {
    const wrp_array_type bytes = {WRP_U8, 1, 1, {binding->size}},
                         *array = binding->array.type ? &binding->array : &bytes;
    wrp_view view = {
        .buffer = buffer, .offset = offset, .rank = (int32_t)array->rank, .type = array->type, .lanes = array->lanes};
    uint64_t dense_stride = wrp_element_size(&view);
    for (uint32_t axis = array->rank; axis--; dense_stride *= binding->size ? array->shape[axis] : 1) {
        view.shape[axis] = (int64_t)array->shape[axis];
        view.strides[axis] = binding->kind == WRP_BINDS_VIEW ? binding->strides[axis] : (int64_t)dense_stride;
    }
    return view;
}
