/* The calls that declare memory to hold handles or pointers. */
#include "engine/graph/buffer.h"
#include "engine/graph/view.h"
#include "wrp_kernel.h"

static wrp_status check_view(const wrp_view *view, const char *name, wrp_error *err) {
    if (!view->buffer) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the view of %s has no buffer", name);
    WRP_TRY_AT(wrp_view_check(view, view->buffer->device, err), err, "the view of %s", name);
    return WRP_OK;
}

static bool elements_lie_apart(const wrp_view *view) {
    return view->rank == 1 && (int64_t)wrp_element_stride(view) >= (int64_t)wrp_element_size(view);
}

static wrp_status declare(const wrp_view *elements, uint64_t offset, wrp_stored_kind kind, wrp_error *err) {
    wrp_handle_run run = {elements->buffer, (uintptr_t)elements->buffer->memory + elements->offset + offset,
                          wrp_element_stride(elements), wrp_element_count(elements), kind};
    return run.count ? wrp_buffer_declare(elements->buffer, run, true, err) : WRP_OK;
}

wrp_status wrp_declare_handles(wrp_view slots, wrp_error *err) {
    WRP_TRY(check_view(&slots, "handles", err));
    if (slots.type != WRP_U64 || slots.lanes != 1 || !elements_lie_apart(&slots))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "handles must be u64, at rank 1, with a stride of 8 or more");
    return declare(&slots, 0, WRP_STORED_HANDLE, err);
}

static uint64_t size_of(const wrp_stored_member *member) {
    return member->kind == WRP_STORED_ARRAY ? sizeof(wrp_array) : sizeof(uint64_t);
}

static wrp_status check_member(const wrp_stored_member *members, size_t index, uint64_t element_size, wrp_error *err) {
    const wrp_stored_member *member = &members[index];
    if (member->kind < WRP_STORED_HANDLE || member->kind > WRP_STORED_ARRAY)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "its kind %d is unknown", (int)member->kind);
    if (!wrp_fits(member->offset, size_of(member), element_size))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "its %" PRIu64 " bytes at offset %" PRIu64 " do not fit in an element of %" PRIu64,
                        size_of(member), member->offset, element_size);
    for (size_t other = 0; other < index; other++)
        if (wrp_overlap(member->offset, size_of(member), members[other].offset, size_of(&members[other])))
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it overlaps member %zu", other);
    return WRP_OK;
}

wrp_status wrp_declare_layout(wrp_view elements, const wrp_stored_member *members, size_t member_count,
                              wrp_error *err) {
    WRP_TRY(check_view(&elements, "elements", err));
    if (member_count) WRP_REQUIRE(members, err);
    if (!elements_lie_apart(&elements))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "the elements must be at rank 1, with a stride of their size or more");
    for (size_t i = 0; i < member_count; i++)
        WRP_TRY_AT(check_member(members, i, wrp_element_size(&elements), err), err, "member %zu", i);
    for (size_t i = 0; i < member_count; i++) {
        WRP_TRY(declare(&elements, members[i].offset, members[i].kind, err));
        if (members[i].kind == WRP_STORED_ARRAY)
            WRP_TRY(declare(&elements, members[i].offset + offsetof(wrp_array, grad), WRP_STORED_POINTER, err));
    }
    return WRP_OK;
}
