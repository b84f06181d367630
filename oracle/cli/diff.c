#include "oracle/cli/limit_options.h"
#include "oracle/diff/compare.h"
#include "oracle/support/text.h"

#include <string.h>

enum {
    DEFAULT_LIMIT = 20
};

static const char *escaped_at(pool *memory, const json_t *record, const char *key) {
    const char *text = json_string_value(json_object_get(record, key));
    return text ? printable(memory, text) : NULL;
}

static long long count_at(const json_t *record, const char *key) {
    return json_integer_value(json_object_get(record, key));
}

static void print_field(pool *memory, const json_t *field) {
    const char *a = escaped_at(memory, field, "a"), *b = escaped_at(memory, field, "b");
    printf("  %s: ", escaped_at(memory, field, "field"));
    if (count_at(field, "differing_bytes"))
        printf("%lld of %lld bytes differ, from byte %lld: ", count_at(field, "differing_bytes"),
               count_at(field, "compared_bytes"), count_at(field, "first_byte"));
    printf("%s -> %s\n", a ? a : "absent", b ? b : "absent");
}

static void print_difference(const json_t *difference) {
    pool memory = {0};
    const char *a = escaped_at(&memory, difference, "a"), *b = escaped_at(&memory, difference, "b");
    const char *kind = escaped_at(&memory, difference, "kind"), *place = a ? a : b ? b : "";
    /* An operation's path says what it is. */
    bool named = strcmp(kind, "operation") != 0;
    printf("%s%s%s", named ? kind : "", named && *place ? " " : "", place);
    if (a && b && strcmp(a, b) != 0) printf(" (in B: %s)", b);
    puts(!b ? ": only in A" : !a ? ": only in B" : ":");
    const json_t *field;
    size_t i;
    json_array_foreach (json_object_get(difference, "fields"), i, field) print_field(&memory, field);
    if (count_at(difference, "more_fields")) printf("  and %lld more\n", count_at(difference, "more_fields"));
    pool_free(&memory);
}

static void print_comparison(pool *memory, const char *const paths[2], const comparison *found) {
    const json_t *item;
    size_t i, count = found->difference_count, unlisted = count - json_array_size(found->differences);
    printf("A: %s\nB: %s\n", printable(memory, paths[0]), printable(memory, paths[1]));
    json_array_foreach (found->notes, i, item) printf("note: %s\n", printable(memory, json_string_value(item)));
    json_array_foreach (found->differences, i, item) print_difference(item);
    if (!count)
        puts("the same");
    else
        printf("%zu difference%s%s\n", count, count == 1 ? "" : "s",
               unlisted ? pool_format(memory, ", of which %zu not listed; see --limit", unlisted) : "");
}

/* Returns the exit status. The failure goes into `errors`, or if that is NULL, is printed. */
static int report_error(json_t *errors, const char *path, wrp_error *err) {
    int status = exit_status_of(err->status);
    with_limit_advice(err);
    if (!errors) return complain(status, "%s%s%s", path ? path : "", path ? ": " : "", err->message);
    json_array_append_new(errors, json_pack("{so? ss so}", "file", path ? json_text(path) : NULL, "cause",
                                            wrp_status_name(err->status), "detail", json_text(err->message)));
    return status;
}

static int diff_paths(pool *memory, const char *const paths[2], const wrp_limits *limits, size_t limit, bool json) {
    comparison found = {.differences = json_array(), .notes = json_array()};
    json_t *errors = json ? json_array() : NULL;
    wrp_file *files[2];
    wrp_error err;
    int status = EXIT_HELD;
    for (int side = 0; side < 2; side++) {
        if (wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = paths[side], .limits = limits), &files[side], &err) ==
            WRP_OK)
            continue;
        int failure = report_error(errors, paths[side], &err);
        if (failure > status) status = failure;
    }
    if (!status && compare_files(files, limit, &found, &err) != WRP_OK) status = report_error(errors, NULL, &err);
    if (!status && !json) print_comparison(memory, paths, &found);
    if (!status && found.difference_count) status = EXIT_CHECK_FAILED;
    json_t *report = !json ? NULL
                           : json_pack("{so so sb sO sI sO so}", "a", json_text(paths[0]), "b", json_text(paths[1]),
                                       "same", !status, "differences", found.differences, "more_differences",
                                       (json_int_t)(found.difference_count - json_array_size(found.differences)),
                                       "notes", found.notes, "errors", errors);
    if (json) print_json(report);
    json_decref(report);
    json_decref(found.differences);
    json_decref(found.notes);
    for (int side = 0; side < 2; side++) wrp_file_release(files[side]);
    return status;
}

static int diff(pool *memory, int argc, char **argv) {
    enum {
        JSON = 'j',
        LIMIT = 'l'
    };
    static const struct option options[] = {
        {"json", no_argument, NULL, JSON}, {"limit", required_argument, NULL, LIMIT}, {0}};
    LIST(const char *) paths = {0};
    size_t limit = DEFAULT_LIMIT;
    bool json = false;
    wrp_limits limits = {.struct_size = sizeof limits};
    for (int option; (option = next_option_or_limit(&diff_verb, argc, argv, options, &limits)) != -1;) {
        if (option == OPERAND) *APPEND(memory, paths) = optarg;
        if (option == LIMIT) limit = count_argument(&diff_verb, "--limit", optarg, 0, UINT32_MAX);
        json |= option == JSON;
    }
    if (paths.count != 2) usage_error(&diff_verb, "diff takes two files");
    return diff_paths(memory, paths.items, &limits, limit, json);
}

const verb diff_verb = {
    "diff", "compare two captures by meaning",
    "Usage: wrp diff A B [--json] [--limit N] [LIMIT...]\n\n"
    "Compares operations, arguments, regions, bindings, objects and modules, but not ids, addresses or layout. None\n"
    "of the captures' code is run. It exits 0 if they mean the same, and 1 if they differ or one is refused.\n\n"
    "  --json     print the result as JSON\n"
    "  --limit N  list at most N differences of each kind (default 20)\n",
    diff};
