#include "fuzz/mutator/tables.h"

#include "engine/base/checked.h"
#include "engine/ops/ops.h"
#include "fuzz/mutator/create.h"
#include "fuzz/mutator/records.h"
#include "fuzz/mutator/values.h"

enum {
    WORD = sizeof(uint64_t),
    LARGEST_TABLE = 256
};

/* Another region with the same slots, whose first entry is that of none or of the original. */
static uint64_t add_twin(part *file, const part *table) {
    static const part_kind kinds[] = {SLOT, POINTER_SLOT};
    part *twin = part_copy(table);
    uint64_t id = unused_region_id(file);
    part_set(twin, 0, 4, id);
    if (twin->blobs[CONTENTS].size >= WORD && one_in(2)) set_number(twin->blobs[CONTENTS].data, 0, WORD, 0);
    parts_append(&file->lists[REGION], twin);
    for (size_t i = 0; i < WRP_COUNT_OF(kinds); i++) {
        parts *slots = &file->lists[kinds[i]];
        for (size_t k = slots->count; k--;)
            if (part_number(slots->items[k], 0, 4) == part_number(table, 0, 4))
                part_set(parts_append(slots, part_copy(slots->items[k])), 0, 4, id);
    }
    return id;
}

static part *whole_copy(uint64_t dst, uint64_t src, uint64_t size) {
    part *copy = part_create(RECORD, WRP_OP_MEMCPY);
    set_record_field(copy, "dst", dst);
    set_record_field(copy, "src", src);
    set_record_field(copy, "size", size);
    return copy;
}

static void set_entries(part *record, const char *side, uint64_t count, uint64_t step) {
    for (size_t axis = 0; axis < WRP_MAX_RANK; axis++) set_view_field(record, side, "indices", axis, UINT32_MAX);
    set_view_field(record, side, "shape", 0, count);
    set_view_field(record, side, "strides", 0, step);
    set_view_field(record, "", "counts", 0, count);
    set_record_field(record, "rank", 1);
}

/* Of the front of each entry, which is mostly whole words. */
static part *strided_work(part *file, uint32_t opcode, uint64_t dst, uint64_t src, uint64_t size, uint64_t step) {
    uint64_t element_size = one_in(6) ? 1 + below(step) : one_in(2) ? WORD : step;
    part *record = part_create(RECORD, opcode);
    admit_opcode(file, opcode);
    set_record_field(record, "dst", dst);
    set_record_field(record, "src", src);
    set_record_field(record, opcode == WRP_OP_ARRAY_FILL ? "value_size" : "element_size", element_size);
    set_entries(record, opcode == WRP_OP_ARRAY_FILL ? "" : "dst_", size / step, step);
    if (opcode == WRP_OP_ARRAY_COPY) set_entries(record, "src_", size / step, step);
    set_record_field(record, "src_reversed", below(2));
    settle_record(record);
    return record;
}

static part *launch_given(part *file, uint64_t table) {
    part *launch = create_record(file, WRP_OP_LAUNCH);
    parts inside = parts_within(launch);
    for (size_t i = 0; i < inside.count; i++)
        if (inside.items[i]->kind == RELOCATION &&
            part_number(inside.items[i], RELOCATION_KIND_AT, 1) == WRP_PATCH_ADDRESS)
            part_set(inside.items[i], RELOCATION_REGION_AT, 4, table);
    return launch;
}

void add_table_work(part *file, parts *records) {
    static const uint32_t opcodes[] = {WRP_OP_MEMCPY, WRP_OP_ARRAY_COPY, WRP_OP_ARRAY_COPY, WRP_OP_ARRAY_FILL};
    const part *slot = existing_or_new(file, tree_has_additions(file) && !one_in(3) ? POINTER_SLOT : SLOT);
    const part *table = find_region(file, part_number(slot, 0, 4));
    if (!table || region_size(table) < WORD || region_size(table) > LARGEST_TABLE) return;
    uint64_t size = region_size(table),
             step = part_number(slot, slot->kind == SLOT ? SLOT_STEP_AT : POINTER_STEP_AT, 8);
    if (step < WORD || step > size) step = WORD;
    uint32_t opcode = ONE_OF(opcodes);
    uint64_t src = part_number(table, 0, 4),
             dst = opcode == WRP_OP_ARRAY_FILL || one_in(4) ? src : add_twin(file, table);
    parts_append(records, opcode == WRP_OP_MEMCPY ? whole_copy(dst, src, size)
                                                  : strided_work(file, opcode, dst, src, size, step));
    parts_append(records, launch_given(file, dst));
}
