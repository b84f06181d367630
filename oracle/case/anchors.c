#include "oracle/case/anchors.h"

#include <string.h>

/* In decimal, a traced handle ends in its object's index, and a pointer in its block's and twelve digits of offset. */
#define FIRST_OBJECT_NAME UINT64_C(9000000000000000000)
#define FIRST_BLOCK_NAME UINT64_C(8000000000000000000)
#define BLOCK_NAME_STEP UINT64_C(1000000000000)

uint64_t *traced_anchors(pool *memory, const wrp_case *t) {
    uint64_t *names = pool_take(memory, anchor_count(t), sizeof *names);
    for (size_t i = 0; i < t->objects.count; i++) names[i] = FIRST_OBJECT_NAME + i;
    for (size_t i = 0; i < t->blocks.count; i++) names[anchor_of_block(t, i)] = FIRST_BLOCK_NAME + i * BLOCK_NAME_STEP;
    return names;
}

static void store_shape(const wrp_view *view, uint8_t *bytes) {
    wrp_array array;
    memset(&array, 0, sizeof array);
    array.rank = (uint16_t)view->rank;
    array.flags = view->flags & WRP_VIEW_RETAIN_GRAD ? WRP_ARRAY_RETAIN_GRAD : 0;
    for (int axis = 0; axis < view->rank; axis++) {
        array.shape[axis] = (int32_t)view->shape[axis];
        array.strides[axis] = (int32_t)view->strides[axis];
    }
    memcpy(bytes, &array, sizeof array);
}

void store_anchors(const wrp_case *t, size_t block, uint8_t *bytes, const uint64_t *anchors) {
    EACH (array, t->stored_arrays)
        if (array->block == block) store_shape(&array->view, bytes + array->offset);
    EACH (slot, t->slots) {
        if (slot->block != block) continue;
        uint64_t value = slot->object   ? anchors[slot->object->index]
                         : slot->target ? anchors[anchor_of_block(t, slot->target->block)] + slot->target_offset
                                        : 0;
        memcpy(bytes + slot->offset, &value, sizeof value);
    }
}

static uint64_t exchanged_handle(const wrp_case *t, uint64_t value, const uint64_t *anchors, const uint64_t *others) {
    for (size_t i = 0; i < t->objects.count; i++)
        if (value == anchors[i]) return others[i];
    return value;
}

static uint64_t exchanged_pointer(const wrp_case *t, uint64_t value, const uint64_t *anchors, const uint64_t *others) {
    for (size_t i = 0; i < t->blocks.count; i++) {
        uint64_t offset = value - anchors[anchor_of_block(t, i)];
        if (t->blocks.items[i].is_target && offset < t->blocks.items[i].size)
            return others[anchor_of_block(t, i)] + offset;
    }
    return value;
}

void exchange_anchors(const wrp_case *t, size_t block, uint8_t *bytes, const uint64_t *anchors,
                      const uint64_t *others) {
    EACH (slot, t->slots) {
        uint64_t value;
        if (slot->block != block) continue;
        memcpy(&value, bytes + slot->offset, sizeof value);
        value = (slot->is_pointer ? exchanged_pointer : exchanged_handle)(t, value, anchors, others);
        memcpy(bytes + slot->offset, &value, sizeof value);
    }
}

bool has_slots(const wrp_case *t, size_t block) {
    EACH (slot, t->slots)
        if (slot->block == block) return true;
    return false;
}
