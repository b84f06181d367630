/* What descriptors ask of a caller's views. The views have been checked against their buffers. */
#ifndef WRP_OPS_OPERANDS_H
#define WRP_OPS_OPERANDS_H

#include "engine/ops/descriptor.h"

static inline bool wrp_view_is_null(const wrp_view *view) {
    return view->rank == 0 && !view->buffer && !view->grad;
}

static inline uint64_t wrp_element_size(const wrp_view *view) {
    return wrp_type_size(view->type) * view->lanes;
}

static inline uint64_t wrp_element_count(const wrp_view *view) {
    uint64_t count = view->rank > 0;
    for (int axis = 0; axis < view->rank; axis++) count *= (uint64_t)view->shape[axis];
    return count;
}

static inline uint64_t wrp_scalar_count(const wrp_view *view) {
    return wrp_element_count(view) * view->lanes;
}

/* Of a view that is contiguous or has rank 1. */
static inline uint64_t wrp_element_stride(const wrp_view *view) {
    return view->rank == 1 && view->shape[0] > 1 ? (uint64_t)view->strides[0] : wrp_element_size(view);
}

static inline wrp_status wrp_views_must_match(const wrp_view *a, const wrp_view *b, const char *names, wrp_error *err) {
    if (a->type == b->type && a->lanes == b->lanes && wrp_element_count(a) == wrp_element_count(b)) return WRP_OK;
    return WRP_FAIL(
        err, WRP_INVALID_ARGUMENT,
        "%s differ in type, lanes or length: %" PRIu64 " of %s[%" PRIu32 "] and %" PRIu64 " of %s[%" PRIu32 "]", names,
        wrp_element_count(a), wrp_type_name(a->type), a->lanes, wrp_element_count(b), wrp_type_name(b->type), b->lanes);
}

/* A view of an empty buffer is in no region, and would otherwise pass for an operand that was left out. */
static inline wrp_status wrp_optional_must_hold(const wrp_view *view, uint64_t count, const char *name,
                                                wrp_error *err) {
    if (wrp_view_is_null(view) || wrp_scalar_count(view) >= count) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s needs %" PRIu64 " entries, but its view has %" PRIu64, name, count,
                    wrp_scalar_count(view));
}

/* `allowed` has a bit for each type, and `names` lists them. */
#define WRP_TYPE_BIT(type) (1U << (type))
static inline wrp_status wrp_type_must_be(uint64_t type, unsigned allowed, const char *names, wrp_status status,
                                          wrp_error *err) {
    if (type < 32 && (WRP_TYPE_BIT(type) & allowed)) return WRP_OK;
    return WRP_FAIL(err, status, "the type is %s, not %s", wrp_type_name((wrp_type)type), names);
}

#endif
