#include "engine/ops/elements.h"

#include "engine/ops/operands.h"

enum {
    /* Bytes written for each byte of the operands. Only elements that share memory can make it more than 1. */
    MOST_REWRITING = 256
};

typedef struct axis {
    uint64_t extent, stride;
} axis;

/* Those whose entries lie in more than one place, from the least stride up. */
typedef struct spread_axes {
    axis items[WRP_MAX_RANK];
    size_t count;
} spread_axes;

static bool is_spread(const wrp_elements *elements, size_t which) {
    return elements->shape[which] > 1 && elements->strides[which];
}

static spread_axes spread_axes_of(const wrp_elements *elements) {
    spread_axes axes = {0};
    for (size_t which = 0; which < elements->rank; which++) {
        if (!is_spread(elements, which)) continue;
        size_t at = axes.count++;
        for (; at && axes.items[at - 1].stride > elements->strides[which]; at--) axes.items[at] = axes.items[at - 1];
        axes.items[at] = (axis){elements->shape[which], elements->strides[which]};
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
uint64_t wrp_elements_reach(const wrp_elements *elements) {
    uint64_t reach = elements->size;
    for (size_t which = 0; which < elements->rank; which++)
        reach += (elements->shape[which] - 1) * elements->strides[which];
    return reach;
}

uint64_t wrp_elements_origin(const wrp_elements *elements) {
    uint64_t origin = 0;
    for (size_t which = 0; which < elements->rank; which++)
        if (elements->reversed >> which & 1) origin += (elements->shape[which] - 1) * elements->strides[which];
    return origin;
}

wrp_walk wrp_walk_of(const wrp_elements *target) {
    spread_axes axes = spread_axes_of(target);
    wrp_walk walk = {.visits = 1,
                     .in_order = !are_nested(&axes, target->size) &&
                                 !(target->get_one_value && are_whole_elements_apart(&axes, target->size))};
    for (size_t which = 0; which < WRP_MAX_RANK; which++) {
        walk.steps[which] = is_spread(target, which) ? target->shape[which] : 1;
        if (is_spread(target, which) && wrp_ref_present(target->lists[which])) {
            bool marks = target->counts[which] > target->shape[which] && !walk.in_order;
            walk.axes[which] = marks ? WRP_MARKED_ENTRIES : WRP_LISTED_ENTRIES;
            if (!marks) walk.steps[which] = target->counts[which];
        }
        if (!wrp_mul(walk.visits, walk.steps[which], &walk.visits)) walk.visits = UINT64_MAX;
    }
    return walk;
}

uint64_t wrp_elements_count_apart(const wrp_elements *elements) {
    spread_axes axes = spread_axes_of(elements);
    uint64_t count = are_nested(&axes, elements->size);
    for (size_t i = 0; i < axes.count; i++) count *= axes.items[i].extent;
    return count;
}

bool wrp_elements_locate(const wrp_elements *elements, uint64_t *offset) {
    spread_axes axes = spread_axes_of(elements);
    for (size_t i = axes.count; i--; *offset %= axes.items[i].stride)
        if (*offset / axes.items[i].stride >= axes.items[i].extent) return false;
    return *offset < elements->size;
}

static wrp_status check_axis(const wrp_elements *elements, size_t which, wrp_error *err) {
    bool has_list = wrp_ref_present(elements->lists[which]);
    uint64_t extent = elements->shape[which], count = elements->counts[which];
    if (which >= elements->rank) {
        if (!has_list && !extent && !elements->strides[which] && !count) return WRP_OK;
        return WRP_FAIL(err, WRP_MALFORMED, "axis %zu is in use, and the rank is %" PRIu64, which, elements->rank);
    }
    if (!extent || !count) return WRP_FAIL(err, WRP_MALFORMED, "axis %zu has no entries", which);
    if (has_list || count == extent) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "axis %zu has no list, but takes %" PRIu64 " of its %" PRIu64 " entries", which,
                    count, extent);
}

wrp_status wrp_elements_check(const wrp_elements *elements, wrp_access access, wrp_footprint *footprint,
                              wrp_error *err) {
    if (elements->rank < 1 || elements->rank > WRP_MAX_RANK)
        return WRP_FAIL(err, WRP_MALFORMED, "the rank is %" PRIu64 ", outside 1 to %d", elements->rank, WRP_MAX_RANK);
    for (size_t which = 0; which < WRP_MAX_RANK; which++)
        WRP_TRY_AT(check_axis(elements, which, err), err, "%s", elements->names->view);
    if (elements->reversed >> elements->rank)
        return WRP_FAIL(err, WRP_MALFORMED, "%s reverses an axis that it lacks", elements->names->view);
    WRP_TRY(wrp_footprint_add(footprint, elements->names->view, elements->lowest, wrp_elements_reach(elements), access,
                              err));
    for (size_t which = 0; which < elements->rank; which++)
        if (wrp_ref_present(elements->lists[which]))
            WRP_TRY(wrp_footprint_add(footprint, elements->names->lists[which], elements->lists[which],
                                      sizeof(int32_t) * elements->counts[which], WRP_READS, err));
    return WRP_OK;
}

wrp_status wrp_elements_check_rewriting(const wrp_elements *target, wrp_error *err) {
    uint64_t written, operands = wrp_elements_reach(target);
    for (size_t which = 0; which < target->rank; which++)
        if (wrp_ref_present(target->lists[which])) operands += sizeof(int32_t) * target->counts[which];
    if (wrp_mul(wrp_walk_of(target).visits, target->size, &written) && (written - 1) / MOST_REWRITING < operands)
        return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED,
                    "the elements of dst overlap so much that it would write over %d times its %" PRIu64 " bytes",
                    MOST_REWRITING, operands);
}

/* The first is beyond this release, where what only a descriptor's check finds is the caller's mistake. */
static wrp_status check_ranges(const wrp_taken_view *taken, int rank, wrp_error *err) {
    for (int which = 0; which < rank; which++) {
        if ((taken->shape[which] | taken->strides[which] | taken->counts[which]) > INT32_MAX)
            return WRP_FAIL(err, WRP_UNSUPPORTED, "the extent, stride or list of axis %d is not below 2^31", which);
        if (!taken->shape[which]) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "axis %d has no entries to choose", which);
    }
    return WRP_OK;
}

wrp_status wrp_view_take(const wrp_view *view, const wrp_view *lists, const wrp_element_names *names,
                         wrp_taken_view *out, wrp_error *err) {
    *out = (wrp_taken_view){0};
    if (wrp_view_is_null(view)) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s is absent", names->view);
    for (int which = view->rank; which < WRP_MAX_RANK; which++)
        if (!wrp_view_is_null(&lists[which]))
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s is given, and %s has rank %" PRId32, names->lists[which],
                            names->view, view->rank);
    for (int which = 0; which < view->rank; which++) {
        int64_t stride = view->shape[which] > 1 ? view->strides[which] : 0;
        out->shape[which] = (uint64_t)view->shape[which];
        out->strides[which] = stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
        out->reversed |= (uint64_t)(stride < 0) << which;
        out->counts[which] = wrp_view_is_null(&lists[which]) ? out->shape[which] : wrp_scalar_count(&lists[which]);
        out->is_empty |= !out->counts[which];
    }
    if (!out->is_empty) WRP_TRY_AT(check_ranges(out, view->rank, err), err, "%s", names->view);
    return WRP_OK;
}

wrp_status wrp_binding_check_strides(const wrp_binding *binding, wrp_status status, wrp_error *err) {
    const wrp_array_type *array = &binding->array;
    const wrp_ref no_lists[] = {WRP_NO_REF, WRP_NO_REF, WRP_NO_REF, WRP_NO_REF};
    uint64_t strides[WRP_MAX_RANK] = {0}, size = wrp_type_size(array->type) * array->lanes, dense_stride = size;
    bool is_contiguous = true, is_too_wide = size > UINT32_MAX;
    for (uint32_t which = array->rank; which--; dense_stride *= array->shape[which]) {
        uint64_t stride = (uint64_t)binding->strides[which];
        strides[which] = binding->strides[which] < 0 ? -stride : stride;
        is_contiguous &= array->shape[which] == 1 || stride == dense_stride;
        is_too_wide |= (array->shape[which] | strides[which]) > INT32_MAX;
    }
    if (is_contiguous) return WRP_OK;
    if (is_too_wide) return WRP_FAIL(err, status, "an extent or stride is not below 2^31, or an element 2^32");
    wrp_elements target = {.lists = no_lists,
                           .shape = array->shape,
                           .strides = strides,
                           .counts = array->shape,
                           .rank = array->rank,
                           .size = size};
    if (wrp_elements_check_rewriting(&target, NULL) == WRP_OK) return WRP_OK;
    return WRP_FAIL(err, status, "its elements overlap so much that they are over %d times its bytes", MOST_REWRITING);
}
