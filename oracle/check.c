#include "oracle/check.h"

#include "oracle/generate/coverage.h"
#include "oracle/locate/locate.h"
#include "oracle/modes/warp_faults.h"
#include "oracle/support/disk.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

const char *row_name(pool *memory, const mode_job *job) {
    if (!job->name) return pool_format(memory, "generated/0x%016" PRIx64, job->seed);
    return pool_format(memory, "%s/%s", stem_of(memory, job->source), job->name);
}

/* The command that repeats a trial in one mode. */
static const char *command_for(pool *memory, const trial *setup, const oracle_mode *mode, outcome found) {
    const mode_job *job = &setup->job;
    const char *what = !job->name ? pool_format(memory, "--seed 0x%" PRIx64 " --count 1", job->seed)
                                  : pool_format(memory, "%s --only %s", shell_path(memory, job->source),
                                                shell_word(memory, row_name(memory, job)));
    if (job->name && job->seed) what = pool_format(memory, "%s --seed %" PRIu64, what, job->seed);
    const char *timeout = found.kind == FAIL_HANG ? pool_format(memory, " --timeout %u", setup->timeout_seconds) : "";
    bool prebuilt = job->on.prebuilt && is_cuda_platform(mode->on);
    return pool_format(memory, "wrp check %s --modes %s%s%s%s%s", what, mode->name, timeout,
                       job->on.disorder && mode->on == ON_MODEL ? " --disorder" : "",
                       prebuilt ? " --cuda-modules " : "", prebuilt ? shell_word(memory, job->on.prebuilt) : "");
}

/* Adds to the outcome of a loaded mode that passed. */
static outcome save_case(pool *memory, const char *save_folder, const trial *setup, const oracle_mode *mode,
                         export_job job, outcome passed) {
    char *name = pool_format(memory, "%s", setup->row);
    for (char *slash; (slash = strchr(name, '/'));) *slash = '.';
    job.case_folder = pool_format(memory, "%s/%s.%s", save_folder, name, mode->name);
    outcome saved = isolate(memory, run_export, &job, setup->timeout_seconds);
    if (saved.verdict == VERDICT_FAIL) return saved;
    return (outcome){.verdict = VERDICT_PASS, .detail = pool_format(memory, "%s%s", passed.detail, saved.detail)};
}

static trial without_warm_workers(const trial *setup) {
    trial alone = *setup;
    alone.warm = NULL;
    return alone;
}

static trace_comparison run_and_judge(pool *memory, const trial *setup, const oracle_mode *mode,
                                      const mode_run *reference, mode_run *run) {
    *run = run_trial(memory, setup, mode);
    return reference ? judge_run(memory, reference, run) : (trace_comparison){.outcome = run->outcome};
}

/* A failure in a process that has run other workloads is run again in one of its own, as its command will. If it passes
 * there it is a failure all the same, and `*is_repeatable` is false. The reference is judged against nothing. */
static trace_comparison run_warm_first(pool *memory, const trial *setup, const oracle_mode *mode,
                                       const mode_run *reference, mode_run *run, bool *is_repeatable) {
    trace_comparison first = run_and_judge(memory, setup, mode, reference, run);
    *is_repeatable = true;
    if (first.outcome.verdict != VERDICT_FAIL || !setup->warm || mode->on != ON_CPU) return first;
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) worker_stop(&setup->warm[stage]);
    trial alone = without_warm_workers(setup);
    trace_comparison again = run_and_judge(memory, &alone, mode, reference, run);
    *is_repeatable = again.outcome.verdict == VERDICT_FAIL;
    if (*is_repeatable) return again;
    first.outcome.detail = pool_format(
        memory,
        "%s\nit passes in a process of its own, so it depends on chance, or on what earlier workloads left in theirs",
        first.outcome.detail);
    return (trace_comparison){.outcome = first.outcome};
}

static json_t *check_mode(const check_settings *settings, const trial *setup, const oracle_mode *mode,
                          const mode_run *reference) {
    pool memory = {0};
    explanation found = {.outcome = {.verdict = VERDICT_SKIP, .detail = settings->why_absent[mode->on]}};
    if (!found.outcome.detail && reference->outcome.verdict != VERDICT_PASS) {
        found.outcome.detail = "the reference failed, so there is nothing to compare with";
    } else if (!found.outcome.detail) {
        mode_run run;
        bool is_repeatable;
        trace_comparison compared = run_warm_first(&memory, setup, mode, reference, &run, &is_repeatable);
        trial alone = without_warm_workers(setup);
        if (mode->on == ON_WARP) compared.outcome = judge_warp_fault(&memory, run.job.folder, compared.outcome);
        found = is_repeatable ? explain_failure(&memory, &alone, mode, reference, &run, &compared)
                              : (explanation){.outcome = compared.outcome};
        if (found.outcome.verdict == VERDICT_CANNOT_RUN && mode->on != ON_CPU && !settings->required[mode - all_modes])
            found.outcome.verdict = VERDICT_SKIP;
        if (settings->save_folder && mode->stage == STAGE_SAVE && found.outcome.verdict == VERDICT_PASS)
            found.outcome = save_case(&memory, settings->save_folder, setup, mode,
                                      (export_job){run.job, &reference->seen, NULL}, found.outcome);
    }
    json_t *row = result_row(setup->row, mode->name, found.outcome, command_for(&memory, setup, mode, found.outcome));
    if (found.outcome.verdict == VERDICT_FAIL && found.outcome.kind == FAIL_OTHER)
        json_object_set_new(row, "could_not_run", json_true());
    if (found.location) json_object_set_new(row, "location", found.location);
    pool_free(&memory);
    return row;
}

json_t *check_workload(const check_settings *settings, const trial *setup, json_t **coverage) {
    pool memory = {0};
    json_t *rows = json_array();
    mkdir(setup->job.folder, S_IRWXU);
    trial measuring = *setup;
    measuring.job.measures_coverage = coverage;
    mode_run reference;
    outcome judged = run_warm_first(&memory, &measuring, REFERENCE_MODE, NULL, &reference, &(bool){0}).outcome;
    reference.outcome = judged;
    bool has_reference = reference.outcome.verdict == VERDICT_PASS;
    if (coverage && has_reference)
        *coverage = json_load_file(pool_format(&memory, "%s/" COVERAGE_FILE, reference.job.folder), 0, NULL);
    /* A reference that was not asked for is still reported when it fails. */
    if (settings->modes[0] || !has_reference)
        json_array_append_new(rows, result_row(setup->row, REFERENCE_MODE->name, reference.outcome,
                                               command_for(&memory, setup, REFERENCE_MODE, reference.outcome)));
    for (size_t i = 1; i < MODE_COUNT; i++)
        if (settings->modes[i]) json_array_append_new(rows, check_mode(settings, setup, &all_modes[i], &reference));
    remove_folder(setup->job.folder);
    pool_free(&memory);
    return rows;
}
