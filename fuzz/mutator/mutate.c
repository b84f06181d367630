#include "fuzz/mutator/mutate.h"

#include "engine/base/checked.h"
#include "engine/ops/ops.h"
#include "fuzz/loader/choices.h"
#include "fuzz/mutator/create.h"
#include "fuzz/mutator/formats.h"
#include "fuzz/mutator/import.h"
#include "fuzz/mutator/objects.h"
#include "fuzz/mutator/records.h"
#include "fuzz/mutator/streams.h"
#include "fuzz/mutator/tables.h"
#include "fuzz/mutator/values.h"

enum {
    ATTEMPTS = 4,
    MOST_STACKED = 4,
    LONGEST_BLOB = 1100,
    MOST_REPEATS = 128
};

typedef struct patient {
    part *file;
    const part *donor; /* may be NULL */
    parts all;
    byte_mutator mutate_bytes;
} patient;

/* Each returns false if the part has nothing of its sort to change. */
typedef bool (*mutation)(const patient *subject, part *item);

/* ---- Numbers and bytes ---- */

static const part *argument_of(const patient *subject, const part *relocation) {
    const part *argument = NULL;
    for (part **each = subject->all.items; !argument || *each != relocation; each++)
        if ((*each)->kind == ARGUMENT) argument = *each;
    return argument;
}

static bool change_field(const patient *subject, part *item) {
    fields all = fields_of(item);
    if (!all.count) return false;
    size_t index = below(all.count);
    field which = all.items[index];
    uint64_t value = edge_value(subject->file, item, &all, index);
    if (item->kind == RELOCATION && !which.at && one_in(2))
        value = argument_of(subject, item)->blobs[CONTENTS].size - below(10);
    part_set(item, which.at, which.size, value);
    if (item->kind == REGION && which.at == REGION_SIZE_AT) {
        if (value <= LONGEST_BLOB) blob_resize(&item->blobs[CONTENTS], value);
        part_set(item, REGION_HAS_CONTENTS_AT, 1,
                 value <= LONGEST_BLOB && part_number(item, REGION_HAS_CONTENTS_AT, 1));
    }
    if (item->kind == RECORD && !one_in(8)) settle_record(item);
    if (item->kind == OBJECT && one_in(2)) settle_object(item);
    return true;
}

/* NULL if there is none. */
static const field *any_field(const fields *all, role wanted) {
    for (size_t i = 0, first = below(all->count); i < all->count; i++)
        if (all->items[(first + i) % all->count].role == wanted) return &all->items[(first + i) % all->count];
    return NULL;
}

/* Sets two of a record's numbers, whose product may wrap, and puts a span of that size at the very end of its region.
 * No one of the three changes alone would reach anything new. */
static bool change_span(const patient *subject, part *item) {
    fields all = fields_of(item);
    const field *count = any_field(&all, QUANTITY), *unit = any_field(&all, QUANTITY),
                *offset = any_field(&all, OFFSET);
    const part *region = offset ? find_region(subject->file, part_number(item, offset[-1].at, 4)) : NULL;
    if (item->kind != RECORD || !region || !count) return false;
    uint64_t unit_size = 1 + below(16), largest = UINT64_MAX >> (64 - 8 * count->size);
    uint64_t units = one_in(2) ? largest / unit_size + 1 : below(8);
    part_set(item, unit->at, unit->size, unit_size);
    part_set(item, count->at, count->size, units);
    part_set(item, offset->at, offset->size, region_size(region) - (units * unit_size & largest) + one_in(4));
    settle_record(item);
    return true;
}

static bool change_choice(const patient *subject, part *item) {
    (void)item;
    if (one_in(2)) return change_field(subject, subject->file);
    /* A fault needs its step and its place at once, and neither alone reaches anything new. */
    uint8_t *chosen = subject->file->fixed.data + HEADER_RESERVED_AT;
    bool is_io = one_in(2);
    uint8_t call = (uint8_t)(1 + below((size_t)4 << below(5)));
    chosen[offsetof(choices, failing_step)] = (uint8_t)below(STEPS);
    chosen[offsetof(choices, failing_io)] = is_io ? call : 0;
    chosen[offsetof(choices, failing_allocation)] = is_io ? 0 : call;
    return true;
}

/* An index in a region, an extent or stride in an argument, a handle or pointer in either, or part of a state. */
static bool change_word(const patient *subject, part *item) {
    static const uint32_t floats[] = {0x3f800000, 0xbf800000, 0x7f7fffff, 0x7f800000, 0xff800000, 0x7fc00000};
    blob bytes = item->blobs[CONTENTS];
    size_t size = one_in(6) ? 8 : 4;
    if ((item->kind < REGION && item->kind != OBJECT) || bytes.size < size) return false;
    size_t at = size * below(bytes.size / size);
    uint64_t value = edge_number(subject->file, item, number_at(bytes.data, at, size), size);
    role stored = subject->file->lists[POINTER_SLOT].count && !one_in(4) ? POINTER : HANDLE;
    if (size == 8 && one_in(2)) value = plausible_value(subject->file, (field){.role = stored});
    if (size == 4 && one_in(8)) value = ONE_OF(floats);
    set_number(bytes.data, at, size, value);
    return true;
}

static void scramble(blob *bytes, size_t largest_size, byte_mutator mutate_bytes) {
    size_t size = bytes->size;
    if (mutate_bytes && size && size <= largest_size) {
        blob_resize(bytes, largest_size);
        bytes->size = mutate_bytes(bytes->data, size, largest_size);
    } else if (size && one_in(4)) {
        bytes->size = below(size);
    } else if (size) {
        bytes->data[below(size)] ^= (uint8_t)(1 + below(UINT8_MAX));
    }
}

/* Whether its first blob is a name. */
static bool is_named(const part *item) {
    return item->kind <= BINDING || item->kind == VIEW_BINDING || item->kind == NAMED_VALUE;
}

static bool change_blob(const patient *subject, part *item) {
    if (!blob_count(item)) return false;
    size_t index = below(blob_count(item));
    blob *bytes = &item->blobs[index];
    bool is_name = item->kind <= BINDING || (is_named(item) && index == BINDING_NAME) ||
                   (item->kind == RECORD && index != CONTENTS) || (item->kind == WHOLE_FILE && index == FILE_PRODUCER);
    const part *other = any_of(subject->all);
    size_t old_size = bytes->size, size = edge_number(subject->file, item, old_size, 2);
    if (is_name && one_in(2)) {
        blob name = is_named(other) ? other->blobs[below(blob_count(other))] : any_name();
        *bytes = blob_copy(name);
    } else if (size <= LONGEST_BLOB && one_in(2)) {
        blob_resize(bytes, size);
        if (is_name && size > old_size) memset(bytes->data + old_size, 'n', size - old_size);
    } else {
        scramble(bytes, old_size + 8, subject->mutate_bytes);
    }
    return true;
}

/* ---- Lists ---- */

/* A file's lists that its format lacks are seldom chosen, since an entry there changes the format or is refused. */
static size_t any_list_of_file(const part *file) {
    if (one_in(2)) return RECORD;
    for (;;) {
        size_t list = below(MOST_LISTS);
        bool is_lacking = tree_has_additions(file) ? list == MESH : list >= HOST_REGION && list <= POINTER_SLOT;
        if (!is_lacking || one_in(6)) return list;
    }
}

static parts *any_list(part *item, part_kind *kind) {
    if (!list_count(item)) return NULL;
    size_t list = item->kind == WHOLE_FILE ? any_list_of_file(item) : below(list_count(item));
    if (item->kind == RECORD && opcode_of(item) != WRP_OP_IF && !one_in(8)) list = 0;
    *kind = kind_in_list(item, list);
    return &item->lists[list];
}

static parts *any_filled_list(part *item, part_kind *kind) {
    parts *list = any_list(item, kind);
    return list && list->count ? list : NULL;
}

static void insert_anywhere(parts *list, part *item) {
    parts_insert(list, below(list->count + 1), item);
}

static bool add_part(const patient *subject, part *item) {
    part_kind kind;
    parts *list = any_list(item, &kind);
    if (list) insert_anywhere(list, create_part(subject->file, kind));
    return list;
}

static bool remove_part(const patient *subject, part *item) {
    (void)subject;
    part_kind kind;
    parts *list = any_filled_list(item, &kind);
    if (list) parts_remove(list, below(list->count));
    return list;
}

static bool move_part(const patient *subject, part *item) {
    (void)subject;
    part_kind kind;
    parts *list = any_filled_list(item, &kind);
    if (list) insert_anywhere(list, parts_remove(list, below(list->count)));
    return list;
}

/* From anywhere in the file or the donor. Now and then a small one comes many times, to reach the limits on counts. */
static bool copy_part(const patient *subject, part *item) {
    part_kind kind;
    parts *list = any_list(item, &kind);
    if (!list) return false;
    bool is_foreign = subject->donor && !one_in(4);
    parts sources = is_foreign ? parts_within((part *)subject->donor) : subject->all;
    for (size_t i = 0, first = below(sources.count); i < sources.count; i++) {
        const part *source = sources.items[(first + i) % sources.count];
        if (source->kind != kind) continue;
        part *copy = is_foreign ? import_part(subject->file, subject->donor, source) : part_copy(source);
        if (kind == REGION && !one_in(8)) part_set(copy, 0, 4, unused_region_id(subject->file));
        insert_anywhere(list, copy);
        size_t repeats = !list_count(copy) && one_in(32) ? below(MOST_REPEATS) : 0;
        while (repeats--) parts_append(list, part_copy(copy));
        return true;
    }
    return false;
}

/* Puts a run of records inside a new if, while or graph, or takes a body out of its own. */
static bool change_nesting(const patient *subject, part *item) {
    part_kind kind;
    parts *list = any_filled_list(item, &kind);
    if (!list || kind != RECORD) return false;
    size_t at = below(list->count);
    if (list_count(list->items[at]) == 2 && one_in(2)) {
        parts body = parts_remove(list, at)->lists[0];
        for (size_t i = 0; i < body.count; i++) parts_insert(list, at + i, body.items[i]);
        return true;
    }
    static const uint32_t opcodes[] = {WRP_OP_IF, WRP_OP_IF, WRP_OP_WHILE, WRP_OP_WHILE, WRP_OP_GRAPH};
    part *control = create_record(subject->file, ONE_OF(opcodes));
    parts *body = &control->lists[opcode_of(control) == WRP_OP_IF && one_in(2)];
    for (size_t count = 1 + below(list->count - at); count; count--) parts_append(body, parts_remove(list, at));
    parts_insert(list, at, control);
    return true;
}

/* A record that is alone gets a twin, which has the same memory to race for. */
static bool change_streams(const patient *subject, part *item) {
    part_kind kind;
    parts *list = any_filled_list(item, &kind);
    if (!list || kind != RECORD) return false;
    if (list->count == 1)
        parts_append(list, one_in(2) ? part_copy(list->items[0]) : create_part(subject->file, RECORD));
    spread_over_streams(subject->file, list);
    return true;
}

static bool use_table(const patient *subject, part *item) {
    part_kind kind;
    parts *list = any_list(item, &kind);
    if (!list || kind != RECORD) return false;
    add_table_work(subject->file, list);
    if (tree_has_additions(subject->file) && one_in(2)) spread_over_streams(subject->file, list);
    return true;
}

/* ---- The file as a whole ---- */

static bool change_format(const patient *subject, part *item) {
    (void)item;
    part *file = subject->file;
    switch (below(6)) {
    case 0: switch_device(file); break;
    case 1: file->fixed.data[HEADER_FLAGS_AT] ^= FLAG_CHECKSUMS; break;
    default: move_to_format(file, below(UINT16_MAX));
    }
    return true;
}

static void mutate_tree(patient *subject) {
    static const struct {
        mutation apply;
        size_t weight;
        bool is_of_lists; /* the file is one part among many, but has most of those */
    } mutations[] = {{change_field, 22, false}, {change_word, 10, false},  {change_blob, 4, false},
                     {change_span, 6, false},   {change_choice, 5, false}, {change_format, 3, false},
                     {add_part, 10, true},      {remove_part, 8, true},    {move_part, 3, true},
                     {copy_part, 8, true},      {change_nesting, 4, true}, {change_streams, 4, true},
                     {use_table, 3, true}};
    size_t total = 0;
    for (size_t i = 0; i < WRP_COUNT_OF(mutations); i++) total += mutations[i].weight;
    subject->all = parts_within(subject->file);
    for (;;) {
        size_t index = 0;
        for (size_t draw = below(total); draw >= mutations[index].weight;) draw -= mutations[index++].weight;
        part *item = any_of(subject->all);
        /* Most checks are on records, and most parts are not records. */
        for (int retries = 3 * one_in(2); retries && item->kind != RECORD; retries--) item = any_of(subject->all);
        if (mutations[index].is_of_lists && one_in(3)) item = subject->file;
        if (mutations[index].apply(subject, item)) return;
    }
}

/* Sometimes several in a row, since a size that is wrong alone is caught by the count beside it. */
static void falsify(const part *file, encoding encoded) {
    uint8_t *bytes = encoded.bytes.data;
    size_t index = below(encoded.derived_count);
    do {
        derived_number lie = encoded.derived[index], other = encoded.derived[below(encoded.derived_count)];
        uint64_t old = number_at(bytes, lie.at, lie.size);
        uint64_t value = one_in(3) ? old + 1 + below((size_t)1 << below(8)) : edge_number(file, file, old, lie.size);
        if (one_in(6)) value = number_at(bytes, other.at, other.size);
        if (one_in(8)) value = encoded.bytes.size - lie.at + below(8) - below(16);
        set_number(bytes, lie.at, lie.size, value);
    } while (++index < encoded.derived_count && one_in(2));
}

static blob mutate_once(mutation_request request) {
    patient subject = {
        decode_file(request.input), request.donor.size ? decode_file(request.donor) : NULL, {0}, request.mutate_bytes};
    bool lies = one_in(6);
    for (size_t count = lies ? below(2) : one_in(2) ? 1 : 1 + below(MOST_STACKED); count; count--)
        mutate_tree(&subject);
    encoding encoded = encode_file(subject.file);
    if (lies && one_in(4))
        scramble(&encoded.bytes, request.largest_size, request.mutate_bytes);
    else if (lies)
        falsify(subject.file, encoded);
    if (!one_in(64)) seal_file(encoded.bytes);
    return encoded.bytes;
}

blob mutate_file(mutation_request request) {
    seed_choices(request.seed);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        forget_trees();
        blob result = mutate_once(request);
        if (result.size <= request.largest_size) return result;
    }
    return (blob){0};
}
