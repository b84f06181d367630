#include "engine/ops/array_arguments.h"

#include "wrp_kernel.h"

enum {
    ARRAY_POINTERS = 2,
    INDEXED_POINTERS = ARRAY_POINTERS + WRP_MAX_RANK
};

/* Whether there is a struct of `size` bytes at `at`, with `count` relocations at its front, from the `first` on, and no
 * others. */
static bool has_struct(const wrp_argument *argument, uint32_t first, uint64_t at, uint32_t count, uint64_t size) {
    if (count > argument->patch_count - first) return false;
    for (uint32_t i = 0; i < count; i++) {
        const wrp_patch *patch = &argument->patches[first + i];
        if (patch->at != at + i * sizeof(void *) || patch->kind == WRP_PATCH_HANDLE) return false;
    }
    return at + size <= (first + count < argument->patch_count ? argument->patches[first + count].at : argument->size);
}

static bool is_empty(const int32_t *shape, uint16_t rank) {
    for (uint16_t axis = 0; axis < rank; axis++)
        if (!shape[axis]) return true;
    return false;
}

/* From the first element to the start of the lowest, and of the highest. */
typedef struct reach {
    uint64_t below, above;
} reach;

/* Kernels go by the rank that they were compiled for, so the axes past the array's own count too, and one that makes it
 * empty may not. */
static reach reach_of(const wrp_array *array) {
    reach total = {0};
    for (int axis = 0; axis < WRP_MAX_RANK; axis++) {
        int64_t along = (int64_t)WRP_MAX(array->shape[axis] - 1, 0) * array->strides[axis];
        *(along < 0 ? &total.below : &total.above) += (uint64_t)imaxabs(along);
    }
    return total;
}

static wrp_status check_reach(const wrp_array *array, const char *what, wrp_ref origin, wrp_footprint *footprint,
                              wrp_error *err) {
    for (int axis = 0; axis < WRP_MAX_RANK; axis++)
        if (array->shape[axis] < 0)
            return WRP_FAIL(err, WRP_MALFORMED, "extent %d is %" PRId32, axis, array->shape[axis]);
    uint64_t above = reach_of(array).above, below = reach_of(array).below;
    const wrp_region *region = &footprint->program->regions.items[origin.region];
    bool starts_inside = below <= origin.offset;
    if (is_empty(array->shape, array->rank)) {
        if (array->shape[0] && (!starts_inside || above > region->size - origin.offset))
            footprint->warning = "an array is empty, and its other axes overrun its region";
        return WRP_OK;
    }
    if (starts_inside && above < region->size - origin.offset) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "its %s overrun region %" PRIu32 ", which has %" PRIu64 " bytes: one starts at offset %" PRIu64
                    " %c %" PRIu64 ". Warp saves too little of a transposed or broadcast array that it does not own; "
                    "copy such an array, and recapture",
                    what, region->id, region->size, origin.offset, starts_inside ? '+' : '-',
                    starts_inside ? above : below);
}

bool wrp_array_is_inside(const wrp_program *program, const wrp_array *array, wrp_ref origin) {
    return array->rank <= WRP_MAX_RANK &&
           check_reach(array, "", origin, &(wrp_footprint){.program = program}, NULL) == WRP_OK;
}

/* Two null handles and some numbers have the same relocations, but hardly these bytes. */
static bool is_surely_filled(const wrp_array *array) {
    for (int axis = 0; axis < WRP_MAX_RANK; axis++)
        if (axis < array->rank ? array->shape[axis] <= 0 : array->shape[axis] || array->strides[axis]) return false;
    return array->rank >= 1 && array->rank <= WRP_MAX_RANK;
}

/* Two small integers side by side are not. */
static bool is_like_an_address(const void *pointer) {
    uint64_t bits = (uintptr_t)pointer;
    return !(bits >> 56) && (bits >> 44 || (uint32_t)bits >> 20);
}

bool wrp_starts_with_array(wrp_bytes bytes) {
    wrp_array array;
    if (bytes.size < sizeof array) return false;
    /* First, since every word of a file's data comes here. */
    memcpy(&array.rank, (const uint8_t *)bytes.data + offsetof(wrp_array, rank), sizeof array.rank);
    if (array.rank < 1 || array.rank > WRP_MAX_RANK) return false;
    memcpy(&array, bytes.data, sizeof array);
    return is_like_an_address(array.data) && (!array.grad || is_like_an_address(array.grad)) &&
           is_surely_filled(&array);
}

static wrp_status check_array(const wrp_argument *argument, const wrp_patch *pointers, wrp_footprint *footprint,
                              wrp_error *err) {
    static const char *const names[ARRAY_POINTERS] = {"elements", "gradients"};
    wrp_array array;
    memcpy(&array, argument->value + pointers->at, sizeof array);
    for (size_t i = 0; i < ARRAY_POINTERS; i++) {
        if (pointers[i].kind != WRP_PATCH_ADDRESS) continue;
        if (array.rank > WRP_MAX_RANK)
            return WRP_FAIL(err, WRP_MALFORMED, "its rank is %u, above %d", array.rank, WRP_MAX_RANK);
        WRP_TRY(check_reach(&array, names[i], pointers[i].target, footprint, err));
    }
    if (pointers->kind == WRP_PATCH_NULL && is_surely_filled(&array))
        footprint->warning = "an array has elements and no memory, so a kernel that uses it crashes";
    return WRP_OK;
}

static wrp_status check_indexed(const wrp_program *program, const wrp_argument *argument, const wrp_patch *pointers,
                                wrp_error *err) {
    wrp_indexed_array indexed;
    memcpy(&indexed, argument->value + pointers->at, sizeof indexed);
    int direct_overrun = -1;
    bool has_list = false; /* without one, it may be an array and four null handles */
    for (int axis = 0; axis < WRP_MAX_RANK; axis++) {
        const wrp_patch *list = &pointers[ARRAY_POINTERS + axis];
        uint64_t extent = (uint32_t)indexed.shape[axis];
        has_list |= list->kind == WRP_PATCH_ADDRESS;
        if (list->kind == WRP_PATCH_ADDRESS)
            WRP_TRY(wrp_span_check(program, "an index list", list->target, extent * sizeof(int32_t), err));
        else if (extent > (uint32_t)indexed.array.shape[axis])
            direct_overrun = axis;
    }
    if (!has_list || direct_overrun < 0) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "axis %d has no index list, and its extent %" PRId32 " overruns the array's %" PRId32,
                    direct_overrun, indexed.shape[direct_overrun], indexed.array.shape[direct_overrun]);
}

/* An array, two null handles and another array have the same relocations as an indexed array. */
static bool may_be_two_arrays(const wrp_argument *argument, uint32_t first) {
    const wrp_patch *lists = &argument->patches[first + ARRAY_POINTERS];
    return lists[0].kind == WRP_PATCH_NULL && lists[1].kind == WRP_PATCH_NULL &&
           has_struct(argument, first + INDEXED_POINTERS - ARRAY_POINTERS, lists[2].at, ARRAY_POINTERS,
                      sizeof(wrp_array));
}

/* How many relocations belong to what starts at the `first`. */
static uint32_t pointers_of_struct(const wrp_argument *argument, uint32_t first) {
    uint64_t at = argument->patches[first].at;
    if (!has_struct(argument, first, at, ARRAY_POINTERS, sizeof(wrp_array))) return 1;
    return has_struct(argument, first + ARRAY_POINTERS, at + sizeof(wrp_array), WRP_MAX_RANK,
                      sizeof(wrp_indexed_array) - sizeof(wrp_array))
               ? INDEXED_POINTERS
               : ARRAY_POINTERS;
}

static bool is_indexed(const wrp_argument *argument, uint32_t first, uint32_t count) {
    return count == INDEXED_POINTERS && !may_be_two_arrays(argument, first);
}

/* Setting a named value must not undo the check of an array. `use` comes back at the first that is not before it. */
static bool has_named_part(const wrp_argument *argument, const wrp_patch *pointers, uint32_t count, uint32_t *use) {
    bool has_memory = false, has_lists = false;
    for (uint32_t i = 0; i < count; i++)
        *(i < ARRAY_POINTERS ? &has_memory : &has_lists) |= pointers[i].kind == WRP_PATCH_ADDRESS;
    while (*use < argument->value_count && argument->values[*use].at < pointers->at) ++*use;
    uint64_t size = has_lists ? sizeof(wrp_indexed_array) : has_memory ? sizeof(wrp_array) : 0;
    return *use < argument->value_count && argument->values[*use].at - pointers->at < size;
}

static wrp_status check_at(const wrp_argument *argument, uint32_t first, uint32_t count, uint32_t *use,
                           wrp_footprint *footprint, wrp_error *err) {
    const wrp_patch *pointers = &argument->patches[first];
    if (count == 1) return WRP_OK;
    if (has_named_part(argument, pointers, count, use)) return WRP_FAIL(err, WRP_MALFORMED, "a named value lies in it");
    WRP_TRY(check_array(argument, pointers, footprint, err));
    return is_indexed(argument, first, count) ? check_indexed(footprint->program, argument, pointers, err) : WRP_OK;
}

wrp_status wrp_argument_check_arrays(const wrp_argument *argument, wrp_footprint *footprint, wrp_error *err) {
    for (uint32_t first = 0, count, use = 0; first < argument->patch_count; first += count) {
        count = pointers_of_struct(argument, first);
        WRP_TRY_AT(check_at(argument, first, count, &use, footprint, err), err, "the array at its offset %" PRIu32,
                   argument->patches[first].at);
    }
    return WRP_OK;
}

static void narrow_to_array(wrp_span *span, const uint8_t *bytes, const wrp_patch *pointer) {
    wrp_array array;
    memcpy(&array, bytes, sizeof array);
    if (is_empty(array.shape, array.rank)) return;
    reach around = reach_of(&array);
    span->start.offset = pointer->target.offset - around.below;
    span->size -= span->start.offset;
    if (pointer->element_size) span->size = WRP_MIN(span->size, around.below + around.above + pointer->element_size);
}

static void narrow_to_list(wrp_span *span, const uint8_t *bytes, const wrp_patch *pointer, uint32_t axis) {
    wrp_indexed_array indexed;
    memcpy(&indexed, bytes, sizeof indexed);
    *span = (wrp_span){span->name, pointer->target, (uint32_t)indexed.shape[axis] * sizeof(int32_t), WRP_READS};
}

wrp_status wrp_argument_each_span(const wrp_program *program, const wrp_argument *argument,
                                  wrp_status (*visit)(void *user, const wrp_span *span), void *user) {
    for (uint32_t first = 0, count; first < argument->patch_count; first += count) {
        const uint8_t *bytes = argument->value + argument->patches[first].at;
        count = pointers_of_struct(argument, first);
        for (uint32_t i = 0; i < count; i++) {
            const wrp_patch *pointer = &argument->patches[first + i];
            if (pointer->kind != WRP_PATCH_ADDRESS) continue;
            wrp_span span = {"an argument",
                             {pointer->target.region, 0},
                             program->regions.items[pointer->target.region].size,
                             pointer->read_only ? WRP_READS : WRP_UPDATES};
            if (count > 1 && i < ARRAY_POINTERS)
                narrow_to_array(&span, bytes, pointer);
            else if (is_indexed(argument, first, count))
                narrow_to_list(&span, bytes, pointer, i - ARRAY_POINTERS);
            WRP_TRY(visit(user, &span));
        }
    }
    return WRP_OK;
}
