/* What a failed row says of its shrunk workload. */
#include "oracle/locate/locate.h"
#include "oracle/results.h"
#include "oracle/shrink/kept.h"
#include "oracle/shrink/listing.h"
#include "oracle/support/disk.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum {
    WIDEST_LINE = 160
};

static const char *abridged_listing(pool *memory, const wrp_case *t) {
    char *rest = pool_format(memory, "%s%s", list_options(memory, t), list_work(memory, t));
    const char *text = "";
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        text = pool_format(memory, "%s\n%.*s%s", text, WIDEST_LINE, line, strlen(line) > WIDEST_LINE ? "..." : "");
    return text;
}

/* An earlier run's case is left as it is. */
static const char *unused_folder(pool *memory, const char *parent, uint64_t seed, const oracle_mode *mode) {
    const char *first = pool_format(memory, "%s/0x%016" PRIx64 ".%s", parent, seed, mode->name), *folder = first;
    for (unsigned copy = 2; file_exists(folder); copy++) folder = pool_format(memory, "%s.%u", first, copy);
    return folder;
}

static const char *describe_shrunk(pool *memory, const shrunk *small, const oracle_mode *mode, const char *folder,
                                   json_t *row) {
    mode_run reference = run_trial(memory, &small->setup, REFERENCE_MODE), run = run_trial(memory, &small->setup, mode);
    trace_comparison compared = judge_run(memory, &reference, &run);
    explanation found = explain_failure(memory, &small->setup, mode, &reference, &run, &compared);
    const char *why_not_kept = keep_failure(memory, small, mode, folder);
    size_t operations = count_operations(&small->t->step);
    json_object_set_new(row, "shrunk",
                        json_pack("{sI sI sb so so so* so*}", "from", (json_int_t)small->operations_before,
                                  "operations", (json_int_t)operations, "minimal", small->is_minimal, "work",
                                  json_text(list_work(memory, small->t)), "detail", json_text(found.outcome.detail),
                                  "location", found.location, "case", why_not_kept ? NULL : json_text(folder)));
    return pool_format(memory, "shrunk from %zu operations to %zu%s:%s\nwhich gives %s\n%s", small->operations_before,
                       operations, small->is_minimal ? "" : ", when time ran out", abridged_listing(memory, small->t),
                       found.outcome.verdict == VERDICT_FAIL ? found.outcome.detail : "a failure only at times",
                       why_not_kept
                           ? pool_format(memory, "cannot keep it in '%s': %s", folder, why_not_kept)
                           : pool_format(memory, "kept with its inputs: wrp verify %s", shell_path(memory, folder)));
}

void shrink_row(const trial *setup, json_t *row, const char *failures_folder) {
    pool memory = {0};
    const oracle_mode *mode = find_mode(row_text(row, "mode"));
    mkdir(setup->job.folder, S_IRWXU);
    failure_kind kind = FAILURE_KINDS - 1;
    while (kind && strcmp(row_text(row, "kind"), failure_names[kind]) != 0) kind--;
    shrunk small = shrink(&memory, setup, mode, kind);
    const char *lines = "it did not fail again, so it is not shrunk";
    if (small.t)
        lines =
            describe_shrunk(&memory, &small, mode, unused_folder(&memory, failures_folder, setup->job.seed, mode), row);
    json_object_set_new(row, "detail", json_text(pool_format(&memory, "%s\n%s", row_text(row, "detail"), lines)));
    if (small.t) case_free(small.t);
    remove_folder(setup->job.folder);
    pool_free(&memory);
}
