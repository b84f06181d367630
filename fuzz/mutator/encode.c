#include "engine/base/checked.h"
#include "engine/base/digest.h"
#include "engine/base/sha256.h"
#include "engine/ops/ops.h"
#include "fuzz/loader/modules.h"
#include "fuzz/mutator/flat_argument.h"

enum {
    SECTION_VERSION = 1,
    LARGEST_POOL_ALIGNMENT = 256,
    UNSTATED_ALIGNMENT = 8,
    FIRST_CAPACITY = 2048,
    MOST_DERIVED = 256
};

typedef struct output {
    encoding done;
    blob room;
    uint64_t layout;
} output;

static size_t end_of(const output *out) {
    return out->done.bytes.size;
}

/* Zeros for NULL. Returns where they start. */
static size_t put(output *out, const void *data, size_t size) {
    size_t at = end_of(out);
    if (at + size > out->room.size) blob_resize(&out->room, 2 * (at + size));
    if (data && size) memcpy(out->room.data + at, data, size);
    out->done.bytes = (blob){out->room.data, at + size};
    return at;
}

static size_t put_blob(output *out, blob bytes) {
    return put(out, bytes.data, bytes.size);
}

static void derive(output *out, size_t at, size_t size, uint64_t value) {
    set_number(out->room.data, at, size, value);
    if (out->done.derived_count < MOST_DERIVED)
        out->done.derived[out->done.derived_count++] = (derived_number){at, size};
}

static void put_derived(output *out, size_t size, uint64_t value) {
    derive(out, put(out, NULL, size), size, value);
}

static void put_texts(output *out, const blob *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        put_derived(out, 4, texts[i].size);
        put_blob(out, texts[i]);
    }
}

static void put_entry(output *out, const part *entry) {
    bool is_module = entry->kind == MODULE;
    put_texts(out, entry->blobs, is_module ? MODULE_CODE_SHA : blob_count(entry));
    put(out, entry->fixed.data, is_module ? MODULE_OPTIONS_AT : size_in_metadata(entry, out->layout));
    if (!is_module || out->layout < FIRST_WITH_RECIPES) return;
    put_texts(out, entry->blobs + MODULE_CODE_SHA, MODULE_TEXTS - MODULE_CODE_SHA);
    put(out, entry->fixed.data + MODULE_OPTIONS_AT, RECIPE_OPTIONS_SIZE);
}

static void put_addition(output *out, const part *entry) {
    if (entry->kind == VIEW_BINDING || entry->kind == NAMED_VALUE) put_texts(out, &entry->blobs[BINDING_NAME], 1);
    put_blob(out, entry->fixed);
    if (entry->kind == NAMED_VALUE) put_texts(out, &entry->blobs[VALUE_BYTES], 1);
    if (entry->kind != OBJECT) return;
    put_derived(out, 8, entry->blobs[CONTENTS].size);
    put_blob(out, entry->blobs[CONTENTS]);
}

static void put_metadata(output *out, const part *file) {
    put_derived(out, 4, part_number(file, HEADER_VERSION_AT, 4));
    if (out->layout >= FIRST_WITH_RECIPES) put_texts(out, &file->blobs[FILE_PRODUCER], 1);
    put_derived(out, 4, part_number(file, HEADER_ARCH_AT, 4));
    for (size_t kind = 0; kind < METADATA_LISTS; kind++) put_derived(out, 4, file->lists[kind].count);
    for (size_t kind = 0; kind < METADATA_LISTS; kind++)
        for (size_t i = 0; i < file->lists[kind].count; i++) put_entry(out, file->lists[kind].items[i]);
    for (size_t kind = HOST_REGION; tree_has_additions(file) && kind <= POINTER_SLOT; kind++) {
        put_derived(out, 4, file->lists[kind].count);
        for (size_t i = 0; i < file->lists[kind].count; i++) put_addition(out, file->lists[kind].items[i]);
    }
}

static void put_memory(output *out, const part *file) {
    put_derived(out, 4, file->lists[REGION].count);
    for (size_t i = 0; i < file->lists[REGION].count; i++) {
        const part *region = file->lists[REGION].items[i];
        derive(out, put_blob(out, region->fixed) + REGION_SIZE_AT, 8, region_size(region));
        if (part_number(region, REGION_HAS_CONTENTS_AT, 1)) put_blob(out, region->blobs[CONTENTS]);
    }
}

static size_t pool_place(const part *argument, size_t used) {
    uint64_t alignment = part_number(argument, ARGUMENT_ALIGNMENT_AT, 4);
    bool is_usable = wrp_is_power_of_two(alignment) && alignment <= LARGEST_POOL_ALIGNMENT;
    return wrp_align_up(used, is_usable ? alignment : UNSTATED_ALIGNMENT);
}

/* A tree has no room for a value's size beyond its bytes, or for an extent beyond 32 bits, so they count as derived. */
static void put_flat_argument(output *out, const part *argument) {
    static const size_t wide_numbers[] = {FLAT_OFFSET_AT, FLAT_EXTENTS_AT, FLAT_STRIDES_AT};
    blob entry = flat_entry_of(argument);
    size_t at = put_blob(out, entry);
    for (size_t i = 0; i < WRP_COUNT_OF(wide_numbers); i++)
        derive(out, at + wide_numbers[i], 8, number_at(entry.data, wide_numbers[i], 8));
}

static void put_pooled_arguments(output *out, size_t counts_at, part *const *arguments, size_t count) {
    size_t pool_size = 0, relocation_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = put(out, arguments[i]->fixed.data, ARGUMENT_ENTRY_SIZE),
               place = pool_place(arguments[i], pool_size);
        derive(out, at + 2, 2, arguments[i]->lists[0].count);
        derive(out, at + 4, 4, place);
        derive(out, at + 8, 4, arguments[i]->blobs[CONTENTS].size);
        pool_size = place + arguments[i]->blobs[CONTENTS].size;
        relocation_count += arguments[i]->lists[0].count;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < arguments[i]->lists[0].count; k++) put_blob(out, arguments[i]->lists[0].items[k]->fixed);
    for (size_t i = 0, pool_at = end_of(out); i < count; i++) {
        size_t used = end_of(out) - pool_at;
        put(out, NULL, pool_place(arguments[i], used) - used);
        put_blob(out, arguments[i]->blobs[CONTENTS]);
    }
    derive(out, counts_at + 8, 4, relocation_count);
    derive(out, counts_at + 12, 4, pool_size);
}

static void put_launch(output *out, const part *launch) {
    size_t directions = part_number(launch, LAUNCH_FORWARD_AT, 1) ? 1 : 2;
    size_t param_count = launch->lists[0].count / directions, count = param_count * directions;
    put(out, launch->fixed.data, out->layout < FIRST_WITH_FULL_LAUNCH ? LAUNCH_LOOPING_AT : LAUNCH_FORWARD_AT);
    size_t counts_at = end_of(out) + LAUNCH_COUNTS_AT - LAUNCH_FORWARD_AT;
    put(out, launch->fixed.data + LAUNCH_FORWARD_AT, launch_size_from_forward(out->layout));
    derive(out, counts_at, 2, launch->blobs[LAUNCH_KEY].size);
    derive(out, counts_at + 2, 2, launch->blobs[LAUNCH_MODULE].size);
    derive(out, counts_at + 4, 2, param_count);
    put_blob(out, launch->blobs[LAUNCH_KEY]);
    put_blob(out, launch->blobs[LAUNCH_MODULE]);
    if (out->layout >= FIRST_WITH_POOL)
        put_pooled_arguments(out, counts_at, launch->lists[0].items, count);
    else
        for (size_t i = 0; i < count; i++) put_flat_argument(out, launch->lists[0].items[i]);
}

static void put_records(output *out, parts records) {
    for (size_t i = 0; i < records.count; i++) {
        const part *record = records.items[i];
        size_t at = end_of(out);
        if (opcode_of(record) == WRP_OP_LAUNCH)
            put_launch(out, record);
        else
            put_blob(out, record->fixed);
        for (size_t body = 0; body < 2 && list_count(record) == 2; body++) {
            size_t body_at = end_of(out);
            put_records(out, record->lists[body]);
            derive(out, at + BODY_SIZES_AT + 8 * body, 4, end_of(out) - body_at);
            derive(out, at + BODY_SIZES_AT + 8 * body + 4, 4, record->lists[body].count);
        }
        put_blob(out, record->blobs[CONTENTS]);
        derive(out, at + 4, 4, end_of(out) - at);
    }
}

static void put_operations(output *out, const part *file) {
    put_derived(out, 4, file->lists[RECORD].count);
    put_records(out, file->lists[RECORD]);
}

static void put_types(output *out, const part *file) {
    put_derived(out, 4, SECTION_VERSION);
    put_derived(out, 4, file->lists[BINDING].count);
    for (size_t i = 0; i < file->lists[BINDING].count; i++)
        put(out, file->lists[BINDING].items[i]->fixed.data + BINDING_TYPE_AT, BINDING_TYPE_SIZE);
}

/* The header and the table have digests, and so has each section, this one included. */
static void put_blank_checksums(output *out, const part *file) {
    uint64_t part_count = 2 + number_at(out->room.data, HEADER_SECTION_COUNT_AT, 4);
    put_derived(out, 4, SECTION_VERSION);
    put_derived(out, 4, file->lists[MODULE].count);
    put(out, NULL, (part_count + file->lists[MODULE].count) * sizeof(wrp_digest));
}

/* Fills in a table entry, for the bytes from `start` on. */
static void end_section(output *out, size_t index, uint64_t type, size_t start) {
    size_t entry_at = HEADER_SIZE + index * TABLE_ENTRY_SIZE, size = end_of(out) - start;
    derive(out, entry_at, 4, type);
    derive(out, entry_at + TABLE_OFFSET_AT, 8, start);
    derive(out, entry_at + TABLE_SIZE_AT, 8, size);
    set_number(out->room.data, entry_at + TABLE_SIZE_AT + 8, 8, size);
}

encoding encode_file(const part *file) {
    static const struct {
        uint32_t type;
        void (*put)(output *out, const part *file);
    } sections[] = {{SECTION_METADATA, put_metadata},
                    {SECTION_MEMORY, put_memory},
                    {SECTION_OPERATIONS, put_operations},
                    {SECTION_TYPES, put_types},
                    {SECTION_CHECKSUMS, put_blank_checksums}};
    output *out = &(output){.done.derived = tree_memory(MOST_DERIVED * sizeof(derived_number)),
                            .room = {tree_memory(FIRST_CAPACITY), FIRST_CAPACITY},
                            .layout = layout_of_tree(file)};
    const parts *private = &file->lists[PRIVATE_SECTION];
    uint64_t flags = part_number(file, HEADER_FLAGS_AT, 4);
    size_t known_count = flags & FLAG_CHECKSUMS ? WRP_COUNT_OF(sections) : SECTION_OPERATIONS;
    put_blob(out, file->fixed);
    derive(out, HEADER_FLAGS_AT, 4, flags);
    derive(out, HEADER_SECTION_COUNT_AT, 4, known_count + private->count);
    derive(out, HEADER_TABLE_AT, 8, HEADER_SIZE);
    put(out, NULL, (known_count + private->count) * TABLE_ENTRY_SIZE);
    for (size_t i = 0; i < known_count; i++) {
        size_t start = end_of(out);
        sections[i].put(out, file);
        if (i < FILE_PRODUCER) put_blob(out, file->blobs[i]);
        end_section(out, i, sections[i].type, start);
    }
    for (size_t i = 0; i < private->count; i++) {
        size_t start = put_blob(out, private->items[i]->blobs[CONTENTS]);
        end_section(out, known_count + i, part_number(private->items[i], 0, 4), start);
    }
    return out->done;
}

static void put_digest(cursor *place, const void *data, size_t size) {
    wrp_digest digest = wrp_digest_of((wrp_bytes){data, size}, 0);
    cursor slot = take(place, sizeof digest);
    if (!slot.spent) memcpy((void *)slot.data, &digest, sizeof digest);
}

/* Wherever the text has the length of one. */
static void put_module_digests(cursor file) {
    cursor metadata = find_section(file, SECTION_METADATA);
    uint64_t module_count = take_metadata_front(&metadata, layout_of(file)).counts[MODULE];
    wrp_sha256_text sha = {""};
    for (uint64_t i = 0; i < module_count && !metadata.spent; i++) {
        cursor stated = take_module(&metadata, layout_of(file)).texts[MODULE_CODE_SHA];
        if (stated.size != sizeof sha.digits - 1) continue;
        if (!*sha.digits) sha = wrp_sha256_hex(stand_ins_for(file).code);
        memcpy((void *)stated.data, sha.digits, stated.size);
    }
}

void seal_file(blob bytes) {
    cursor file = {bytes.data, bytes.size, false};
    put_module_digests(file);
    cursor table = section_table(file);
    cursor section = find_section(file, SECTION_CHECKSUMS), place = section;
    take(&place, 2 * sizeof(uint32_t));
    if (place.spent) return;
    put_digest(&place, file.data, HEADER_SIZE);
    put_digest(&place, table.data, table.size);
    for (size_t at = 0; at < table.size; at += TABLE_ENTRY_SIZE) {
        cursor other = section_of_entry(file, table.data + at);
        if (number_at(table.data, at, 4) != SECTION_CHECKSUMS) put_digest(&place, other.data, other.size);
    }
    stand_ins modules = stand_ins_for(file);
    for (size_t index = 0; place.size > sizeof(wrp_digest); index++) {
        wrp_bytes code = checked_bytes(&modules, index);
        put_digest(&place, code.data, code.size);
    }
    put_digest(&place, section.data, section.size - place.size);
}
