#include "oracle/cli/outline.h"

#include <string.h>

/* An open record or list of the description. Those that are closed are used again. */
typedef struct level {
    struct level *outer, *inner;
    json_t *built;     /* inside an entry that is not yet handed over */
    outline_list list; /* with a key if it is a list of entries */
    char key[32];
} level;

typedef struct walker {
    pool memory;
    outline_reader reader;
    level *innermost;
} walker;

static json_t *hex_of(wrp_bytes bytes) {
    pool memory = {0};
    char *digits = pool_take(&memory, bytes.size + 1, 2);
    for (size_t i = 0; i < 2 * bytes.size; i++)
        digits[i] = "0123456789abcdef"[((const uint8_t *)bytes.data)[i / 2] >> (i % 2 ? 0 : 4) & 15];
    json_t *text = json_string_nocheck(digits);
    pool_free(&memory);
    return text;
}

json_t *outline_value(const wrp_item *item) {
    json_t *value = item->kind == WRP_ITEM_NUMBER ? json_integer(item->number)
                    : item->kind == WRP_ITEM_FLAG ? json_boolean(item->number)
                    : item->kind == WRP_ITEM_TEXT ? json_stringn(item->bytes.data, item->bytes.size)
                                                  : hex_of(item->bytes);
    if (!value) pool_run_out();
    return value;
}

static bool opens(const wrp_item *item) {
    return item->kind == WRP_ITEM_RECORD || item->kind == WRP_ITEM_LIST;
}

static level *open_level(walker *w) {
    level *outer = w->innermost;
    if (!outer->inner) outer->inner = pool_take(&w->memory, 1, sizeof(level));
    *outer->inner = (level){.outer = outer, .inner = outer->inner->inner};
    return w->innermost = outer->inner;
}

static bool is_unfinished_entry(const level *open) {
    return open->built && open->outer->list.key;
}

static void hand_over(const walker *w, level *entry) {
    outline_list *list = &entry->outer->list;
    w->reader.entry(w->reader.user, list, entry->built);
    list->latest = number_at(entry->built, "index");
    if (!list->position++) list->first = list->latest;
    json_decref(entry->built);
    entry->built = NULL;
}

static bool is_body(const wrp_item *item) {
    return item->kind == WRP_ITEM_LIST && item->key &&
           (strcmp(item->key, "body") == 0 || strcmp(item->key, "then") == 0 || strcmp(item->key, "else") == 0);
}

static void begin_list(walker *w, const char *key) {
    const outline_list *around = &w->innermost->outer->list;
    level *opened = open_level(w);
    snprintf(opened->key, sizeof opened->key, "%s", key);
    opened->list =
        (outline_list){.key = opened->key, .depth = around->key ? around->depth + 1 : 0, .owner = around->latest};
    if (w->reader.begin_list) w->reader.begin_list(w->reader.user, &opened->list);
}

static void build(walker *w, const wrp_item *item) {
    json_t *owner = w->innermost->built;
    json_t *value = item->kind == WRP_ITEM_RECORD ? json_object() : opens(item) ? json_array() : outline_value(item);
    if (!value || (owner && (item->key ? json_object_set_new_nocheck(owner, item->key, value)
                                       : json_array_append_new(owner, value))))
        pool_run_out();
    if (opens(item)) open_level(w)->built = value;
}

static void visit(void *user, const wrp_item *item) {
    walker *w = user;
    level *open = w->innermost;
    if (is_unfinished_entry(open) && (item->kind == WRP_ITEM_END || is_body(item))) hand_over(w, open);
    if (item->kind == WRP_ITEM_END) {
        if (open->list.key && w->reader.end_list) w->reader.end_list(w->reader.user, &open->list);
        w->innermost = open->outer;
    } else if (open->built || (open->list.key && opens(item))) {
        build(w, item);
    } else if (item->kind == WRP_ITEM_LIST) {
        begin_list(w, item->key);
    } else if (item->kind == WRP_ITEM_RECORD) {
        open_level(w);
    }
}

void outline_walk(const wrp_file *file, outline_reader reader) {
    walker w = {.reader = reader, .innermost = &(level){0}};
    wrp_file_describe(file, visit, &w);
    pool_free(&w.memory);
}

typedef struct summary {
    json_t *top, *length;
    size_t depth;
} summary;

static void summarise(void *user, const wrp_item *item) {
    summary *sum = user;
    if (item->kind == WRP_ITEM_END) {
        sum->depth--;
        return;
    }
    if (sum->depth == 2) json_integer_set(sum->length, json_integer_value(sum->length) + 1);
    if (sum->depth == 1)
        json_object_set_new(sum->top, item->key, sum->length = opens(item) ? json_integer(0) : outline_value(item));
    sum->depth += opens(item);
}

json_t *outline_summary(const wrp_file *file) {
    summary sum = {.top = json_object()};
    wrp_file_describe(file, summarise, &sum);
    return sum.top;
}
