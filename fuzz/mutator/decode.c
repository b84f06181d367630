#include "engine/base/checked.h"
#include "engine/ops/ops.h"
#include "fuzz/mutator/flat_argument.h"

enum {
    TYPES_FRONT_SIZE = 8,
    MOST_PRIVATE_SECTIONS = 8
};

static blob blob_from(cursor bytes) {
    return blob_of(bytes.data, bytes.size);
}

static cursor take_up_to(cursor *from, uint64_t size) {
    return take(from, WRP_MIN(size, from->size));
}

/* Bytes that are missing stay zero. */
static part *take_fixed(cursor *from, part *item, size_t at, size_t size) {
    if (!from->size) return item;
    cursor bytes = take_up_to(from, size);
    if (bytes.size) memcpy(item->fixed.data + at, bytes.data, bytes.size);
    return item;
}

static part *take_part(cursor *from, part_kind kind, uint32_t opcode) {
    return take_fixed(from, part_create(kind, opcode), 0, fixed_size_of(kind, opcode));
}

static part *decode_module(cursor *from, uint64_t layout) {
    module_entry entry = take_module(from, layout);
    part *module = take_fixed(&entry.arch, part_create(MODULE, 0), 0, MODULE_OPTIONS_AT);
    for (size_t text = 0; text < MODULE_TEXTS; text++) module->blobs[text] = blob_from(entry.texts[text]);
    return take_fixed(&entry.options, module, MODULE_OPTIONS_AT, RECIPE_OPTIONS_SIZE);
}

static part *decode_value(cursor *from) {
    cursor name = take_text(from);
    part *value = take_part(from, NAMED_VALUE, 0);
    value->blobs[BINDING_NAME] = blob_from(name);
    value->blobs[VALUE_BYTES] = blob_from(take_text(from));
    return value;
}

static part *decode_object(cursor *from) {
    part *object = take_part(from, OBJECT, 0);
    object->blobs[CONTENTS] = blob_from(take_up_to(from, take_number(from, 8)));
    return object;
}

static part *decode_entry(cursor *from, part_kind kind, uint64_t layout) {
    if (kind == MODULE) return decode_module(from, layout);
    if (kind == NAMED_VALUE) return decode_value(from);
    if (kind == OBJECT) return decode_object(from);
    part *entry = part_create(kind, 0);
    /* So that it still marks a handle in a version with counts. */
    if (kind == SLOT) part_set(entry, SLOT_COUNT_AT, 8, 1);
    for (size_t text = 0; text < blob_count(entry); text++) entry->blobs[text] = blob_from(take_text(from));
    return take_fixed(from, entry, 0, size_in_metadata(entry, layout));
}

static void decode_metadata(part *file, cursor section) {
    metadata_front front = take_metadata_front(&section, layout_of_tree(file));
    file->blobs[FILE_PRODUCER] = blob_from(front.producer);
    for (part_kind kind = MODULE; kind <= (tree_has_additions(file) ? POINTER_SLOT : SLOT); kind++)
        for (uint64_t left = kind <= SLOT ? front.counts[kind] : take_number(&section, 4); left && section.size; left--)
            parts_append(&file->lists[kind], decode_entry(&section, kind, layout_of_tree(file)));
    file->blobs[SECTION_METADATA - 1] = blob_from(section);
}

static void decode_types(part *file, cursor section) {
    take(&section, TYPES_FRONT_SIZE);
    for (size_t i = 0; i < file->lists[BINDING].count; i++)
        take_fixed(&section, file->lists[BINDING].items[i], BINDING_TYPE_AT, BINDING_TYPE_SIZE);
}

static void decode_memory(part *file, cursor section) {
    for (uint64_t left = take_number(&section, 4); left && section.size; left--) {
        part *region = parts_append(&file->lists[REGION], take_part(&section, REGION, 0));
        if (part_number(region, REGION_HAS_CONTENTS_AT, 1))
            region->blobs[CONTENTS] = blob_from(take_up_to(&section, part_number(region, REGION_SIZE_AT, 8)));
    }
    file->blobs[SECTION_MEMORY - 1] = blob_from(section);
}

static part *decode_launch(cursor *tail, uint64_t layout) {
    part *launch = take_fixed(tail, part_create(RECORD, WRP_OP_LAUNCH), 0,
                              layout < FIRST_WITH_FULL_LAUNCH ? LAUNCH_LOOPING_AT : LAUNCH_FORWARD_AT);
    take_fixed(tail, launch, LAUNCH_FORWARD_AT, launch_size_from_forward(layout));
    cursor counts = {launch->fixed.data + LAUNCH_COUNTS_AT, launch->fixed.size - LAUNCH_COUNTS_AT, false};
    launch->blobs[LAUNCH_KEY] = blob_from(take(tail, take_number(&counts, 2)));
    launch->blobs[LAUNCH_MODULE] = blob_from(take(tail, take_number(&counts, 2)));
    uint64_t argument_count = take_number(&counts, 2) * (part_number(launch, LAUNCH_FORWARD_AT, 1) ? 1 : 2);
    take(&counts, 2);
    if (layout < FIRST_WITH_POOL) {
        for (; argument_count && tail->size >= FLAT_ENTRY_SIZE; argument_count--)
            parts_append(&launch->lists[0], argument_from_flat(take(tail, FLAT_ENTRY_SIZE).data));
        return launch;
    }
    cursor entries = take(tail, argument_count * ARGUMENT_ENTRY_SIZE);
    cursor relocations = take(tail, take_number(&counts, 4) * fixed_size_of(RELOCATION, 0));
    cursor pool = take_up_to(tail, take_number(&counts, 4));
    while (entries.size) {
        part *argument =
            parts_append(&launch->lists[0], take_fixed(&entries, part_create(ARGUMENT, 0), 0, ARGUMENT_ENTRY_SIZE));
        argument->blobs[CONTENTS] = blob_from(slice(pool, part_number(argument, 4, 4), part_number(argument, 8, 4)));
        for (uint64_t left = part_number(argument, 2, 2); left && relocations.size; left--)
            parts_append(&argument->lists[0], take_part(&relocations, RELOCATION, 0));
    }
    return launch;
}

static void decode_records(parts *records, cursor *from, uint64_t count, uint64_t layout) {
    for (; count && from->size >= RECORD_HEADER_SIZE; count--) {
        uint32_t opcode = (uint32_t)number_at(from->data, 0, 4);
        cursor bytes = take_up_to(from, WRP_MAX(number_at(from->data, 4, 4), RECORD_HEADER_SIZE));
        part *record = parts_append(records, opcode == WRP_OP_LAUNCH ? decode_launch(&bytes, layout)
                                                                     : take_part(&bytes, RECORD, opcode));
        for (size_t body = 0; body < 2 && list_count(record) == 2; body++) {
            cursor inside = take_up_to(&bytes, part_number(record, BODY_SIZES_AT + 8 * body, 4));
            decode_records(&record->lists[body], &inside, part_number(record, BODY_SIZES_AT + 8 * body + 4, 4), layout);
        }
        record->blobs[CONTENTS] = blob_from(bytes);
    }
}

static void decode_private_sections(part *file, cursor bytes) {
    parts *sections = &file->lists[PRIVATE_SECTION];
    for (cursor table = section_table(bytes); table.size && sections->count < MOST_PRIVATE_SECTIONS;) {
        cursor entry = take(&table, TABLE_ENTRY_SIZE), contents = section_of_entry(bytes, entry.data);
        uint64_t type = number_at(entry.data, 0, 4);
        if (type <= SECTION_OPERATIONS || type == SECTION_TYPES || type == SECTION_CHECKSUMS) continue;
        parts_append(sections, take_part(&entry, PRIVATE_SECTION, 0))->blobs[CONTENTS] = blob_from(contents);
    }
}

part *decode_file(cursor bytes) {
    cursor header = bytes, operations = find_section(bytes, SECTION_OPERATIONS);
    part *file = take_part(&header, WHOLE_FILE, 0);
    decode_metadata(file, find_section(bytes, SECTION_METADATA));
    decode_types(file, find_section(bytes, SECTION_TYPES));
    decode_memory(file, find_section(bytes, SECTION_MEMORY));
    uint64_t record_count = take_number(&operations, 4);
    decode_records(&file->lists[RECORD], &operations, record_count, layout_of_tree(file));
    file->blobs[SECTION_OPERATIONS - 1] = blob_from(operations);
    decode_private_sections(file, bytes);
    return file;
}
