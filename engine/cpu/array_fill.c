/* The lists are read into scratch before anything is written, so no overlap can undo a check. */
#include "engine/cpu/exec.h"
#include "engine/ops/fill_layout.h"

enum {
    UNCHOSEN = -1
};

typedef struct axis {
    uint64_t steps, stride;
    const int32_t *entries; /* for each step; NULL if step i is entry i */
} axis;

static wrp_status check_list(const wrp_array_fill_op *op, size_t which, const uint8_t *list, wrp_error *err) {
    for (int64_t i = 0; i < (int64_t)op->counts[which]; i++)
        if ((uint32_t)wrp_get_i32(list, i) >= op->shape[which])
            return WRP_FAIL(err, WRP_RUN_FAILED,
                            "indices[%zu][%" PRId64 "] is %" PRId32 ", and the axis has %" PRIu64 " entries", which, i,
                            wrp_get_i32(list, i), op->shape[which]);
    return WRP_OK;
}

/* Returns how many there are. */
static uint64_t list_distinct(int32_t *entries, uint64_t extent, const uint8_t *list, uint64_t count) {
    uint64_t distinct = 0;
    for (uint64_t i = 0; i < extent; i++) entries[i] = UNCHOSEN;
    for (int64_t i = 0; i < (int64_t)count; i++) entries[wrp_get_i32(list, i)] = wrp_get_i32(list, i);
    for (uint64_t i = 0; i < extent; i++)
        if (entries[i] != UNCHOSEN) entries[distinct++] = entries[i];
    return distinct;
}

/* Inlined, so that a constant size becomes one store. */
static inline __attribute__((always_inline)) void store_along(uint8_t *dst, axis along, const void *value,
                                                              size_t size) {
    for (uint64_t i = 0; i < along.steps; i++)
        memcpy(dst + (along.entries ? (uint64_t)along.entries[i] : i) * along.stride, value, size);
}

static void fill_line(uint8_t *dst, axis along, wrp_bytes value) {
    switch (value.size) {
    case 1: store_along(dst, along, value.data, 1); break;
    case 2: store_along(dst, along, value.data, 2); break;
    case 4: store_along(dst, along, value.data, 4); break;
    case 8: store_along(dst, along, value.data, 8); break;
    case 12: store_along(dst, along, value.data, 12); break;
    default: store_along(dst, along, value.data, value.size); break;
    }
}

static void fill_axes(uint8_t *dst, const axis *axes, uint64_t rank, wrp_bytes value) {
    if (rank == 1) {
        fill_line(dst, *axes, value);
        return;
    }
    for (uint64_t i = 0; i < axes->steps; i++)
        fill_axes(dst + (axes->entries ? (uint64_t)axes->entries[i] : i) * axes->stride, axes + 1, rank - 1, value);
}

wrp_status wrp_cpu_run_array_fill(const wrp_exec *exec, const wrp_array_fill_op *op, wrp_error *err) {
    wrp_fill_walk walk = wrp_fill_walk_of(op);
    axis axes[WRP_MAX_RANK];
    int32_t *spare = exec->scratch;
    for (size_t which = 0; which < WRP_MAX_RANK; which++) {
        const uint8_t *list = wrp_cpu_optional(exec, op->indices[which]);
        axes[which] = (axis){walk.steps[which], op->strides[which], NULL};
        if (!list) continue;
        WRP_TRY(check_list(op, which, list, err));
        if (walk.axes[which] == WRP_EVERY_ENTRY) continue;
        if (walk.axes[which] == WRP_LISTED_ENTRIES)
            memcpy(spare, list, op->counts[which] * sizeof *spare);
        else
            axes[which].steps = list_distinct(spare, op->shape[which], list, op->counts[which]);
        axes[which].entries = spare;
        spare += walk.steps[which];
    }
    fill_axes(wrp_cpu_at(exec, op->dst), axes, op->rank, op->value);
    return WRP_OK;
}
