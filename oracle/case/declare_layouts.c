/* The calls with which a workload declares memory that holds handles, pointers and arrays. */
#include "oracle/case/case.h"
#include "oracle/support/isolate.h"

static void add_pointer(wrp_case *t, case_slot slot, const wrp_view *view, const wrp_buffer *buffer, uint64_t offset) {
    slot.is_pointer = true;
    if (buffer && span_size(view)) {
        slot.target = buffer_of(buffer);
        slot.target_offset = slot.target->offset + offset;
        case_block *block = &t->blocks.items[slot.target->block];
        if (block->role == ROLE_TEMPORARY) bad_workload("a pointer leads into '%s', which is a temporary", block->name);
        block->is_target = true;
    }
    *APPEND(&t->memory, t->slots) = slot;
}

static void add_member(wrp_case *t, case_slot slot, wrp_stored_kind kind, const wrp_arg *value) {
    if (value->kind && value->kind != (kind == WRP_STORED_HANDLE ? WRP_ARG_HANDLE : WRP_ARG_ARRAY))
        bad_workload("a stored handle takes a wrp_arg_handle, and a stored pointer or array a wrp_arg_array");
    case_check_object(t, value->object);
    case_check_view(t, &value->view, "a stored array");
    if (kind == WRP_STORED_HANDLE) {
        slot.object = object_of(value->object);
        *APPEND(&t->memory, t->slots) = slot;
        return;
    }
    add_pointer(t, slot, &value->view, value->view.buffer, value->view.offset);
    if (kind == WRP_STORED_POINTER) return;
    *APPEND(&t->memory, t->stored_arrays) = (case_stored_array){slot.block, slot.offset, value->view};
    slot.offset += offsetof(wrp_array, grad);
    add_pointer(t, slot, &value->view, value->view.grad, value->view.grad_offset);
}

static void add_members(wrp_case *t, const wrp_view *elements, const wrp_stored_member *members, size_t count,
                        const wrp_arg *values) {
    const case_buffer *buffer = buffer_of(elements->buffer);
    if (t->blocks.items[buffer->block].role == ROLE_TEMPORARY)
        bad_workload("handles and pointers cannot be in a temporary");
    for (const wrp_stored_member *member = members; member < members + count; member++)
        if (member->offset + (member->kind == WRP_STORED_ARRAY ? sizeof(wrp_array) : sizeof(uint64_t)) >
            element_size(elements))
            bad_workload("a stored member ends after its element");
    for (int64_t i = 0; i < elements->shape[0]; i++) {
        uint64_t start = buffer->offset + elements->offset + (uint64_t)(i * elements->strides[0]);
        for (const wrp_stored_member *member = members; member < members + count; member++)
            add_member(t, (case_slot){.block = buffer->block, .offset = start + member->offset}, member->kind,
                       values++);
    }
}

wrp_view wrp_case_handles(wrp_case *t, wrp_view slots, wrp_object *const *objects) {
    case_check_view(t, &slots, "a view of handles");
    if (slots.rank != 1 || slots.type != WRP_U64) bad_workload("a view of handles must be u64, at rank 1");
    wrp_arg *values = pool_take(&t->memory, (size_t)slots.shape[0], sizeof *values);
    for (int64_t i = 0; objects && i < slots.shape[0]; i++) values[i] = wrp_arg_handle(objects[i]);
    add_members(t, &slots, &(wrp_stored_member){0, WRP_STORED_HANDLE}, 1, values);
    *APPEND(&t->memory, t->layouts) = (case_layout){.elements = slots, .values = values};
    return slots;
}

wrp_view wrp_case_layout(wrp_case *t, wrp_view elements, const wrp_stored_member *members, size_t member_count,
                         const wrp_arg *values) {
    case_check_view(t, &elements, "a view with a layout");
    if (elements.rank != 1 || !members || !member_count) bad_workload("a layout needs a view at rank 1, and members");
    size_t size = (size_t)elements.shape[0] * member_count * sizeof *values;
    case_layout layout = {elements, pool_copy(&t->memory, members, member_count * sizeof *members), member_count,
                          values ? pool_copy(&t->memory, values, size) : pool_take(&t->memory, size, 1)};
    add_members(t, &elements, members, member_count, layout.values);
    *APPEND(&t->memory, t->layouts) = layout;
    return elements;
}
