/* Kernels and helpers that many workloads use. */
#ifndef WORKLOADS_COMMON_H
#define WORKLOADS_COMMON_H

#include "wrp_workload.h"

#define F32(array, ...) WRP_AT(float, array, __VA_ARGS__)
#define F64(array, ...) WRP_AT(double, array, __VA_ARGS__)
#define I32(array, ...) WRP_AT(int32_t, array, __VA_ARGS__)

static inline wrp_view part(wrp_view view, int64_t first, int64_t count) {
    return wrp_view_slice(view, 0, first, count, 1);
}

static inline wrp_view entry(wrp_view view, int64_t index) {
    return part(view, index, 1);
}

static inline wrp_view zeroed(wrp_case *t, wrp_view view) {
    return wrp_case_range(t, view, 0, 0);
}

/* Each has this many i32. An input takes its images in turn. */
#define GIVEN(t, label, count, ...) WRP_VALUES(t, wrp_case_input(t, label, WRP_I32, count), int32_t, __VA_ARGS__)
#define KEPT(t, label, count, ...) WRP_VALUES(t, wrp_case_state(t, label, WRP_I32, count), int32_t, __VA_ARGS__)

static inline wrp_view blank(wrp_case *t, const char *label, wrp_type type, int64_t count) {
    return zeroed(t, wrp_case_input(t, label, type, count));
}

static inline wrp_view with_axis(wrp_view view, int axis, int64_t extent, int64_t stride) {
    if (axis >= view.rank) view.rank = axis + 1;
    view.shape[axis] = extent;
    view.strides[axis] = stride;
    return view;
}

/* y remembers each x and the order in which they came, so a launch too many or too few shows. */
WRP_KERNEL(blend, 1, (float, gain), (wrp_array, x), (wrp_array, y)) {
    F32(y, tid[0]) = 0.5F * F32(y, tid[0]) + gain * F32(x, tid[0]);
}

WRP_KERNEL(scale, 1, (float, gain), (wrp_array, x), (wrp_array, y)) {
    F32(y, tid[0]) = gain * F32(x, tid[0]);
}

WRP_KERNEL(add_integer, 1, (wrp_array, target), (int32_t, amount)) {
    I32(target, tid[0]) += amount;
}

/* In decimal, y gets x as a further digit, so the order of launches can be read off it. */
WRP_KERNEL(append_digit, 1, (wrp_array, x), (wrp_array, y)) {
    WRP_AT(uint32_t, y, tid[0]) = 10 * WRP_AT(uint32_t, y, tid[0]) + WRP_AT(uint32_t, x, tid[0]);
}

#endif
