#include "fuzz/targets/roundtrip/meaning.h"

#include "engine/format/file.h"
#include "fuzz/loader/faults.h"
#include "fuzz/support/target.h"
#include "fuzz/targets/roundtrip/labels.h"

/* An item of a description, with its bytes' place in `meaning.bytes`. */
typedef struct entry {
    wrp_item_kind kind;
    const char *key;
    int64_t number;
    size_t bytes_at, size;
} entry;

typedef struct meaning {
    WRP_LIST(entry) entries;
    WRP_LIST(uint8_t) bytes;
    size_t depth, adjoints_depth; /* the second is 0 outside a list of adjoints */
    size_t value;                 /* the entry of the last argument's value */
    bool in_write;
    const wrp_program *loaded;          /* the original's, if a graph was loaded from it and saved */
    size_t objects_depth, object_count; /* the first is 0 outside the list of objects */
    const wrp_program *uncounted;       /* the original's, if its slots lose their counts */
    size_t slot;                        /* the entry that opens a handle slot, or 0 once it is closed */
} meaning;

static bool is(const wrp_item *item, const char *key) {
    return item->key && item->key[0] == key[0] && strcmp(item->key, key) == 0;
}

static bool says(const wrp_item *item, const char *key, const char *text) {
    return is(item, key) && item->bytes.size == strlen(text) && !memcmp(item->bytes.data, text, item->bytes.size);
}

static entry *last_entry(const meaning *out, size_t back) {
    return &out->entries.items[out->entries.count - back];
}

static void add(meaning *out, wrp_item item) {
    entry added = {item.kind, item.key ? item.key : "", item.number, out->bytes.count, item.bytes.size};
    FUZZ_REQUIRE(WRP_LIST_PUSH(&faulty_allocator, out->entries, added) &&
                     WRP_LIST_RESERVE(&faulty_allocator, out->bytes, added.size + 1),
                 "no memory for a description");
    if (added.size) memcpy(out->bytes.items + added.bytes_at, item.bytes.data, added.size);
    out->bytes.count += added.size;
}

/* How a file is laid out and labelled; the builder, which only Warp heeds; and an adjoint's padding. */
static bool may_change(const meaning *out, const wrp_item *item) {
    if (out->depth == 1) return is_label(item);
    if (out->adjoints_depth && (is(item, "size") || is(item, "alignment"))) return true;
    if (out->objects_depth && is(item, "state"))
        return out->loaded && state_changes_once_loaded(&out->loaded->objects.items[out->object_count - 1]);
    return is(item, "byte") || is(item, "file") || is(item, "linked") || is(item, "builder");
}

/* An inline write is saved as a pattern fill of one repeat. */
static wrp_item as_pattern_fill(meaning *out, wrp_item item) {
    if (says(&item, "op", "write")) {
        out->in_write = true;
        item.bytes = wrp_text_bytes("memtile");
    } else if (out->in_write && is(&item, "size")) {
        item.key = "pattern_size";
    } else if (out->in_write && is(&item, "data")) {
        add(out, (wrp_item){.kind = WRP_ITEM_NUMBER, .key = "repeats", .number = 1});
        item.key = "pattern";
        out->in_write = false;
    }
    return item;
}

/* The entries of a handle slot, from the one that opens it. */
enum {
    REGION_ENTRY = 2,
    OFFSET_ENTRY = 3,
    STEP_ENTRY = 5,
    COUNT_ENTRY = 6,
    SLOT_ENTRIES = 8
};

/* Without a count, a slot that stops short of its region's end becomes one slot for each handle. */
static void split_last_slot(meaning *out) {
    entry slot[SLOT_ENTRIES];
    memcpy(slot, out->entries.items + out->slot, sizeof slot);
    uint64_t stride = (uint64_t)slot[STEP_ENTRY].number, count = (uint64_t)slot[COUNT_ENTRY].number;
    uint32_t region = wrp_program_find_region(out->uncounted, (uint64_t)slot[REGION_ENTRY].number);
    uint64_t next = (uint64_t)slot[OFFSET_ENTRY].number + count * stride;
    if (!stride || !wrp_fits(next, sizeof(uint64_t), out->uncounted->regions.items[region].size)) return;
    out->entries.count = out->slot;
    slot[STEP_ENTRY].number = 0;
    slot[COUNT_ENTRY].number = 1;
    for (; count; count--, slot[OFFSET_ENTRY].number += (int64_t)stride)
        for (size_t i = 0; i < SLOT_ENTRIES; i++)
            FUZZ_REQUIRE(WRP_LIST_PUSH(&faulty_allocator, out->entries, slot[i]), "no memory for a description");
}

static void visit(void *user, const wrp_item *item) {
    meaning *out = user;
    if (may_change(out, item)) return;
    if (item->kind == WRP_ITEM_RECORD || item->kind == WRP_ITEM_LIST) out->depth++;
    if (is(item, "adjoints")) out->adjoints_depth = out->depth;
    if (is(item, "objects")) out->objects_depth = out->depth;
    if (out->objects_depth && item->kind == WRP_ITEM_RECORD && out->depth == out->objects_depth + 1)
        out->object_count++;
    if (item->kind == WRP_ITEM_END && out->depth == out->objects_depth) out->objects_depth = 0;
    if (item->kind == WRP_ITEM_END && out->depth-- == out->adjoints_depth) out->adjoints_depth = 0;
    if (is(item, "value")) out->value = out->entries.count;
    /* Under a relocation, Warp leaves an address and we leave zeros. */
    if (says(item, "kind", "address") || says(item, "kind", "handle") || says(item, "kind", "null"))
        memset(out->bytes.items + out->entries.items[out->value].bytes_at + last_entry(out, 1)->number, 0,
               sizeof(uint64_t));
    /* The step of a slot of one pointer, which comes before its count, says nothing. */
    if (is(item, "holds") && last_entry(out, 1)->number == 1) last_entry(out, 2)->number = 0;
    if (out->uncounted && item->kind == WRP_ITEM_RECORD && is(item, "first")) out->slot = out->entries.count - 1;
    add(out, as_pattern_fill(out, *item));
    if (out->slot && out->entries.count == out->slot + SLOT_ENTRIES) {
        split_last_slot(out);
        out->slot = 0;
    }
}

static wrp_bytes bytes_of(const meaning *all, const entry *item) {
    const uint8_t *data = all->bytes.items + item->bytes_at;
    size_t size = item->size;
    /* An argument's size is compared apart, and an adjoint is padded with zeros. */
    while (size && !data[size - 1] && strcmp(item->key, "value") == 0) size--;
    return (wrp_bytes){data, size};
}

static bool has_recipes(const wrp_file *file) {
    return !file->format->extended && file->format->version >= FIRST_WITH_RECIPES;
}

bool state_changes_once_loaded(const wrp_object_entry *object) {
    if (object->shape.type == WRP_OBJECT_HASH_GRID) return !object->state.size;
    if (!object->shape.item_count) return object->state.size != 0;
    return object->shape.type == WRP_OBJECT_BVH && !object->state.size;
}

static void require_same_description(const wrp_file *original, const wrp_file *saved, bool was_loaded) {
    const wrp_program *loaded = was_loaded ? &original->program : NULL;
    meaning before = {.uncounted = has_recipes(original) && !has_recipes(saved) ? &original->program : NULL,
                      .loaded = loaded},
            after = {.loaded = loaded};
    wrp_file_describe(original, visit, &before);
    wrp_file_describe(saved, visit, &after);
    for (size_t i = 0; i < WRP_MIN(before.entries.count, after.entries.count); i++) {
        const entry *a = &before.entries.items[i], *b = &after.entries.items[i];
        wrp_bytes left = bytes_of(&before, a), right = bytes_of(&after, b);
        FUZZ_REQUIRE(a->kind == b->kind && (a->key == b->key || strcmp(a->key, b->key) == 0) &&
                         a->number == b->number && left.size == right.size &&
                         (!left.size || memcmp(left.data, right.data, left.size) == 0),
                     "item %zu was '%s' (%" PRId64 ", %zu bytes), and once saved is '%s' (%" PRId64 ", %zu bytes)", i,
                     a->key, a->number, left.size, b->key, b->number, right.size);
    }
    FUZZ_REQUIRE(before.entries.count == after.entries.count, "the descriptions differ in length");
    WRP_LIST_DESTROY(&faulty_allocator, before.entries);
    WRP_LIST_DESTROY(&faulty_allocator, before.bytes);
    WRP_LIST_DESTROY(&faulty_allocator, after.entries);
    WRP_LIST_DESTROY(&faulty_allocator, after.bytes);
}

static void require_same_contents(const wrp_file *original, const wrp_file *saved, const wrp_region *region) {
    uint8_t before[1024], after[sizeof before];
    wrp_error err;
    for (uint64_t at = 0; at < region->size; at += sizeof before) {
        size_t size = WRP_MIN(region->size - at, sizeof before);
        FUZZ_REQUIRE(wrp_file_read(original, region->id, at, before, size, &err) == WRP_OK &&
                         wrp_file_read(saved, region->id, at, after, size, &err) == WRP_OK,
                     "a region cannot be read: %s", err.message);
        FUZZ_REQUIRE(memcmp(before, after, size) == 0, "region %" PRIu32 " changes when saved", region->id);
    }
}

/* No description shows it. A source that was named and missing is no longer named, and the options then say so. */
static void require_same_recipe(wrp_module_recipe before, const wrp_module_recipe *after) {
    enum {
        FALLBACK_AT = 1,
        NO_SOURCE = 1
    };
    if (*before.source_name && !before.source.data) before.options[FALLBACK_AT] = NO_SOURCE;
    FUZZ_REQUIRE(strcmp(before.code_sha256, after->code_sha256) == 0 &&
                     memcmp(before.options, after->options, sizeof before.options) == 0 &&
                     strcmp(before.source.data ? before.source_sha256 : "", after->source_sha256) == 0,
                 "a module's recipe changes when saved");
    FUZZ_REQUIRE(!before.source.data == !*after->source_name && !before.source.data == !after->source.data &&
                     before.source.size == after->source.size &&
                     (!before.source.data || !before.source.size ||
                      memcmp(before.source.data, after->source.data, before.source.size) == 0),
                 "a module's source changes when saved");
}

void require_same_graph(const wrp_file *original, const wrp_file *saved, bool was_loaded) {
    FUZZ_REQUIRE(original->program.objects.count == saved->program.objects.count, "objects come or go when saved");
    require_same_description(original, saved, was_loaded);
    for (size_t i = 0; has_recipes(saved) && i < saved->program.modules.count; i++)
        require_same_recipe(original->program.modules.items[i].recipe, &saved->program.modules.items[i].recipe);
    WRP_EACH (region, original->program.regions) require_same_contents(original, saved, region);
}
