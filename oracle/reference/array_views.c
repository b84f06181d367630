/* Fills and copies through views with lists: every chosen element in turn, with no short cut for repeats. */
#include "oracle/reference/model.h"
#include "oracle/support/isolate.h"

#include <string.h>

typedef struct choice {
    int32_t *entries;
    int64_t count;
} choice;

/* The lists are copies, so the operation may write over them. */
typedef struct selection {
    const wrp_view *view;
    choice along[WRP_MAX_RANK];
    size_t count;
    bool has_bad_index;
} selection;

static choice chosen_along(const model *m, pool *memory, const wrp_view *list, int64_t extent) {
    choice chosen = {.count = list->rank ? model_scalars(list) : extent};
    const int32_t *listed = list->rank ? model_array(m, list, chosen.count, "a list of indices") : NULL;
    chosen.entries = pool_take(memory, (size_t)chosen.count, sizeof *chosen.entries);
    for (int32_t i = 0; i < chosen.count; i++) chosen.entries[i] = listed ? listed[i] : i;
    return chosen;
}

static selection select_elements(const model *m, pool *memory, const wrp_view *view, const wrp_view *lists) {
    selection all = {.view = view, .count = 1};
    for (int axis = 0; axis < view->rank; axis++) {
        choice chosen = all.along[axis] = chosen_along(m, memory, &lists[axis], view->shape[axis]);
        all.count *= (size_t)chosen.count;
        for (int64_t i = 0; i < chosen.count; i++)
            all.has_bad_index |= chosen.entries[i] < 0 || chosen.entries[i] >= view->shape[axis];
    }
    return all;
}

/* They count in row-major order. */
static uint8_t *selected(const model *m, const selection *all, size_t element) {
    int64_t place = 0;
    for (int axis = all->view->rank - 1; axis >= 0 && all->along[axis].count; axis--) {
        size_t count = (size_t)all->along[axis].count;
        place += all->along[axis].entries[element % count] * all->view->strides[axis];
        element /= count;
    }
    return model_at(m, all->view) + place;
}

wrp_status model_array_fill(model *m, const wrp_array_fill_desc *call) {
    if (!call->dst.rank || call->value.size != element_size(&call->dst))
        bad_workload("an array fill's value is not one element of its dst");
    pool memory = {0};
    selection dst = select_elements(m, &memory, &call->dst, call->indices);
    for (size_t i = 0; i < dst.count && !dst.has_bad_index; i++)
        memcpy(selected(m, &dst, i), call->value.data, call->value.size);
    m->work_done += dst.count;
    pool_free(&memory);
    return dst.count && dst.has_bad_index ? WRP_RUN_FAILED : WRP_OK;
}

wrp_status model_array_copy(model *m, const wrp_array_copy_desc *call) {
    size_t width = element_size(&call->dst);
    if (!call->dst.rank || call->dst.rank != call->src.rank || width != element_size(&call->src))
        bad_workload("an array copy's dst and src differ in rank, or in the size of an element");
    pool memory = {0};
    selection dst = select_elements(m, &memory, &call->dst, call->dst_indices);
    selection src = select_elements(m, &memory, &call->src, call->src_indices);
    for (int axis = 0; axis < call->dst.rank; axis++)
        if (dst.along[axis].count != src.along[axis].count)
            bad_workload("an array copy's dst and src differ in their entries along axis %d", axis);
    bool fails = dst.count && (dst.has_bad_index || src.has_bad_index);
    uint8_t *held = pool_take(&memory, dst.count, width);
    for (size_t i = 0; i < dst.count && !fails; i++) memcpy(held + i * width, selected(m, &src, i), width);
    for (size_t i = 0; i < dst.count && !fails; i++) memcpy(selected(m, &dst, i), held + i * width, width);
    m->work_done += dst.count;
    pool_free(&memory);
    return fails ? WRP_RUN_FAILED : WRP_OK;
}
