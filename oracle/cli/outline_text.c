#include "oracle/cli/outline.h"
#include "oracle/support/escape.h"

enum {
    MOST_HEX_DIGITS = 32,
    /* Deeper bodies get a number, or the output would grow with the square of the nesting. */
    DEEPEST_INDENT = 32
};

static const char *value_text(pool *memory, const json_t *value) {
    if (json_is_object(value))
        return pool_format(memory, "r%lld+%lld", number_at(value, "region"), number_at(value, "offset"));
    if (json_is_boolean(value)) return json_is_true(value) ? "yes" : "no";
    if (json_is_integer(value)) return pool_format(memory, "%lld", json_integer_value(value));
    return pool_format(memory, "%.*s%s", MOST_HEX_DIGITS, json_string_value(value),
                       json_string_length(value) > MOST_HEX_DIGITS ? "..." : "");
}

/* What it points to, or else its bytes. */
static void print_argument(pool *memory, FILE *out, json_t *argument) {
    json_t *relocations = json_object_get(argument, "relocations"), *relocation;
    size_t i, targets = 0;
    json_array_foreach (relocations, i, relocation) {
        const char *kind = text_at(relocation, "kind");
        if (strcmp(kind, "null") == 0) continue;
        if (targets++) fputc('&', out);
        if (strcmp(kind, "address") == 0)
            fprintf(out, "%s%s", json_object_get(relocation, "read_only") ? "const " : "",
                    value_text(memory, relocation));
        else
            fprintf(out, "object%lld", number_at(relocation, "object"));
    }
    json_t *named_values = json_object_get(argument, "named_values"), *named;
    json_array_foreach (named_values, i, named) fprintf(out, "%s'%s'", targets++ ? "&" : "", text_at(named, "binding"));
    if (!json_array_size(relocations) && !targets)
        fprintf(out, "<%s>", value_text(memory, json_object_get(argument, "value")));
    else if (!targets)
        fputs("null", out);
}

/* Of numbers, or of arguments. */
static const char *joined(pool *memory, json_t *list, const char *separator) {
    pool_text text;
    FILE *out = text_open(&text);
    json_t *item;
    size_t i;
    json_array_foreach (list, i, item) {
        if (i) fputs(separator, out);
        if (json_is_object(item))
            print_argument(memory, out, item);
        else
            fputs(value_text(memory, item), out);
    }
    return text_close(memory, &text);
}

static const char *launch_text(pool *memory, json_t *launch) {
    json_t *adjoints = json_object_get(launch, "adjoints");
    return pool_format(memory, "%s %s [%s] %lld threads (%s%s%s)", adjoints ? "launch backward" : "launch",
                       text_at(launch, "kernel"), joined(memory, json_object_get(launch, "extents"), " x "),
                       number_at(launch, "thread_count"), joined(memory, json_object_get(launch, "arguments"), ", "),
                       adjoints ? "; " : "", joined(memory, adjoints, ", "));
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

static void print_indent(size_t depth) {
    printf("%*s", 2 * (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "");
    if (depth > DEEPEST_INDENT) printf("[depth %zu] ", depth);
}

static const char *binding_text(pool *memory, json_t *binding) {
    const char *region =
        json_object_get(binding, "region") ? pool_format(memory, "r%lld, ", number_at(binding, "region")) : "";
    const char *text =
        pool_format(memory, " %s: %s%lld bytes", text_at(binding, "name"), region, number_at(binding, "size"));
    if (json_object_get(binding, "strides"))
        text = pool_format(memory, "%s from offset %lld by strides (%s)", text, number_at(binding, "offset"),
                           joined(memory, json_object_get(binding, "strides"), ", "));
    if (json_object_get(binding, "value"))
        text = pool_format(memory, "%s by value, <%s>", text, value_text(memory, json_object_get(binding, "value")));
    if (!json_object_get(binding, "type")) return text;
    long long lanes = number_at(binding, "lanes");
    return pool_format(memory, "%s, [%s] of %s%s", text, joined(memory, json_object_get(binding, "shape"), " x "),
                       lanes > 1 ? pool_format(memory, "%lld x ", lanes) : "", text_at(binding, "type"));
}

/* It starts with a space. */
static const char *entry_text(pool *memory, const outline_list *list, json_t *entry) {
    if (is_list(list, "regions"))
        return pool_format(memory, " r%-4lld %lld bytes%s%s", number_at(entry, "id"), number_at(entry, "size"),
                           json_is_true(json_object_get(entry, "size_only")) ? ", size only" : "",
                           json_object_get(entry, "on_host") ? ", on the host" : "");
    if (is_list(list, "bindings")) return binding_text(memory, entry);
    if (is_list(list, "objects"))
        return pool_format(memory, " object%zu:%s", list->position, fields_text(memory, entry));
    if (is_list(list, "modules"))
        return pool_format(memory, " %s: %s, %lld bytes%s%s", text_at(entry, "name"), text_at(entry, "file"),
                           number_at(entry, "size"), json_object_get(entry, "linked") ? ", linked as " : "",
                           text_at(entry, "linked"));
    if (is_list(list, "kernels"))
        return pool_format(memory, " %s: %s%s", text_at(entry, "key"), text_at(entry, "forward"),
                           json_object_get(entry, "backward") ? ", with backward" : "");
    return fields_text(memory, entry);
}

static void print_entry(void *top, const outline_list *list, json_t *entry) {
    (void)top;
    pool memory = {0};
    if (is_list(list, "else") && !list->position) {
        printf("%6s  ", "");
        print_indent(list->depth - 1);
        puts("else");
    }
    if (json_object_get(entry, "op")) {
        printf("%6lld  ", number_at(entry, "index"));
        print_indent(list->depth);
        puts(printable(&memory, operation_text(&memory, entry)));
    } else {
        printf(" %s\n", printable(&memory, entry_text(&memory, list, entry)));
    }
    pool_free(&memory);
}

static void print_heading(void *top, const outline_list *list) {
    if (!list->depth) printf("\n%s: %lld\n", list->key, number_at(top, list->key));
}

void print_outline_text(const wrp_file *file) {
    json_t *top = outline_summary(file);
    printf("%s format %lld, device %s", text_at(top, "magic"), number_at(top, "version"), text_at(top, "device"));
    if (number_at(top, "arch")) printf(" (sm_%lld)", number_at(top, "arch"));
    printf(", %lld bytes, %s checksums\n", number_at(top, "size"),
           json_is_true(json_object_get(top, "checksums")) ? "with" : "no");
    pool memory = {0};
    if (*text_at(top, "written_by")) printf("written by %s, ", printable(&memory, text_at(top, "written_by")));
    printf("loaded by %s\n",
           *text_at(top, "loaded_by") ? printable(&memory, text_at(top, "loaded_by")) : "no release of Warp");
    outline_walk(file, (outline_reader){.begin_list = print_heading, .entry = print_entry, .user = top});
    json_decref(top);
    for (size_t i = 0; i < wrp_file_warning_count(file); i++)
        printf("%swarning: %s\n", i ? "" : "\n", printable(&memory, wrp_file_warning(file, i)));
    pool_free(&memory);
}
