#include "engine/ops/fill_layout.h"

#include "engine/base/checked.h"

typedef struct axis {
    uint64_t extent, stride;
} axis;

/* Those whose entries lie in more than one place, from the least stride up. */
typedef struct spread_axes {
    axis items[WRP_MAX_RANK];
    size_t count;
} spread_axes;

static bool is_spread(const wrp_array_fill_op *op, size_t which) {
    return op->shape[which] > 1 && op->strides[which];
}

static spread_axes spread_axes_of(const wrp_array_fill_op *op) {
    spread_axes axes = {0};
    for (size_t which = 0; which < op->rank; which++) {
        if (!is_spread(op, which)) continue;
        size_t at = axes.count++;
        for (; at && axes.items[at - 1].stride > op->strides[which]; at--) axes.items[at] = axes.items[at - 1];
        axes.items[at] = (axis){op->shape[which], op->strides[which]};
    }
    return axes;
}

/* Each axis steps over all that the finer ones cover, as in any slice of a dense array. */
static bool are_nested(const spread_axes *axes, uint64_t element_size) {
    uint64_t covered = element_size;
    for (const axis *next = axes->items; next < axes->items + axes->count; next++) {
        if (next->stride < covered) return false;
        covered += (next->extent - 1) * next->stride;
    }
    return true;
}

static bool are_whole_elements_apart(const spread_axes *axes, uint64_t element_size) {
    for (size_t i = 0; i < axes->count; i++)
        if (axes->items[i].stride % element_size) return false;
    return true;
}

/* Four products of 31-bit numbers and a 32-bit size cannot overflow. */
uint64_t wrp_fill_reach(const wrp_array_fill_op *op) {
    uint64_t reach = op->value_size;
    for (size_t which = 0; which < op->rank; which++) reach += (op->shape[which] - 1) * op->strides[which];
    return reach;
}

wrp_fill_walk wrp_fill_walk_of(const wrp_array_fill_op *op) {
    spread_axes axes = spread_axes_of(op);
    wrp_fill_walk walk = {.visits = 1,
                          .in_order =
                              !are_nested(&axes, op->value_size) && !are_whole_elements_apart(&axes, op->value_size)};
    for (size_t which = 0; which < WRP_MAX_RANK; which++) {
        walk.steps[which] = is_spread(op, which) ? op->shape[which] : 1;
        if (is_spread(op, which) && wrp_ref_present(op->indices[which])) {
            bool marks = op->counts[which] > op->shape[which] && !walk.in_order;
            walk.axes[which] = marks ? WRP_MARKED_ENTRIES : WRP_LISTED_ENTRIES;
            if (!marks) walk.steps[which] = op->counts[which];
        }
        if (!wrp_mul(walk.visits, walk.steps[which], &walk.visits)) walk.visits = UINT64_MAX;
    }
    return walk;
}

bool wrp_fill_may_set_byte(const wrp_array_fill_op *op, uint64_t offset) {
    spread_axes axes = spread_axes_of(op);
    if (!are_nested(&axes, op->value_size)) return true;
    for (size_t i = axes.count; i--; offset %= axes.items[i].stride)
        if (offset / axes.items[i].stride >= axes.items[i].extent) return false;
    return offset < op->value_size && ((const uint8_t *)op->value.data)[offset];
}
