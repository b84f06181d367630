#include "oracle/results.h"

#include "oracle/support/text.h"

#include <stdio.h>
#include <string.h>

enum {
    MODE_WIDTH = 12
};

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

void results_print_line(results *all) {
    if (!all->printed) {
        EACH (mode, all->modes) printf("%-*s", MODE_WIDTH, *mode);
        puts("workload");
    }
    EACH (mode, all->modes) {
        const char *cell = "-";
        for (const result_row *row = all->rows.items + all->printed; row < all->rows.items + all->rows.count; row++)
            if (strcmp(row->mode, *mode) == 0)
                cell = row->outcome.verdict == VERDICT_FAIL ? "FAIL" : verdict_names[row->outcome.verdict];
        printf("%-*s", MODE_WIDTH, cell);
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

void results_print_summary(results *all) {
    EACH (row, all->rows)
        if (row->outcome.verdict != VERDICT_FAIL && *row->outcome.detail) print_reason(all, row);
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
    json_t *report = json_pack("{ss so}", "version", wrp_version(), "results", rows);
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
