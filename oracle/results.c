#include "oracle/results.h"

#include "oracle/support/text.h"

#include <stdio.h>
#include <string.h>

static const char *const verdict_names[] = {[VERDICT_FAIL] = "fail", [VERDICT_PASS] = "pass", [VERDICT_SKIP] = "skip"};

void results_add(results *all, const char *workload, const char *mode, outcome found, const char *command) {
    if (found.verdict == VERDICT_CANNOT_RUN) {
        found.verdict = VERDICT_SKIP;
        all->could_not_run = true;
    }
    *APPEND(&all->memory, all->rows) = (result_row){workload, mode, found, command};
}

size_t results_count(const results *all, verdict kind) {
    size_t count = 0;
    EACH (row, all->rows) count += row->outcome.verdict == kind;
    return count;
}

static int column_width(const char *mode) {
    return (int)strlen(mode) + 2;
}

void results_print_line(results *all) {
    if (!all->printed) {
        EACH (mode, all->modes) printf("%-*s", column_width(*mode), *mode);
        puts("workload");
    }
    EACH (mode, all->modes) {
        const char *cell = "-";
        for (const result_row *row = all->rows.items + all->printed; row < all->rows.items + all->rows.count; row++)
            if (strcmp(row->mode, *mode) == 0)
                cell = row->outcome.verdict == VERDICT_FAIL ? "FAIL" : verdict_names[row->outcome.verdict];
        printf("%-*s", column_width(*mode), cell);
    }
    puts(printable(&all->memory, all->rows.items[all->printed].workload));
    fflush(stdout);
    all->printed = all->rows.count;
}

static void print_reason(results *all, const result_row *row) {
    static const char *const headings[] = {[VERDICT_FAIL] = "FAIL", [VERDICT_PASS] = "NOTE", [VERDICT_SKIP] = "SKIP"};
    printf("\n%s %s, %s\n", headings[row->outcome.verdict], printable(&all->memory, row->workload), row->mode);
    char *rest = pool_format(&all->memory, "%s", row->outcome.detail);
    for (char *line; (line = strsep(&rest, "\n"));)
        if (*line) printf("  %s\n", printable(&all->memory, line));
    if (row->outcome.verdict == VERDICT_FAIL) printf("  repeat: %s\n", printable(&all->memory, row->command));
}

static bool is_for_want_of_a_device(const results *all, const result_row *row) {
    EACH (device, all->devices)
        if (row->outcome.detail == device->found.detail) return true;
    return false;
}

void results_print_summary(results *all) {
    EACH (row, all->rows)
        if (row->outcome.verdict != VERDICT_FAIL && *row->outcome.detail && !is_for_want_of_a_device(all, row))
            print_reason(all, row);
    EACH (device, all->devices)
        printf(device->found.verdict == VERDICT_PASS ? "\nNOTE %s-* ran on %s\n" : "\nSKIP %s-*\n  %s\n",
               device->prefix, printable(&all->memory, device->found.detail));
    EACH (row, all->rows)
        if (row->outcome.verdict == VERDICT_FAIL) print_reason(all, row);
    printf("\n%zu passed, %zu failed, %zu skipped\n", results_count(all, VERDICT_PASS),
           results_count(all, VERDICT_FAIL), results_count(all, VERDICT_SKIP));
}

bool results_write_json(const results *all, const char *path) {
    json_t *rows = json_array();
    EACH (row, all->rows)
        json_array_append_new(rows, json_pack("{so ss ss so so}", "workload", json_text(row->workload), "mode",
                                              row->mode, "status", verdict_names[row->outcome.verdict], "detail",
                                              json_text(row->outcome.detail), "command", json_text(row->command)));
    json_t *devices = json_object();
    EACH (device, all->devices)
        json_object_set_new(devices, device->prefix,
                            device->found.verdict == VERDICT_PASS ? json_text(device->found.detail) : json_null());
    json_t *report = json_pack("{ss so so}", "version", wrp_version(), "devices", devices, "results", rows);
    bool written = json_array_size(rows) == all->rows.count && json_dump_file(report, path, JSON_INDENT(1)) == 0;
    json_decref(report);
    return written;
}

const char *shell_word(pool *memory, const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:=@";
    if (*text && !text[strspn(text, plain)]) return text;
    char *quoted = pool_take(memory, strlen(text) + 1, 4), *end = stpcpy(quoted, "'");
    for (; *text; text++) end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return quoted;
}
