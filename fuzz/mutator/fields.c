#include "fuzz/mutator/fields.h"

#include "engine/ops/descriptor.h"
#include "fuzz/loader/choices.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_OWN_FIELDS = 14,
    LONGEST_TAIL = 512
};

// clang-format off
#define VIEW_AXIS(n) {VIEW_SHAPE_AT + 8 * (n), 8, QUANTITY}, {VIEW_STRIDES_AT + 8 * (n), 8, QUANTITY}
#define OBJECT_ARRAY(n) \
    {OBJECT_ARRAYS_AT + OBJECT_ARRAY_SIZE * (n), 4, REGION_ID}, {OBJECT_ARRAYS_AT + OBJECT_ARRAY_SIZE * (n) + 4, 8, OFFSET}
// clang-format on

static const field own_fields[][MOST_OWN_FIELDS] = {
    [MODULE] = {{0, 4, CODE}, {MODULE_OPTIONS_AT + 1, 1, CODE}},
    [KERNEL] = {{0, 4, QUANTITY}, {4, 4, QUANTITY}, {8, 4, QUANTITY}},
    [BINDING] = {{0, 4, REGION_ID},
                 {4, 1, CODE},
                 {5, 1, CODE},
                 {8, 4, QUANTITY},
                 {12, 8, QUANTITY},
                 {20, 8, QUANTITY},
                 {28, 8, QUANTITY},
                 {36, 8, QUANTITY}},
    [MESH] = {{0, 4, QUANTITY},
              {4, 4, QUANTITY},
              {8, 1, CODE},
              {9, 1, CODE},
              {10, 2, QUANTITY},
              {12, 4, REGION_ID},
              {16, 4, REGION_ID},
              {20, 4, REGION_ID},
              {MESH_HANDLE_AT, 8, HANDLE}},
    [SLOT] = {{0, 4, REGION_ID}, {4, 8, OFFSET}, {SLOT_STEP_AT, 8, QUANTITY}, {SLOT_COUNT_AT, 8, QUANTITY}},
    [HOST_REGION] = {{0, 4, REGION_ID}},
    [SOURCE_MODULE] = {{0, 4, PLACE_IN_LIST}},
    [VIEW_BINDING] = {{0, 4, REGION_ID},
                      {VIEW_OFFSET_AT, 8, OFFSET},
                      {VIEW_TYPE_AT, 1, CODE},
                      {VIEW_TYPE_AT + 1, 1, CODE},
                      {VIEW_TYPE_AT + 4, 4, QUANTITY},
                      VIEW_AXIS(0),
                      VIEW_AXIS(1),
                      VIEW_AXIS(2),
                      VIEW_AXIS(3)},
    [NAMED_VALUE] = {{0, 1, CODE}},
    [OBJECT] = {{0, 1, CODE},
                {OBJECT_WINDING_AT, 1, CODE},
                {OBJECT_ITEMS_AT, 4, QUANTITY},
                {OBJECT_VERTICES_AT, 4, QUANTITY},
                {OBJECT_LEAF_SIZE_AT, 4, QUANTITY},
                {OBJECT_CELLS_AT, 4, QUANTITY},
                {OBJECT_CELLS_AT + 4, 4, QUANTITY},
                {OBJECT_CELLS_AT + 8, 4, QUANTITY},
                OBJECT_ARRAY(0),
                OBJECT_ARRAY(1),
                OBJECT_ARRAY(2)},
    [POINTER_SLOT] = {{POINTER_KIND_AT, 4, CODE},
                      {0, 4, REGION_ID},
                      {POINTER_FIRST_AT, 8, OFFSET},
                      {POINTER_STEP_AT, 8, QUANTITY},
                      {POINTER_COUNT_AT, 8, QUANTITY}},
    [REGION] = {{0, 4, QUANTITY}, {4, 4, QUANTITY}, {REGION_SIZE_AT, 8, QUANTITY}, {REGION_HAS_CONTENTS_AT, 1, CODE}},
    [PRIVATE_SECTION] = {{0, 4, QUANTITY}},
    [ARGUMENT] = {{ARGUMENT_ALIGNMENT_AT, 4, QUANTITY}},
    [RELOCATION] = {{0, 4, QUANTITY},
                    {RELOCATION_KIND_AT, 1, CODE},
                    {RELOCATION_READ_ONLY_AT, 1, CODE},
                    {RELOCATION_ELEMENT_SIZE_AT, 4, QUANTITY},
                    {RELOCATION_REGION_AT, 4, REGION_ID},
                    {RELOCATION_OPERAND_AT, 8, OFFSET}},
    [WHOLE_FILE] = {{HEADER_VERSION_AT, 4, QUANTITY},
                    {HEADER_FLAGS_AT, 4, CODE},
                    {HEADER_DEVICE_AT, 1, CODE},
                    {HEADER_ARCH_AT, 4, CODE}},
};

static void add(fields *list, size_t at, size_t size, role part_role) {
    if (list->count == WRP_COUNT_OF(list->items)) abort(); /* a new operation has more fields than any before */
    if (size) list->items[list->count++] = (field){(uint16_t)at, (uint16_t)size, part_role};
}

static const wrp_op_desc *desc_of(const part *item) {
    const wrp_op_desc *desc = wrp_op_desc_of(opcode_of(item));
    return desc;
}

static void add_record_fields(fields *list, const wrp_op_desc *desc) {
    for (const wrp_field *entry = desc->fields; entry->name; entry++) {
        size_t size = wrp_wire_size(entry->wire);
        if (entry->wire != WRP_WIRE_REF) {
            add(list, entry->at, size, entry->wire == WRP_WIRE_OBJECT ? PLACE_IN_LIST : size == 1 ? CODE : QUANTITY);
            continue;
        }
        add(list, entry->at, 4, REGION_ID);
        if (entry->offset_at) add(list, entry->offset_at, 8, OFFSET);
    }
}

fields fields_of(const part *item) {
    fields list;
    list.count = 0;
    for (const field *own = own_fields[item->kind]; own < own_fields[item->kind] + MOST_OWN_FIELDS && own->size; own++)
        list.items[list.count++] = *own;
    if (desc_of(item)) add_record_fields(&list, desc_of(item));
    uint64_t relocates = item->kind == RELOCATION ? part_number(item, RELOCATION_KIND_AT, 1) : 0;
    if (relocates == WRP_PATCH_HANDLE) list.items[list.count - 1].role = HANDLE;
    if (relocates == RELOCATION_OF_A_VALUE) list.items[list.count - 1].role = PLACE_IN_LIST;
    for (size_t i = 0; item->kind == WHOLE_FILE && i < sizeof(choices); i++)
        add(&list, HEADER_RESERVED_AT + i, 1, CHOICE);
    return list;
}

void set_record_field(part *record, const char *name, uint64_t value) {
    for (const wrp_field *entry = desc_of(record)->fields; entry->name; entry++)
        if (strcmp(entry->name, name) == 0)
            part_set(record, entry->at, entry->wire == WRP_WIRE_REF ? 4 : wrp_wire_size(entry->wire), value);
}

void set_view_field(part *record, const char *side, const char *stem, size_t axis, uint64_t value) {
    char name[32];
    snprintf(name, sizeof name, axis < WRP_MAX_RANK ? "%s%s[%zu]" : "%s%s", side, stem, axis);
    set_record_field(record, name, value);
}

static void settle_threads(part *launch) {
    uint64_t threads = 1;
    for (uint64_t axis = 0; axis < WRP_MIN(part_number(launch, LAUNCH_RANK_AT, 4), WRP_MAX_RANK); axis++)
        threads *= part_number(launch, LAUNCH_EXTENTS_AT + 4 * axis, 4);
    part_set(launch, LAUNCH_THREADS_AT, 8, threads);
}

static void settle_tail(part *record, const wrp_op_desc *desc) {
    void *decoded = tree_memory(desc->struct_size);
    for (const wrp_field *entry = desc->fields; entry->name; entry++) {
        if (entry->wire == WRP_WIRE_REF)
            WRP_MEMBER(wrp_ref, decoded, entry)->region = (int32_t)part_number(record, entry->at, 4);
        else if (wrp_wire_size(entry->wire))
            *WRP_MEMBER(uint64_t, decoded, entry) = part_number(record, entry->at, wrp_wire_size(entry->wire));
    }
    uint64_t size = desc->tail_size(decoded, LONGEST_TAIL);
    if (size <= LONGEST_TAIL) blob_resize(&record->blobs[CONTENTS], size);
}

void settle_record(part *record) {
    const wrp_op_desc *desc = desc_of(record);
    if (desc && desc->tail_size) settle_tail(record, desc);
    if (opcode_of(record) == WRP_OP_LAUNCH) settle_threads(record);
}
