#include "fuzz/seeds/distil.h"

#include "engine/base/digest.h"
#include "engine/ops/ops.h"
#include "fuzz/mutator/create.h"
#include "fuzz/mutator/fields.h"
#include "fuzz/mutator/import.h"
#include "fuzz/mutator/records.h"
#include "fuzz/mutator/streams.h"
#include "fuzz/mutator/tables.h"

static part *empty_file(const part *capture) {
    part *file = part_create(WHOLE_FILE, 0);
    memcpy(file->fixed.data, capture->fixed.data, HEADER_SIZE);
    file->blobs[FILE_PRODUCER] = capture->blobs[FILE_PRODUCER];
    return file;
}

static void add(part *file, part_kind kind) {
    part *item = create_part(file, kind);
    parts_append(&file->lists[kind], item);
}

part *distil_record(const part *capture, const part *record) {
    part *file = empty_file(capture);
    part *copy = parts_append(&file->lists[RECORD], import_part(file, capture, record));
    parts inside = parts_within(copy);
    /* The objects of a later file came with the record. */
    for (size_t i = 0; !tree_has_additions(file) && i < inside.count; i++) {
        part *item = inside.items[i];
        if (item->kind != RELOCATION || part_number(item, RELOCATION_KIND_AT, 1) != WRP_PATCH_HANDLE) continue;
        if (!file->lists[MESH].count) add(file, MESH);
        part_set(item, RELOCATION_OPERAND_AT, 8, part_number(file->lists[MESH].items[0], MESH_HANDLE_AT, 8));
    }
    add(file, BINDING);
    return file;
}

static uint64_t mixed(uint64_t so_far, uint64_t value) {
    return wrp_digest_of((wrp_bytes){&value, sizeof value}, so_far).low;
}

uint64_t likeness_of(part *record) {
    uint64_t likeness = 0;
    parts inside = parts_within(record);
    for (size_t i = 0; i < inside.count; i++) {
        const part *item = inside.items[i];
        likeness = mixed(mixed(likeness, item->kind), opcode_of(item));
        fields all = fields_of(item);
        for (const field *which = all.items; which < all.items + all.count; which++) {
            uint64_t value = part_number(item, which->at, which->size);
            if (which->role == CODE) likeness = mixed(likeness, value);
            if (which->role == REGION_ID) likeness = mixed(likeness, value == UINT32_MAX);
        }
    }
    return likeness;
}

part *made_up_addition(const part *capture, part_kind kind) {
    part *file = empty_file(capture);
    add(file, kind);
    if (kind == POINTER_SLOT) add_table_work(file, &file->lists[RECORD]);
    while (file->lists[RECORD].count < 2) {
        part *launch = create_record(file, WRP_OP_LAUNCH);
        parts_append(&file->lists[RECORD], launch);
    }
    spread_over_streams(file, &file->lists[RECORD]);
    return file;
}

part *made_up_file(const part *capture) {
    part *file = empty_file(capture);
    add(file, SLOT);
    add(file, RECORD);
    return file;
}
