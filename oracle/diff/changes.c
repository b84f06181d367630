#include "oracle/diff/changes.h"

#include "oracle/diff/fields.h"
#include "oracle/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_FIELDS = 12
};

const char *part_label(pool *memory, const parted_file *in, const part *of) {
    if (of->kind == PART_HEADER) return "";
    if (of->kind == PART_OBJECT) return pool_format(memory, "object%td", of - in->parts[PART_OBJECT].items);
    if (of->kind != PART_REGION) return pool_format(memory, "'%s'", of->name);
    if (!of->region.binding) return pool_format(memory, "r%" PRIu64, of->region.id);
    return pool_format(memory, "r%" PRIu64 " '%s'", of->region.id, of->region.binding);
}

/* A value is NULL where its side has no such field. Returns the entry, unless the list is full. */
static json_t *add_change(change_list *changes, const char *path, const char *a, const char *b) {
    if (changes->count++ >= MOST_FIELDS) return NULL;
    json_t *change =
        json_pack("{ss so? so?}", "field", path, "a", a ? json_text(a) : NULL, "b", b ? json_text(b) : NULL);
    return json_array_append_new(changes->shown, change) == 0 ? change : NULL;
}

static const char *hex_text(pool *memory, const uint8_t *bytes, size_t size, bool goes_on) {
    char digits[2 * SAMPLE_SIZE + 1] = "";
    for (size_t i = 0; i < MIN(size, SAMPLE_SIZE); i++) snprintf(digits + 2 * i, 3, "%02x", bytes[i]);
    return pool_format(memory, "%s%s", digits, goes_on || size > SAMPLE_SIZE ? "..." : "");
}

void list_changed_bytes(change_list *changes, const char *path, const byte_difference *found) {
    if (!found->count) return;
    bool goes_on = found->first + found->sample_size < found->compared;
    json_t *change =
        add_change(changes, path, hex_text(changes->memory, found->samples[0], found->sample_size, goes_on),
                   hex_text(changes->memory, found->samples[1], found->sample_size, goes_on));
    json_object_update_new(change, json_pack("{sI sI sI}", "first_byte", (json_int_t)found->first, "differing_bytes",
                                             (json_int_t)found->count, "compared_bytes", (json_int_t)found->compared));
}

void list_changed_size(change_list *changes, const char *path, size_t a, size_t b) {
    if (a != b)
        add_change(changes, path, pool_format(changes->memory, "%zu", a), pool_format(changes->memory, "%zu", b));
}

/* Two links may differ and still have the same label, so it also says what the other file calls this one. */
static const char *link_text(const change_list *changes, int side, const part *link) {
    const char *label = part_label(changes->memory, &changes->files[side], link);
    const char *other = link->partner ? part_label(changes->memory, &changes->files[!side], link->partner) : NULL;
    if (!other) return pool_format(changes->memory, "%s (not in %c)", label, "BA"[side]);
    return strcmp(label, other) == 0 ? label : pool_format(changes->memory, "%s (%c's %s)", label, "BA"[side], other);
}

static const char *value_text(const change_list *changes, int side, const field *of) {
    if (!of) return NULL;
    const wrp_item *item = &of->item;
    if (of->link) return link_text(changes, side, of->link);
    if (item->kind == WRP_ITEM_FLAG) return item->number ? "yes" : "no";
    if (item->kind == WRP_ITEM_TEXT) return pool_copy(changes->memory, item->bytes.data, item->bytes.size);
    if (item->kind == WRP_ITEM_BYTES) return hex_text(changes->memory, item->bytes.data, item->bytes.size, false);
    return pool_format(changes->memory, "%" PRId64, item->number);
}

static void compare_field(change_list *changes, const field *a, const field *b) {
    wrp_bytes left = a->item.bytes, right = b->item.bytes;
    byte_difference found = {0};
    compare_bytes(&found, left.data, right.data, MIN(left.size, right.size));
    if (a->item.kind == WRP_ITEM_BYTES && found.count && MAX(left.size, right.size) > SAMPLE_SIZE)
        list_changed_bytes(changes, a->path, &found);
    else if (found.count || left.size != right.size || a->item.number != b->item.number ||
             (a->link && a->link->partner != b->link))
        add_change(changes, a->path, value_text(changes, 0, a), value_text(changes, 1, b));
}

static int by_path(const void *a, const void *b) {
    return strverscmp(((const field *)a)->path, ((const field *)b)->path);
}

void list_changed_fields(change_list *changes, const part *of) {
    field_list a = unpack_fields(changes->memory, changes->files[0].keys, of);
    field_list b = unpack_fields(changes->memory, changes->files[1].keys, of->partner);
    qsort(a.items, a.count, sizeof(field), by_path);
    qsort(b.items, b.count, sizeof(field), by_path);
    for (size_t i = 0, k = 0; i < a.count || k < b.count;) {
        int order = i == a.count ? 1 : k == b.count ? -1 : by_path(&a.items[i], &b.items[k]);
        const field *left = order <= 0 ? &a.items[i++] : NULL, *right = order >= 0 ? &b.items[k++] : NULL;
        if (left && right)
            compare_field(changes, left, right);
        else
            add_change(changes, (left ? left : right)->path, value_text(changes, 0, left),
                       value_text(changes, 1, right));
    }
}

static const char *handle_text(const change_list *changes, int side, const stored_handle *handle) {
    if (!handle || !handle->target) return handle ? "null" : "no slot";
    const char *target = link_text(changes, side, handle->target);
    return handle->is_pointer ? pool_format(changes->memory, "%s%s+%" PRIu64,
                                            handle->starts_array ? "an array at " : "", target, handle->target_offset)
                              : target;
}

void list_changed_handles(change_list *changes, const part *region) {
    const region_details *a = &region->region, *b = &region->partner->region;
    for (size_t i = 0, k = 0; i < a->handles.count || k < b->handles.count;) {
        uint64_t in_a = i < a->handles.count ? a->handles.items[i].offset : UINT64_MAX;
        uint64_t in_b = k < b->handles.count ? b->handles.items[k].offset : UINT64_MAX;
        const stored_handle *left = in_a <= in_b ? &a->handles.items[i++] : NULL;
        const stored_handle *right = in_b <= in_a ? &b->handles.items[k++] : NULL;
        if (left && right && handles_are_alike(left, right) &&
            (!left->target || left->target->partner == right->target))
            continue;
        if (changes->count >= MOST_FIELDS)
            changes->count++;
        else
            add_change(changes,
                       pool_format(changes->memory, "%s at byte %" PRIu64,
                                   (left && left->is_pointer) || (right && right->is_pointer) ? "pointer" : "handle",
                                   MIN(in_a, in_b)),
                       handle_text(changes, 0, left), handle_text(changes, 1, right));
    }
}
