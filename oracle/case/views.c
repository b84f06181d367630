#include "oracle/case/views.h"

#include <string.h>

uint64_t element_size(const wrp_view *view) {
    return wrp_type_size(view->type) * view->lanes;
}

uint64_t span_size(const wrp_view *view) {
    uint64_t size = element_size(view);
    for (int axis = 0; axis < view->rank; axis++) size *= (uint64_t)view->shape[axis];
    return size;
}

bool is_contiguous(const wrp_view *view) {
    int64_t dense = (int64_t)element_size(view);
    for (int axis = view->rank - 1; axis >= 0 && span_size(view); dense *= view->shape[axis--])
        if (view->shape[axis] > 1 && view->strides[axis] != dense) return false;
    return true;
}

byte_range reach_of_view(const wrp_view *view) {
    if (!span_size(view)) return (byte_range){0};
    byte_range reach = {0, (int64_t)element_size(view)};
    for (int axis = 0; axis < view->rank; axis++)
        *(view->strides[axis] < 0 ? &reach.start : &reach.end) += (view->shape[axis] - 1) * view->strides[axis];
    return reach;
}

static int64_t place_of(const wrp_view *view, uint64_t element) {
    int64_t place = 0;
    for (int axis = view->rank - 1; axis >= 0; element /= (uint64_t)view->shape[axis--])
        place += (int64_t)(element % (uint64_t)view->shape[axis]) * view->strides[axis];
    return place;
}

void gather(const wrp_view *view, const uint8_t *first, uint8_t *packed) {
    uint64_t width = element_size(view), size = span_size(view);
    for (uint64_t i = 0; i * width < size; i++) memcpy(packed + i * width, first + place_of(view, i), width);
}

void scatter(const wrp_view *view, uint8_t *first, const uint8_t *packed) {
    uint64_t width = element_size(view), size = span_size(view);
    for (uint64_t i = 0; i * width < size; i++) memcpy(first + place_of(view, i), packed + i * width, width);
}
