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

/* Kernels do not look at the rank, so the axes past it count too. */
static wrp_status check_reach(const wrp_program *program, const wrp_array *array, const char *what, wrp_ref origin,
                              wrp_error *err) {
    uint64_t above = 0, below = 0;
    for (int axis = 0; axis < WRP_MAX_RANK; axis++) {
        if (array->shape[axis] < 0)
            return WRP_FAIL(err, WRP_MALFORMED, "extent %d is %" PRId32, axis, array->shape[axis]);
        int64_t reach = (int64_t)WRP_MAX(array->shape[axis] - 1, 0) * array->strides[axis];
        *(reach < 0 ? &below : &above) += (uint64_t)imaxabs(reach);
    }
    const wrp_region *region = &program->regions.items[origin.region];
    if (is_empty(array->shape, array->rank) || (below <= origin.offset && above < region->size - origin.offset))
        return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "its %s overrun region %" PRIu32 ", which has %" PRIu64 " bytes: they start from %" PRIu64
                    " bytes before offset %" PRIu64 " to %" PRIu64 " after it",
                    what, region->id, region->size, below, origin.offset, above);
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
        WRP_TRY(check_reach(footprint->program, &array, names[i], pointers[i].target, err));
    }
    /* Only a warning, since two null handles and some numbers can look the same. */
    if (pointers->kind == WRP_PATCH_NULL && array.rank >= 1 && array.rank <= WRP_MAX_RANK &&
        !is_empty(array.shape, array.rank))
        footprint->warning = "an array has elements and no memory, so a kernel that uses it crashes";
    return WRP_OK;
}

static wrp_status check_indexed(const wrp_program *program, const wrp_argument *argument, const wrp_patch *pointers,
                                wrp_error *err) {
    wrp_indexed_array indexed;
    memcpy(&indexed, argument->value + pointers->at, sizeof indexed);
    for (int axis = 0; axis < WRP_MAX_RANK; axis++) {
        const wrp_patch *list = &pointers[ARRAY_POINTERS + axis];
        if (list->kind != WRP_PATCH_ADDRESS) continue;
        uint64_t size = (uint32_t)indexed.shape[axis] * sizeof(int32_t);
        WRP_TRY(wrp_span_check(program, "an index list", list->target, size, err));
    }
    return WRP_OK;
}

/* An array, two null handles and another array have the same relocations as an indexed array. */
static bool may_be_two_arrays(const wrp_argument *argument, uint32_t first) {
    const wrp_patch *lists = &argument->patches[first + ARRAY_POINTERS];
    return lists[0].kind == WRP_PATCH_NULL && lists[1].kind == WRP_PATCH_NULL &&
           has_struct(argument, first + INDEXED_POINTERS - ARRAY_POINTERS, lists[2].at, ARRAY_POINTERS,
                      sizeof(wrp_array));
}

/* `used` is how many relocations belong to what starts at the `first`. */
static wrp_status check_at(const wrp_argument *argument, uint32_t first, uint32_t *used, wrp_footprint *footprint,
                           wrp_error *err) {
    const wrp_patch *pointers = &argument->patches[first];
    *used = 1;
    if (!has_struct(argument, first, pointers->at, ARRAY_POINTERS, sizeof(wrp_array))) return WRP_OK;
    *used = ARRAY_POINTERS;
    WRP_TRY(check_array(argument, pointers, footprint, err));
    if (!has_struct(argument, first + ARRAY_POINTERS, pointers->at + sizeof(wrp_array), WRP_MAX_RANK,
                    sizeof(wrp_indexed_array) - sizeof(wrp_array)))
        return WRP_OK;
    *used = INDEXED_POINTERS;
    return may_be_two_arrays(argument, first) ? WRP_OK : check_indexed(footprint->program, argument, pointers, err);
}

wrp_status wrp_argument_check_arrays(const wrp_argument *argument, wrp_footprint *footprint, wrp_error *err) {
    for (uint32_t first = 0, used; first < argument->patch_count; first += used)
        WRP_TRY_AT(check_at(argument, first, &used, footprint, err), err, "the array at its offset %" PRIu32,
                   argument->patches[first].at);
    return WRP_OK;
}
