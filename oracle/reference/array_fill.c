/* A fill through a view: every chosen element in turn, with no short cut for repeats. */
#include "oracle/reference/model.h"
#include "oracle/support/isolate.h"

#include <string.h>

typedef struct choice {
    int32_t *entries;
    int64_t count;
} choice;

static choice chosen_along(const model *m, pool *memory, const wrp_array_fill_desc *call, int axis) {
    const wrp_view *list = &call->indices[axis];
    choice chosen = {.count = list->rank ? model_scalars(list) : call->dst.shape[axis]};
    const int32_t *listed = list->rank ? model_array(m, list, chosen.count, "a list of indices") : NULL;
    chosen.entries = pool_take(memory, (size_t)chosen.count, sizeof *chosen.entries);
    for (int32_t i = 0; i < chosen.count; i++) chosen.entries[i] = listed ? listed[i] : i;
    return chosen;
}

static void store_from_axis(const wrp_array_fill_desc *call, const choice *chosen, int axis, uint8_t *at) {
    if (axis == call->dst.rank) {
        memcpy(at, call->value.data, call->value.size);
        return;
    }
    for (int64_t i = 0; i < chosen[axis].count; i++)
        store_from_axis(call, chosen, axis + 1, at + chosen[axis].entries[i] * call->dst.strides[axis]);
}

wrp_status model_array_fill(model *m, const wrp_array_fill_desc *call) {
    pool memory = {0};
    choice chosen[WRP_MAX_RANK] = {0};
    wrp_view element = {.rank = 1, .shape = {1}, .type = call->dst.type, .lanes = call->dst.lanes};
    bool has_work = true, has_bad_index = false;
    if (!call->dst.rank || call->value.size != span_size(&element))
        bad_workload("an array fill's value is not one element of its dst");
    for (int axis = 0; axis < call->dst.rank; axis++) {
        chosen[axis] = chosen_along(m, &memory, call, axis);
        has_work &= chosen[axis].count > 0;
        for (int64_t i = 0; i < chosen[axis].count; i++)
            has_bad_index |= chosen[axis].entries[i] < 0 || chosen[axis].entries[i] >= call->dst.shape[axis];
    }
    if (has_work && !has_bad_index) store_from_axis(call, chosen, 0, model_at(m, &call->dst));
    m->work_done += has_work;
    pool_free(&memory);
    return has_work && has_bad_index ? WRP_RUN_FAILED : WRP_OK;
}
