/* Prints each item as it comes, so that the memory needed does not grow with the file. */
#include "oracle/cli/outline.h"
#include "oracle/support/escape.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
    /* Past this the output would grow with the square of the nesting. */
    DEEPEST_INDENT = 64
};

typedef struct printer {
    const wrp_file *file;
    pool memory;
    LIST(char) closers; /* by depth; it never shrinks */
    size_t depth;
    bool is_empty; /* the innermost record or list, so far */
} printer;

static void new_line(const printer *out) {
    putchar('\n');
    for (size_t i = MIN(out->depth, DEEPEST_INDENT); i; i--) putchar_unlocked(' ');
}

static void begin_item(printer *out, const char *key) {
    if (!out->is_empty) putchar(',');
    if (out->depth) new_line(out);
    if (key) printf("\"%s\": ", key);
    out->is_empty = false;
}

static void print_value(const printer *out, json_t *value) {
    write_json(stdout, value, (int)out->depth);
    json_decref(value);
}

static void print_warnings(printer *out) {
    json_t *warnings = json_array();
    for (size_t i = 0; i < wrp_file_warning_count(out->file); i++)
        json_array_append_new(warnings, json_text(wrp_file_warning(out->file, i)));
    begin_item(out, "warnings");
    print_value(out, warnings);
}

static void open_item(printer *out, const char *brackets) {
    if (out->depth == out->closers.count) (void)APPEND(&out->memory, out->closers);
    putchar(brackets[0]);
    out->closers.items[out->depth++] = brackets[1];
    out->is_empty = true;
}

static void close_item(printer *out) {
    if (out->depth == 1) print_warnings(out);
    out->depth--;
    if (!out->is_empty) new_line(out);
    putchar(out->closers.items[out->depth]);
    out->is_empty = false;
}

static void visit(void *user, const wrp_item *item) {
    printer *out = user;
    if (item->kind != WRP_ITEM_END) begin_item(out, item->key);
    switch (item->kind) {
    case WRP_ITEM_END: close_item(out); break;
    case WRP_ITEM_RECORD: open_item(out, "{}"); break;
    case WRP_ITEM_LIST: open_item(out, "[]"); break;
    case WRP_ITEM_NUMBER: printf("%" PRId64, item->number); break;
    case WRP_ITEM_FLAG: fputs(item->number ? "true" : "false", stdout); break;
    case WRP_ITEM_TEXT:
    case WRP_ITEM_BYTES: print_value(out, outline_value(item)); break;
    }
}

void print_outline_json(const wrp_file *file) {
    printer out = {.file = file, .is_empty = true};
    wrp_file_describe(file, visit, &out);
    putchar('\n');
    pool_free(&out.memory);
}
