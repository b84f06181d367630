#include "oracle/results.h"

#include "oracle/support/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* One fault fails thousands of generated workloads alike. */
    MOST_GENERATED_FAILURES = 10
};

static const char *const verdict_names[] = {
    [VERDICT_FAIL] = "fail", [VERDICT_PASS] = "pass", [VERDICT_SKIP] = "skip", [VERDICT_CANNOT_RUN] = "skip"};

json_t *result_row(const char *workload, const char *mode, outcome found, const char *command) {
    return json_pack("{so ss ss so so ss* so* so*}", "workload", json_text(workload), "mode", mode, "status",
                     verdict_names[found.verdict], "detail", json_text(found.detail), "command", json_text(command),
                     "kind", found.verdict == VERDICT_FAIL ? failure_names[found.kind] : NULL, "could_not_run",
                     found.verdict == VERDICT_CANNOT_RUN ? json_true() : NULL, "location",
                     found.location ? json_loads(found.location, 0, NULL) : NULL);
}

const char *row_text(const json_t *row, const char *key) {
    return json_string_value(json_object_get(row, key));
}

bool row_is(const json_t *row, verdict kind) {
    return strcmp(row_text(row, "status"), verdict_names[kind]) == 0;
}

bool results_open_json(results *all, const char *path) {
    all->json = fopen(path, "we");
    return all->json && fputs("{\n \"results\": [", all->json) >= 0;
}

static uint64_t row_count(const results *all) {
    return all->counts[VERDICT_PASS] + all->counts[VERDICT_FAIL] + all->counts[VERDICT_SKIP];
}

static int column_width(const char *mode) {
    return (int)strlen(mode) + 2;
}

static void print_line(results *all, const json_t *rows) {
    if (!all->has_heading) {
        EACH (mode, all->modes) printf("%-*s", column_width(*mode), *mode);
        puts("workload");
    }
    all->has_heading = true;
    EACH (mode, all->modes) {
        const char *cell = "-";
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            if (strcmp(row_text(row, "mode"), *mode) == 0)
                cell = row_is(row, VERDICT_FAIL) ? "FAIL" : row_text(row, "status");
        }
        printf("%-*s", column_width(*mode), cell);
    }
    const json_t *first = json_array_get(rows, 0);
    bool is_hidden = row_is(first, VERDICT_FAIL);
    EACH (mode, all->modes) is_hidden &= strcmp(*mode, row_text(first, "mode")) != 0;
    printf(is_hidden ? "%s (FAIL in %s)\n" : "%s%.0s\n", printable(&all->memory, row_text(first, "workload")),
           row_text(first, "mode"));
    fflush(stdout);
}

static bool is_for_want_of_a_device(const results *all, const json_t *row) {
    EACH (device, all->devices)
        if (row_is(row, VERDICT_SKIP) && strcmp(row_text(row, "detail"), device->found.detail) == 0) return true;
    return false;
}

static void keep(json_t **list, json_t *row) {
    if (!*list) *list = json_array();
    json_array_append(*list, row);
}

/* Reasons differ only after their first clause. */
static void count_generated_skip(results *all, const json_t *row) {
    pool memory = {0};
    const char *detail = row_text(row, "detail");
    const char *reason =
        pool_format(&memory, "%s: %.*s", row_text(row, "mode"),
                    (int)(json_object_get(row, "could_not_run") ? strlen(detail) : strcspn(detail, ":")), detail);
    if (!all->generated_skips) all->generated_skips = json_object();
    json_object_set_new(all->generated_skips, reason,
                        json_integer(json_integer_value(json_object_get(all->generated_skips, reason)) + 1));
    pool_free(&memory);
}

/* Returns whether the summary will show it as a failure. */
static bool file_for_summary(results *all, json_t *row, bool is_generated) {
    if (row_is(row, VERDICT_FAIL)) {
        bool is_shrunk = json_object_get(row, "shrunk");
        bool is_shown = is_shrunk || !is_generated || json_array_size(all->failures) < MOST_GENERATED_FAILURES;
        if (is_shown) keep(is_shrunk ? &all->shrunk : &all->failures, row);
        all->unprinted_failures += !is_shown;
        return is_shown;
    }
    if (!*row_text(row, "detail") || is_for_want_of_a_device(all, row)) return false;
    if (!is_generated)
        keep(&all->remarks, row);
    else if (row_is(row, VERDICT_SKIP))
        count_generated_skip(all, row);
    return false;
}

void results_add(results *all, json_t *rows, bool is_generated) {
    bool is_shown = !is_generated && json_array_size(rows);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (all->json) fputs(row_count(all) ? ",\n  " : "\n  ", all->json), write_json(all->json, row, 2);
        all->counts[row_is(row, VERDICT_PASS)   ? VERDICT_PASS
                    : row_is(row, VERDICT_SKIP) ? VERDICT_SKIP
                                                : VERDICT_FAIL]++;
        all->could_not_run |= json_is_true(json_object_get(row, "could_not_run"));
        is_shown |= file_for_summary(all, row, is_generated);
    }
    if (is_shown) print_line(all, rows);
}

static void print_indented(results *all, const char *text) {
    char *rest = pool_format(&all->memory, "%s", text);
    for (char *line; (line = strsep(&rest, "\n"));)
        if (*line) printf("  %s\n", printable(&all->memory, line));
}

static void print_reasons(results *all, const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("\n%s %s, %s\n",
               row_is(row, VERDICT_FAIL)   ? "FAIL"
               : row_is(row, VERDICT_PASS) ? "NOTE"
                                           : "SKIP",
               printable(&all->memory, row_text(row, "workload")), row_text(row, "mode"));
        print_indented(all, row_text(row, "detail"));
        if (row_is(row, VERDICT_FAIL)) printf("  repeat: %s\n", printable(&all->memory, row_text(row, "command")));
    }
}

void results_print_summary(results *all) {
    const char *reason;
    json_t *count;
    print_reasons(all, all->remarks);
    if (all->generated_skips) puts("\nSKIP generated/*");
    json_object_foreach (all->generated_skips, reason, count)
        print_indented(all, pool_format(&all->memory, "%lld in %s", json_integer_value(count), reason));
    EACH (device, all->devices)
        printf(device->found.verdict == VERDICT_PASS ? "\nNOTE %s-* ran on %s\n" : "\nSKIP %s-*\n  %s\n",
               device->prefix, printable(&all->memory, device->found.detail));
    print_reasons(all, all->failures);
    if (all->unprinted_failures)
        printf("\nFAIL %" PRIu64 " more generated rows, which --json lists\n", all->unprinted_failures);
    print_reasons(all, all->shrunk);
    printf("\n%" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64 " skipped\n", all->counts[VERDICT_PASS],
           all->counts[VERDICT_FAIL], all->counts[VERDICT_SKIP]);
}

static bool finish_json(const results *all) {
    json_t *devices = json_object(), *value;
    EACH (device, all->devices)
        json_object_set_new(devices, device->prefix,
                            device->found.verdict == VERDICT_PASS ? json_text(device->found.detail) : json_null());
    json_t *rest = json_pack("{ss so}", "version", wrp_version(), "devices", devices);
    json_object_update(rest, all->more);
    fputs("\n ]", all->json);
    const char *key;
    json_object_foreach (rest, key, value) fprintf(all->json, ",\n \"%s\": ", key), write_json(all->json, value, 1);
    json_decref(rest);
    fputs("\n}\n", all->json);
    bool failed = ferror(all->json);
    return fclose(all->json) == 0 && !failed;
}

bool results_close(results *all) {
    bool written = !all->json || finish_json(all);
    json_t *held[] = {all->more, all->remarks, all->failures, all->shrunk, all->generated_skips};
    for (size_t i = 0; i < COUNT_OF(held); i++) json_decref(held[i]);
    pool_free(&all->memory);
    return written;
}
