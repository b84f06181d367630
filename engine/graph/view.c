#include "engine/graph/view.h"

#include "engine/base/checked.h"
#include "engine/base/options.h"
#include "engine/graph/plan.h"

/* A view that could not be made carries the reason as its rank, negated, until a call reports it. */
enum flaw {
    NO_BUFFER = 1,
    BAD_SHAPE,
    BAD_AXIS,
    BAD_SLICE,
    NOT_CONTIGUOUS,
    OTHER_SIZE,
    OTHER_GRADIENT,
    FLAW_COUNT
};

static const char *const flaws[FLAW_COUNT] = {
    [NO_BUFFER] = "it was made from a NULL buffer",
    [BAD_SHAPE] = "its rank, shape or element type is impossible",
    [BAD_AXIS] = "it was made with an axis that its source lacks",
    [BAD_SLICE] = "it was sliced beyond the shape of its source",
    [NOT_CONTIGUOUS] = "it was reshaped or retyped from a view that is not contiguous",
    [OTHER_SIZE] = "its elements do not add up to the bytes that it was made from",
    [OTHER_GRADIENT] = "its gradient has another element, shape or strides",
};

static wrp_view flawed(wrp_view source, enum flaw flaw) {
    return (wrp_view){.rank = source.rank < 0 ? source.rank : -(int32_t)flaw};
}

static bool has_shape(const wrp_view *view) {
    if (view->rank < 1 || view->rank > WRP_MAX_RANK || !wrp_element_size(view)) return false;
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] < 0) return false;
    return true;
}

static bool has_axis(const wrp_view *view, int axis) {
    return has_shape(view) && axis >= 0 && axis < view->rank;
}

bool wrp_view_is_empty(const wrp_view *view) {
    for (int axis = 0; axis < view->rank; axis++)
        if (!view->shape[axis]) return true;
    return view->rank == 0;
}

static bool contiguous_size(const wrp_view *view, uint64_t *size) {
    *size = 0;
    if (wrp_view_is_empty(view)) return true;
    *size = wrp_element_size(view);
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (view->shape[axis] != 1 && (uint64_t)view->strides[axis] != *size) return false;
        if (!wrp_mul(*size, (uint64_t)view->shape[axis], size) || *size > INT64_MAX) return false;
    }
    return true;
}

wrp_view wrp_view_bytes(wrp_buffer *buffer, uint64_t offset, uint64_t size) {
    if (!buffer || size > INT64_MAX) return flawed((wrp_view){0}, buffer ? BAD_SHAPE : NO_BUFFER);
    return (wrp_view){.buffer = buffer,
                      .offset = offset,
                      .shape = {(int64_t)size},
                      .strides = {1},
                      .rank = 1,
                      .type = WRP_U8,
                      .lanes = 1};
}

wrp_view wrp_view_of(wrp_buffer *buffer, wrp_type type) {
    return wrp_view_retype(wrp_view_bytes(buffer, 0, wrp_buffer_size(buffer)), type, 1);
}

wrp_view wrp_view_slice(wrp_view view, int axis, int64_t first, int64_t count, int64_t step) {
    if (!has_axis(&view, axis)) return flawed(view, BAD_AXIS);
    int64_t extent = view.shape[axis], last = 0, skipped;
    if (count < 0 || first < 0 || first > extent) return flawed(view, BAD_SLICE);
    if (count && (first == extent || __builtin_mul_overflow(count - 1, step, &last) ||
                  __builtin_add_overflow(last, first, &last) || last < 0 || last >= extent))
        return flawed(view, BAD_SLICE);
    /* An empty view stays where it is, since its buffer may end there. */
    if (__builtin_mul_overflow(count && !wrp_view_is_empty(&view) ? first : 0, view.strides[axis], &skipped) ||
        __builtin_mul_overflow(view.strides[axis], count > 1 ? step : 1, &view.strides[axis]))
        return flawed(view, BAD_SLICE);
    view.shape[axis] = count;
    view.offset += (uint64_t)skipped;
    if (view.grad) view.grad_offset += (uint64_t)skipped;
    return view;
}

wrp_view wrp_view_select(wrp_view view, int axis, int64_t index) {
    view = wrp_view_slice(view, axis, index, 1, 1);
    if (view.rank < 2) return flawed(view, BAD_SHAPE);
    for (int later = axis + 1; later < view.rank; later++) {
        view.shape[later - 1] = view.shape[later];
        view.strides[later - 1] = view.strides[later];
    }
    view.rank--;
    view.shape[view.rank] = view.strides[view.rank] = 0;
    return view;
}

wrp_view wrp_view_transpose(wrp_view view, int axis_a, int axis_b) {
    if (!has_axis(&view, axis_a) || !has_axis(&view, axis_b)) return flawed(view, BAD_AXIS);
    wrp_view swapped = view;
    swapped.shape[axis_a] = view.shape[axis_b], swapped.strides[axis_a] = view.strides[axis_b];
    swapped.shape[axis_b] = view.shape[axis_a], swapped.strides[axis_b] = view.strides[axis_a];
    return swapped;
}

/* Gives `laid` dense strides, if it then covers the bytes of `source`. */
static wrp_view lay_over(wrp_view source, wrp_view laid) {
    uint64_t source_size, size = wrp_element_size(&laid);
    if (!has_shape(&source) || !has_shape(&laid)) return flawed(source, BAD_SHAPE);
    if (!contiguous_size(&source, &source_size)) return flawed(source, NOT_CONTIGUOUS);
    for (int axis = WRP_MAX_RANK - 1; axis >= 0; axis--) {
        laid.strides[axis] = axis < laid.rank ? (int64_t)size : 0;
        if (axis >= laid.rank)
            laid.shape[axis] = 0;
        else if (!wrp_mul(size, (uint64_t)laid.shape[axis], &size))
            return flawed(source, BAD_SHAPE);
    }
    return size == source_size ? laid : flawed(source, OTHER_SIZE);
}

wrp_view wrp_view_reshape(wrp_view view, int rank, const int64_t *shape) {
    if (!shape || rank < 1 || rank > WRP_MAX_RANK) return flawed(view, BAD_SHAPE);
    wrp_view laid = view;
    laid.rank = rank;
    memcpy(laid.shape, shape, (size_t)rank * sizeof *shape);
    return lay_over(view, laid);
}

wrp_view wrp_view_retype(wrp_view view, wrp_type type, uint32_t lanes) {
    wrp_view laid = view;
    uint64_t size;
    laid.rank = 1;
    laid.type = type;
    laid.lanes = lanes;
    bool measured = has_shape(&view) && contiguous_size(&view, &size) && wrp_element_size(&laid);
    laid.shape[0] = measured ? (int64_t)(size / wrp_element_size(&laid)) : 0;
    return lay_over(view, laid);
}

wrp_view wrp_view_with_grad(wrp_view view, wrp_view grad) {
    if (!has_shape(&view)) return flawed(view, BAD_SHAPE);
    size_t used = (size_t)view.rank * sizeof view.shape[0];
    if (grad.rank != view.rank || grad.type != view.type || grad.lanes != view.lanes ||
        memcmp(grad.shape, view.shape, used) != 0 || memcmp(grad.strides, view.strides, used) != 0)
        return flawed(grad, OTHER_GRADIENT);
    view.grad = grad.buffer;
    view.grad_offset = grad.offset;
    return view;
}

static wrp_status check_inside(const wrp_view *view, const wrp_buffer *buffer, uint64_t offset,
                               const wrp_device *device, wrp_error *err) {
    if (buffer->device != device) return wrp_refuse_other_device("its buffer", WRP_INVALID_ARGUMENT, err);
    int64_t below = 0, above = wrp_view_is_empty(view) ? 0 : (int64_t)wrp_element_size(view);
    for (int axis = 0; above && axis < view->rank; axis++) {
        int64_t reach;
        if (__builtin_mul_overflow(view->shape[axis] - 1, view->strides[axis], &reach) ||
            (reach < 0 ? __builtin_sub_overflow(below, reach, &below) : __builtin_add_overflow(above, reach, &above)))
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "its shape times its strides overflows");
    }
    if ((uint64_t)below > offset)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it starts %" PRIu64 " bytes before its buffer",
                        (uint64_t)below - offset);
    if (!wrp_fits(offset, (uint64_t)above, buffer->size))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "it needs %" PRId64 " bytes at offset %" PRIu64 ", but its buffer has %" PRIu64, above, offset,
                        buffer->size);
    return WRP_OK;
}

wrp_status wrp_view_check(const wrp_view *view, const wrp_device *device, wrp_error *err) {
    if (wrp_view_is_null(view)) return WRP_OK;
    if (view->rank < 0 && view->rank > -FLAW_COUNT)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s", flaws[-view->rank]);
    if (!has_shape(view)) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s", flaws[BAD_SHAPE]);
    WRP_TRY(wrp_flags_check(view->flags, WRP_VIEW_RETAIN_GRAD, "view", err));
    if (view->reserved[0] || view->reserved[1])
        return WRP_FAIL(err, WRP_UNSUPPORTED, "it sets a reserved member of wrp_view");
    if (!view->buffer && !wrp_view_is_empty(view))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it has elements but no buffer");
    if (view->buffer) WRP_TRY(check_inside(view, view->buffer, view->offset, device, err));
    if (view->grad) WRP_TRY_AT(check_inside(view, view->grad, view->grad_offset, device, err), err, "the gradient");
    return WRP_OK;
}

wrp_status wrp_view_check_contiguous(const wrp_view *view, const wrp_device *device, uint64_t *size, wrp_error *err) {
    WRP_TRY(wrp_view_check(view, device, err));
    if (contiguous_size(view, size)) return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED, "a strided view is not supported here; it must be contiguous");
}

wrp_status wrp_view_check_aligned(const wrp_view *view, wrp_error *err) {
    if (wrp_view_is_empty(view)) return WRP_OK;
    uint64_t bits = (uintptr_t)view->buffer->memory + view->offset;
    if (view->grad) bits |= (uintptr_t)view->grad->memory + view->grad_offset;
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] > 1) bits |= (uint64_t)view->strides[axis];
    if (!(bits & (wrp_type_size(view->type) - 1))) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "its address or a stride is not aligned for %s",
                    wrp_type_name(view->type));
}

wrp_view_bounds wrp_view_span(const wrp_view *view) {
    if (wrp_view_is_empty(view)) return (wrp_view_bounds){0};
    wrp_view_bounds span = {.size = wrp_element_size(view)};
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t reach = (view->shape[axis] - 1) * view->strides[axis];
        span.size += (uint64_t)imaxabs(reach);
        if (reach < 0) span.below -= (uint64_t)reach;
    }
    return span;
}

bool wrp_view_is_contiguous(const wrp_view *view) {
    uint64_t size;
    return contiguous_size(view, &size);
}

wrp_status wrp_view_dense_size(const wrp_view *view, uint64_t *size, wrp_error *err) {
    *size = wrp_view_is_empty(view) ? 0 : wrp_element_size(view);
    for (int axis = 0; axis < view->rank; axis++)
        if (!wrp_mul(*size, (uint64_t)view->shape[axis], size) || *size > INT64_MAX)
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the size of its elements overflows");
    return WRP_OK;
}

wrp_status wrp_view_untype(wrp_view *view, wrp_error *err) {
    if (wrp_element_size(view) > UINT32_MAX)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "the elements of a strided view must be under 4 GiB");
    view->lanes = (uint32_t)wrp_element_size(view);
    view->type = WRP_U8;
    view->grad = NULL;
    return WRP_OK;
}
