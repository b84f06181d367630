#include "oracle/cli/outline.h"

#include "oracle/support/text.h"

#include <string.h>

enum {
    MOST_HEX_DIGITS = 32
};

typedef struct tree {
    pool memory;
    json_t *root;
    LIST(json_t *) open;
} tree;

static json_t *hex_of(wrp_bytes bytes) {
    pool memory = {0};
    char *digits = pool_take(&memory, bytes.size + 1, 2);
    for (size_t i = 0; i < bytes.size; i++) snprintf(digits + 2 * i, 3, "%02x", ((const uint8_t *)bytes.data)[i]);
    json_t *text = json_string(digits);
    pool_free(&memory);
    return text;
}

static void add_item(void *user, const wrp_item *item) {
    tree *built = user;
    json_t *value = NULL;
    switch (item->kind) {
    case WRP_ITEM_END: built->open.count--; return;
    case WRP_ITEM_RECORD: value = json_object(); break;
    case WRP_ITEM_LIST: value = json_array(); break;
    case WRP_ITEM_NUMBER: value = json_integer(item->number); break;
    case WRP_ITEM_FLAG: value = json_boolean(item->number); break;
    case WRP_ITEM_TEXT: value = json_stringn(item->bytes.data, item->bytes.size); break;
    case WRP_ITEM_BYTES: value = hex_of(item->bytes); break;
    }
    if (!built->open.count)
        built->root = value;
    else if (item->key)
        json_object_set_new(built->open.items[built->open.count - 1], item->key, value);
    else
        json_array_append_new(built->open.items[built->open.count - 1], value);
    if (item->kind == WRP_ITEM_RECORD || item->kind == WRP_ITEM_LIST) *APPEND(&built->memory, built->open) = value;
}

json_t *outline_of(const wrp_file *file) {
    tree built = {0};
    wrp_file_describe(file, add_item, &built);
    pool_free(&built.memory);
    json_t *warnings = json_array();
    for (size_t i = 0; i < wrp_file_warning_count(file); i++)
        json_array_append_new(warnings, json_text(wrp_file_warning(file, i)));
    json_object_set_new(built.root, "warnings", warnings);
    return built.root;
}

static const char *value_text(pool *memory, const json_t *value) {
    if (json_is_object(value))
        return pool_format(memory, "r%lld+%lld", number_at(value, "region"), number_at(value, "offset"));
    if (json_is_boolean(value)) return json_is_true(value) ? "yes" : "no";
    if (json_is_integer(value)) return pool_format(memory, "%lld", json_integer_value(value));
    return pool_format(memory, "%.*s%s", MOST_HEX_DIGITS, json_string_value(value),
                       json_string_length(value) > MOST_HEX_DIGITS ? "..." : "");
}

/* What it points to, or else its bytes. */
static const char *argument_text(pool *memory, json_t *argument) {
    json_t *relocations = json_object_get(argument, "relocations"), *relocation;
    const char *targets = NULL;
    size_t i;
    json_array_foreach (relocations, i, relocation) {
        const char *kind = text_at(relocation, "kind");
        if (strcmp(kind, "null") == 0) continue;
        const char *target = strcmp(kind, "address") == 0
                                 ? value_text(memory, relocation)
                                 : pool_format(memory, "object%lld", number_at(relocation, "object"));
        targets = targets ? pool_format(memory, "%s&%s", targets, target) : target;
    }
    if (targets) return targets;
    return json_array_size(relocations)
               ? "null"
               : pool_format(memory, "<%s>", value_text(memory, json_object_get(argument, "value")));
}

static const char *joined(pool *memory, json_t *list, const char *separator, bool arguments) {
    char *text = NULL;
    size_t size, i;
    json_t *item;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return "";
    json_array_foreach (list, i, item)
        fprintf(stream, "%s%s", i ? separator : "", arguments ? argument_text(memory, item) : value_text(memory, item));
    fclose(stream);
    const char *kept = pool_copy(memory, text, size);
    free(text);
    return kept;
}

static const char *launch_text(pool *memory, json_t *launch) {
    json_t *adjoints = json_object_get(launch, "adjoints");
    return pool_format(memory, "%s %s [%s] %lld threads (%s%s%s)", adjoints ? "launch backward" : "launch",
                       text_at(launch, "kernel"), joined(memory, json_object_get(launch, "extents"), " x ", false),
                       number_at(launch, "thread_count"),
                       joined(memory, json_object_get(launch, "arguments"), ", ", true), adjoints ? "; " : "",
                       joined(memory, adjoints, ", ", true));
}

static const char *fields_text(pool *memory, json_t *record) {
    const char *text = "", *key;
    json_t *value;
    json_object_foreach (record, key, value)
        if (!json_is_array(value) && strcmp(key, "op") != 0 && strcmp(key, "index") != 0 && strcmp(key, "byte") != 0)
            text = pool_format(memory, "%s %s=%s", text, key, value_text(memory, value));
    return text;
}

const char *operation_text(pool *memory, json_t *operation) {
    const char *name = text_at(operation, "op");
    return strcmp(name, "launch") == 0 ? launch_text(memory, operation)
                                       : pool_format(memory, "%s%s", name, fields_text(memory, operation));
}

static void print_operations(json_t *operations, int depth) {
    json_t *operation;
    size_t i;
    json_array_foreach (operations, i, operation) {
        pool memory = {0};
        printf("%6lld  %*s%s\n", number_at(operation, "index"), 2 * depth, "",
               printable(&memory, operation_text(&memory, operation)));
        pool_free(&memory);
        print_operations(json_object_get(operation, "body"), depth + 1);
        print_operations(json_object_get(operation, "then"), depth + 1);
        if (json_array_size(json_object_get(operation, "else"))) printf("%6s  %*selse\n", "", 2 * depth, "");
        print_operations(json_object_get(operation, "else"), depth + 1);
    }
}

static json_t *print_heading(json_t *outline, const char *key) {
    json_t *list = json_object_get(outline, key);
    printf("\n%s: %zu\n", key, json_array_size(list));
    return list;
}

void print_outline_text(pool *memory, json_t *outline) {
    json_t *list, *item;
    size_t i;
    printf("%s format %lld, device %s", text_at(outline, "magic"), number_at(outline, "version"),
           text_at(outline, "device"));
    if (number_at(outline, "arch")) printf(" (sm_%lld)", number_at(outline, "arch"));
    printf(", %lld bytes\n", number_at(outline, "size"));

    list = print_heading(outline, "regions");
    json_array_foreach (list, i, item)
        printf("  r%-4lld %lld bytes%s\n", number_at(item, "id"), number_at(item, "size"),
               json_is_true(json_object_get(item, "size_only")) ? ", size only" : "");
    list = print_heading(outline, "bindings");
    json_array_foreach (list, i, item)
        printf("  %s: %s%lld bytes\n", printable(memory, text_at(item, "name")),
               json_object_get(item, "region") ? pool_format(memory, "r%lld, ", number_at(item, "region")) : "",
               number_at(item, "size"));
    list = print_heading(outline, "objects");
    json_array_foreach (list, i, item) printf("  object%zu:%s\n", i, fields_text(memory, item));
    list = print_heading(outline, "handle_slots");
    json_array_foreach (list, i, item) printf(" %s\n", fields_text(memory, item));
    list = print_heading(outline, "modules");
    json_array_foreach (list, i, item)
        printf("  %s: %s, %lld bytes\n", printable(memory, text_at(item, "name")),
               printable(memory, text_at(item, "file")), number_at(item, "size"));
    list = print_heading(outline, "kernels");
    json_array_foreach (list, i, item)
        printf("  %s: %s%s\n", printable(memory, text_at(item, "key")), printable(memory, text_at(item, "forward")),
               json_object_get(item, "backward") ? ", with backward" : "");
    print_operations(print_heading(outline, "operations"), 0);
    json_array_foreach (json_object_get(outline, "warnings"), i, item)
        printf("%swarning: %s\n", i ? "" : "\n", json_string_value(item));
}
