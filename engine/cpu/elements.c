/* Array fills and copies. The lists are read into scratch before anything is written, so no overlap can undo a check.
 * A fill is a copy from a source whose strides are all 0. */
#include "engine/ops/elements.h"
#include "engine/cpu/exec.h"

enum {
    UNCHOSEN = -1
};

typedef struct side {
    int64_t stride;
    const int32_t *entries; /* for each step; NULL if step i is entry i */
} side;

typedef struct axis {
    uint64_t steps;
    side dst, src;
} axis;

static wrp_status check_lists(const wrp_exec *exec, const wrp_elements *elements, wrp_error *err) {
    for (size_t which = 0; which < elements->rank; which++) {
        const uint8_t *list = wrp_cpu_optional(exec, elements->lists[which]);
        for (int64_t i = 0; list && i < (int64_t)elements->counts[which]; i++)
            if ((uint32_t)wrp_get_i32(list, i) >= elements->shape[which])
                return WRP_FAIL(err, WRP_RUN_FAILED,
                                "%s[%" PRId64 "] is %" PRId32 ", and the axis has %" PRIu64 " entries",
                                elements->names->lists[which], i, wrp_get_i32(list, i), elements->shape[which]);
    }
    return WRP_OK;
}

/* For each step, the place along the axis whose write it makes. Returns how many steps there are. */
static uint64_t list_places(int32_t *places, const wrp_walk *walk, size_t which, const uint8_t *list, uint64_t count) {
    uint64_t steps = walk->steps[which], kept = 0;
    if (!list || walk->axes[which] != WRP_MARKED_ENTRIES) {
        /* Where all entries are in one place, the last one wins. */
        for (uint64_t i = 0; i < steps; i++) places[i] = (int32_t)(count - steps + i);
        return steps;
    }
    for (uint64_t i = 0; i < steps; i++) places[i] = UNCHOSEN;
    for (int32_t i = 0; i < (int64_t)count; i++) places[wrp_get_i32(list, i)] = i;
    for (uint64_t i = 0; i < steps; i++)
        if (places[i] != UNCHOSEN) places[kept++] = places[i];
    return kept;
}

/* `entries` may be `places`. */
static const int32_t *look_up(int32_t *entries, const int32_t *places, uint64_t steps, const uint8_t *list) {
    for (uint64_t i = 0; i < steps; i++) entries[i] = list ? wrp_get_i32(list, places[i]) : places[i];
    return entries;
}

static inline int64_t offset_of(side along, uint64_t step) {
    return (along.entries ? along.entries[step] : (int64_t)step) * along.stride;
}

/* Inlined, so that a constant size becomes one load and one store. */
static inline __attribute__((always_inline)) void copy_along(uint8_t *dst, const uint8_t *src, axis along,
                                                             size_t size) {
    for (uint64_t i = 0; i < along.steps; i++)
        memcpy(dst + offset_of(along.dst, i), src + offset_of(along.src, i), size);
}

static void copy_line(uint8_t *dst, const uint8_t *src, axis along, size_t size) {
    if (!along.dst.entries && !along.src.entries && along.dst.stride == (int64_t)size &&
        along.src.stride == (int64_t)size) {
        memcpy(dst, src, along.steps * size);
        return;
    }
    switch (size) {
    case 1: copy_along(dst, src, along, 1); break;
    case 2: copy_along(dst, src, along, 2); break;
    case 4: copy_along(dst, src, along, 4); break;
    case 8: copy_along(dst, src, along, 8); break;
    case 12: copy_along(dst, src, along, 12); break;
    default: copy_along(dst, src, along, size); break;
    }
}

static void copy_axes(uint8_t *dst, const uint8_t *src, const axis *axes, uint64_t rank, size_t size) {
    if (rank == 1) {
        copy_line(dst, src, *axes, size);
        return;
    }
    for (uint64_t i = 0; i < axes->steps; i++)
        copy_axes(dst + offset_of(axes->dst, i), src + offset_of(axes->src, i), axes + 1, rank - 1, size);
}

static uint8_t *origin_of(const wrp_exec *exec, const wrp_elements *elements) {
    return wrp_cpu_at(exec, elements->lowest) + wrp_elements_origin(elements);
}

wrp_status wrp_cpu_run_array_fill(const wrp_exec *exec, const wrp_array_fill_op *op, wrp_error *err) {
    wrp_elements dst = wrp_fill_target(op);
    WRP_TRY(check_lists(exec, &dst, err));
    wrp_walk walk = wrp_walk_of(&dst);
    axis axes[WRP_MAX_RANK];
    int32_t *spare = exec->scratch;
    for (size_t which = 0; which < WRP_MAX_RANK; which++) {
        const uint8_t *list = wrp_cpu_optional(exec, op->indices[which]);
        axes[which] = (axis){walk.steps[which], {wrp_elements_stride(&dst, which), NULL}, {0, NULL}};
        if (!list) continue;
        axes[which].steps = list_places(spare, &walk, which, list, op->counts[which]);
        axes[which].dst.entries = look_up(spare, spare, axes[which].steps, list);
        spare += walk.steps[which];
    }
    copy_axes(origin_of(exec, &dst), op->value.data, axes, op->rank, op->value_size);
    return WRP_OK;
}

/* Leaves `axes` reading the dense copy. */
static void stage(uint8_t *dense, const uint8_t *src, axis *axes, uint64_t rank, uint64_t size) {
    axis gathering[WRP_MAX_RANK] = {0};
    for (uint64_t which = rank, stride = size; which--; stride *= axes[which].steps) {
        gathering[which] = (axis){axes[which].steps, {(int64_t)stride, NULL}, axes[which].src};
        axes[which].src = gathering[which].dst;
    }
    copy_axes(dense, src, gathering, rank, size);
}

wrp_status wrp_cpu_run_array_copy(const wrp_exec *exec, const wrp_array_copy_op *op, wrp_error *err) {
    wrp_elements dst = wrp_copy_target(op), src = wrp_copy_source(op);
    WRP_TRY(check_lists(exec, &dst, err));
    WRP_TRY(check_lists(exec, &src, err));
    wrp_walk walk = wrp_walk_of(&dst);
    axis axes[WRP_MAX_RANK] = {0};
    int32_t *spare = exec->scratch;
    const uint8_t *from = origin_of(exec, &src);
    for (size_t which = 0; which < op->rank; which++) {
        const uint8_t *dst_list = wrp_cpu_optional(exec, op->dst_indices[which]);
        const uint8_t *src_list = wrp_cpu_optional(exec, op->src_indices[which]);
        axis *along = &axes[which];
        *along = (axis){
            walk.steps[which], {wrp_elements_stride(&dst, which), NULL}, {wrp_elements_stride(&src, which), NULL}};
        if (!dst_list && !src_list) {
            from += (int64_t)(op->counts[which] - along->steps) * along->src.stride;
            continue;
        }
        along->steps = list_places(spare, &walk, which, dst_list, op->counts[which]);
        along->src.entries = look_up(spare + walk.steps[which], spare, along->steps, src_list);
        along->dst.entries = look_up(spare, spare, along->steps, dst_list);
        spare += 2 * walk.steps[which];
    }
    if (wrp_overlap((uintptr_t)wrp_cpu_at(exec, op->dst), wrp_elements_reach(&dst),
                    (uintptr_t)wrp_cpu_at(exec, op->src), wrp_elements_reach(&src))) {
        stage((uint8_t *)spare, from, axes, op->rank, op->element_size);
        from = (uint8_t *)spare;
    }
    copy_axes(origin_of(exec, &dst), from, axes, op->rank, op->element_size);
    return WRP_OK;
}
