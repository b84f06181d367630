/* Fills through views, for every backend. */
#ifndef UNIT_ARRAY_FILLS_H
#define UNIT_ARRAY_FILLS_H

#include "conformance/unit/harness.h"

#define FILL(...) wrp_array_fill(stream, &WRP_SIZED(wrp_array_fill_desc, __VA_ARGS__), &err)
#define SEVEN .value = {&(int32_t){7}, 4}

static inline wrp_view cube_over(wrp_view view, int64_t extent, int64_t stride) {
    view.rank = WRP_MAX_RANK;
    for (int axis = 0; axis < WRP_MAX_RANK; axis++) view.shape[axis] = extent, view.strides[axis] = stride;
    return view;
}

static inline wrp_view zeros(size_t count) {
    return int_buffer(pool_take(&memory, count, 4), count);
}

/* Taken one at a time, the first would be 2^124 stores and the second 2^56. */
static inline void fill_with_endless_repeats(wrp_view x) {
    wrp_view list = zeros(1 << 14), cube = wrp_view_reshape(x, 4, (int64_t[]){2, 2, 2, 2});
    OK(FILL(.dst = cube_over(wrp_view_slice(x, 0, 2, 1, 1), INT32_MAX, 0), SEVEN));
    OK(FILL(.dst = cube, .indices = {list, list, list, list}, SEVEN));
    REFUSED(FILL(.dst = cube, .indices[2] = INTS(1, 2), SEVEN), WRP_RUN_FAILED,
            "indices[2][1] is 2, and the axis has 2 entries");
}

#endif
