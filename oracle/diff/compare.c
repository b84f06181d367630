/* The verdict is made here, from bytes and never from hashes: each part must have a partner with the same fields, the
 * same contents, and links to the partners of its own links. */
#include "oracle/diff/compare.h"

#include "oracle/diff/changes.h"
#include "oracle/diff/fields.h"
#include "oracle/diff/match.h"
#include "oracle/support/text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

static const char *const kind_names[PART_KINDS] = {
    [PART_HEADER] = "header", [PART_MODULE] = "module", [PART_KERNEL] = "kernel",      [PART_BINDING] = "binding",
    [PART_OBJECT] = "object", [PART_REGION] = "region", [PART_OPERATION] = "operation"};

typedef struct comparer {
    pool memory;
    key_table keys;
    parted_file files[2];
    size_t limit, counts[PART_KINDS];
    size_t typed_alone[2]; /* bindings whose type only that side gives */
    comparison *out;
} comparer;

/* The way to an operation: its position on each side, in a list of the one before. */
typedef struct op_path {
    const struct op_path *owner;
    const char *list;
    size_t positions[2];
} op_path;

static const char *path_text(pool *memory, const op_path *path, int side) {
    if (!path->owner) return pool_format(memory, "%s[%zu]", path->list, path->positions[side]);
    return pool_format(memory, "%s.%s[%zu]", path_text(memory, path->owner, side), path->list, path->positions[side]);
}

static bool is_launch(const part *op) {
    return op->links.count && op->links.items[0]->kind == PART_MODULE;
}

static json_t *place_of(comparer *with, int side, const part *of, const op_path *path) {
    if (!of) return json_null();
    pool memory = {0};
    const char *text = !path ? part_label(&memory, &with->files[side], of)
                       : is_launch(of)
                           ? pool_format(&memory, "%s launch '%s'", path_text(&memory, path, side), of->name)
                           : pool_format(&memory, "%s %s", path_text(&memory, path, side), of->name);
    json_t *place = json_text(text);
    pool_free(&memory);
    return place;
}

/* One of the parts may be NULL. Returns the entry to fill in, or NULL if it is over the limit. */
static json_t *add_difference(comparer *with, part_kind kind, const part *a, const part *b, const op_path *path) {
    with->out->difference_count++;
    if (with->counts[kind]++ >= with->limit) return NULL;
    json_t *entry = json_pack("{ss so so s[] si}", "kind", kind_names[kind], "a", place_of(with, 0, a, path), "b",
                              place_of(with, 1, b, path), "fields", "more_fields", 0);
    return json_array_append_new(with->out->differences, entry) == 0 ? entry : NULL;
}

static bool same_links(const part *a, const part *b) {
    if (a->links.count != b->links.count) return false;
    for (size_t i = 0; i < a->links.count; i++)
        if (a->links.items[i]->partner != b->links.items[i]) return false;
    return true;
}

/* Which parts they lead to is a matter of the regions' links. */
static bool same_handle_places(const region_details *a, const region_details *b) {
    if (a->handles.count != b->handles.count) return false;
    for (size_t i = 0; i < a->handles.count; i++)
        if (!handles_are_alike(&a->handles.items[i], &b->handles.items[i])) return false;
    return true;
}

/* `bytes` is how their contents or code differ. */
static void compare_pair(comparer *with, const part *a, const byte_difference *bytes, const op_path *path) {
    const part *b = a->partner;
    if (!bytes->count && same_fields(a->fields, b->fields) && same_links(a, b) &&
        (a->kind != PART_REGION || same_handle_places(&a->region, &b->region)) &&
        (a->kind != PART_MODULE || a->module.code.size == b->module.code.size))
        return;
    json_t *entry = add_difference(with, a->kind, a, b, path);
    if (!entry) return;
    pool memory = {0};
    change_list changes = {.memory = &memory, .files = with->files, .shown = json_object_get(entry, "fields")};
    list_changed_fields(&changes, a);
    if (a->kind == PART_MODULE) list_changed_size(&changes, "size", a->module.code.size, b->module.code.size);
    list_changed_bytes(&changes, a->kind == PART_MODULE ? "code" : "contents", bytes);
    if (a->kind == PART_REGION) list_changed_handles(&changes, a);
    json_integer_set(json_object_get(entry, "more_fields"),
                     (json_int_t)(changes.count - json_array_size(changes.shown)));
    pool_free(&memory);
}

/* Warp's files do not say a binding's type, which is no sign that it differs. */
static void drop_lone_types(comparer *with) {
    EACH (a, with->files[0].parts[PART_BINDING]) {
        part *pair[] = {a, a->partner};
        if (!a->partner || !a->binding.untyped_fields == !a->partner->binding.untyped_fields) continue;
        int side = !a->binding.untyped_fields;
        pair[side]->fields = pair[side]->binding.untyped_fields;
        with->typed_alone[side]++;
    }
}

static wrp_status compare_unordered(comparer *with, part_kind kind, wrp_error *err) {
    EACH (a, with->files[0].parts[kind]) {
        if (!a->partner) {
            add_difference(with, kind, a, NULL, NULL);
            continue;
        }
        byte_difference bytes = {0};
        wrp_status status = kind == PART_REGION ? compare_contents(with->files, a, &bytes, err) : WRP_OK;
        if (status != WRP_OK) return status;
        if (kind == PART_MODULE)
            compare_bytes(&bytes, a->module.code.data, a->partner->module.code.data,
                          MIN(a->module.code.size, a->partner->module.code.size));
        compare_pair(with, a, &bytes, NULL);
    }
    EACH (b, with->files[1].parts[kind])
        if (!b->partner) add_difference(with, kind, NULL, b, NULL);
    return WRP_OK;
}

/* Two operations count as a pair only if they meet in this walk, whatever the matching says. */
static void compare_operations(comparer *with, op_range a, op_range b, op_path path) {
    const part_list *ops[] = {&with->files[0].parts[PART_OPERATION], &with->files[1].parts[PART_OPERATION]};
    while (a.first < a.end || b.first < b.end) {
        const part *left = a.first < a.end ? &ops[0]->items[a.first] : NULL;
        const part *right = b.first < b.end ? &ops[1]->items[b.first] : NULL;
        if (left && right && left->partner == right) {
            compare_pair(with, left, &(byte_difference){0}, &path);
            const char *lists[] = {strcmp(left->name, "if") == 0 ? "then" : "body", "else"};
            for (int which = 0; which < 2; which++)
                compare_operations(with, body_of(ops[0], left, which), body_of(ops[1], right, which),
                                   (op_path){.owner = &path, .list = lists[which]});
        } else {
            if (left && right) *(left->partner ? &left : &right) = NULL;
            add_difference(with, PART_OPERATION, left, right, &path);
        }
        if (left) a.first = left->op.end, path.positions[0]++;
        if (right) b.first = right->op.end, path.positions[1]++;
    }
}

static void add_note(comparer *with, const char *text) {
    json_array_append_new(with->out->notes, json_text(text));
}

static void note_warnings(comparer *with, const wrp_file *file, char side) {
    static const size_t most = 3;
    size_t count = wrp_file_warning_count(file);
    for (size_t i = 0; i < count && i < most; i++)
        add_note(with, pool_format(&with->memory, "%c has a warning: %s", side, wrp_file_warning(file, i)));
    if (count > most) add_note(with, pool_format(&with->memory, "%c has more warnings; wrp validate lists them", side));
}

static void add_notes(comparer *with) {
    const parted_file *a = &with->files[0], *b = &with->files[1];
    if (a->version != b->version || strcmp(a->magic, b->magic) != 0)
        add_note(with, pool_format(&with->memory, "A is %s format %" PRId64 ", and B is %s format %" PRId64, a->magic,
                                   a->version, b->magic, b->version));
    if (a->has_checksums != b->has_checksums)
        add_note(with, a->has_checksums ? "only A has checksums" : "only B has checksums");
    for (int side = 0; side < 2; side++)
        if (with->typed_alone[side])
            add_note(with,
                     pool_format(&with->memory,
                                 "only %c gives the type and shape of %zu binding%s, so those are not compared",
                                 "AB"[side], with -> typed_alone[side], with -> typed_alone[side] == 1 ? "" : "s"));
    const part *last = NULL;
    bool reordered = false;
    EACH (object, a->parts[PART_OBJECT]) {
        reordered |= object->partner && last && object->partner < last;
        if (object->partner) last = object->partner;
    }
    if (reordered) add_note(with, "the objects are listed in another order, which wrp_graph_object follows");
    for (int side = 0; side < 2; side++) note_warnings(with, with->files[side].file, "AB"[side]);
}

wrp_status compare_files(wrp_file *const files[2], size_t limit, comparison *out, wrp_error *err) {
    comparer with = {.limit = limit, .out = out};
    out->difference_count = 0;
    wrp_status status = cut_into_parts(&with.memory, files[0], &with.keys, &with.files[0], err);
    if (status == WRP_OK) status = cut_into_parts(&with.memory, files[1], &with.keys, &with.files[1], err);
    if (status == WRP_OK) match_parts(&with.memory, with.files);
    if (status == WRP_OK) drop_lone_types(&with);
    for (part_kind kind = PART_HEADER; status == WRP_OK && kind < PART_OPERATION; kind++)
        status = compare_unordered(&with, kind, err);
    if (status == WRP_OK) {
        compare_operations(&with, (op_range){0, with.files[0].parts[PART_OPERATION].count},
                           (op_range){0, with.files[1].parts[PART_OPERATION].count}, (op_path){.list = "operations"});
        add_notes(&with);
    }
    pool_free(&with.memory);
    return status;
}
