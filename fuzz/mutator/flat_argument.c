#include "fuzz/mutator/flat_argument.h"

#include "engine/base/checked.h"
#include "engine/ops/ops.h"
#include "wrp_kernel.h"

enum {
    VALUE_ROOM = FLAT_ELEMENT_SIZE_AT - FLAT_EXTENTS_AT
};

static void add_pointer(part *argument, size_t at, uint64_t region, uint64_t offset) {
    part *relocation = parts_append(&argument->lists[0], part_create(RELOCATION, 0));
    part_set(relocation, 0, 4, at);
    part_set(relocation, RELOCATION_REGION_AT, 4, region);
    part_set(relocation, RELOCATION_OPERAND_AT, 8, offset);
    part_set(relocation, RELOCATION_KIND_AT, 1, region == UINT32_MAX ? WRP_PATCH_NULL : WRP_PATCH_ADDRESS);
}

part *argument_from_flat(const uint8_t *entry) {
    part *argument = part_create(ARGUMENT, 0);
    uint64_t offset_or_size = number_at(entry, FLAT_OFFSET_AT, 8);
    part_set(argument, 0, 2, number_at(entry, FLAT_NUMBER_AT, 2));
    part_set(argument, ARGUMENT_ENTRY_SIZE, 4, number_at(entry, FLAT_ELEMENT_SIZE_AT, 4));
    if (!entry[0]) {
        argument->blobs[CONTENTS] = blob_of(entry + FLAT_EXTENTS_AT, WRP_MIN(offset_or_size, VALUE_ROOM));
        return argument;
    }
    blob_resize(&argument->blobs[CONTENTS], sizeof(wrp_array));
    wrp_array *array = (wrp_array *)argument->blobs[CONTENTS].data;
    array->rank = entry[FLAT_RANK_AT];
    for (size_t axis = 0; axis < WRP_MAX_RANK; axis++) {
        array->shape[axis] = (int32_t)number_at(entry, FLAT_EXTENTS_AT + 8 * axis, 4);
        array->strides[axis] = (int32_t)number_at(entry, FLAT_STRIDES_AT + 8 * axis, 4);
    }
    add_pointer(argument, offsetof(wrp_array, data), number_at(entry, FLAT_REGION_AT, 4), offset_or_size);
    add_pointer(argument, offsetof(wrp_array, grad), UINT32_MAX, 0);
    return argument;
}

static void put_array(uint8_t *entry, blob value, const part *pointer) {
    wrp_array array;
    memcpy(&array, value.data, sizeof array);
    entry[0] = 1;
    entry[FLAT_RANK_AT] = (uint8_t)array.rank;
    if (part_number(pointer, RELOCATION_KIND_AT, 1) == WRP_PATCH_ADDRESS)
        set_number(entry, FLAT_REGION_AT, 4, part_number(pointer, RELOCATION_REGION_AT, 4));
    set_number(entry, FLAT_OFFSET_AT, 8, part_number(pointer, RELOCATION_OPERAND_AT, 8));
    for (size_t axis = 0; axis < WRP_MAX_RANK; axis++) {
        set_number(entry, FLAT_EXTENTS_AT + 8 * axis, 8, (uint64_t)array.shape[axis]);
        set_number(entry, FLAT_STRIDES_AT + 8 * axis, 8, (uint64_t)array.strides[axis]);
    }
}

blob flat_entry_of(const part *argument) {
    blob entry = {tree_memory(FLAT_ENTRY_SIZE), FLAT_ENTRY_SIZE}, value = argument->blobs[CONTENTS];
    const part *first = argument->lists[0].count ? argument->lists[0].items[0] : NULL;
    set_number(entry.data, FLAT_NUMBER_AT, 2, part_number(argument, 0, 2));
    set_number(entry.data, FLAT_REGION_AT, 4, UINT32_MAX);
    set_number(entry.data, FLAT_ELEMENT_SIZE_AT, 4, part_number(argument, ARGUMENT_ENTRY_SIZE, 4));
    if (first && value.size >= sizeof(wrp_array)) {
        put_array(entry.data, value, first);
        return entry;
    }
    set_number(entry.data, FLAT_OFFSET_AT, 8, value.size);
    if (value.size) memcpy(entry.data + FLAT_EXTENTS_AT, value.data, WRP_MIN(value.size, VALUE_ROOM));
    if (first && part_number(first, RELOCATION_KIND_AT, 1) == WRP_PATCH_HANDLE)
        set_number(entry.data, FLAT_EXTENTS_AT, 8, part_number(first, RELOCATION_OPERAND_AT, 8));
    return entry;
}
