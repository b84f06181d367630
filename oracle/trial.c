#include "oracle/trial.h"

#include "oracle/modes/warp_session.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

const oracle_mode all_modes[MODE_COUNT] = {
    {"reference", STAGE_REFERENCE, ON_CPU},    {"eager", STAGE_EAGER, ON_CPU},
    {"cpu-replay", STAGE_REPLAY, ON_CPU},      {"cpu-loaded", STAGE_SAVE, ON_CPU},
    {"cuda-eager", STAGE_EAGER, ON_GPU},       {"cuda-capture", STAGE_REPLAY, ON_GPU},
    {"cuda-loaded", STAGE_SAVE, ON_GPU},       {"model-eager", STAGE_EAGER, ON_MODEL},
    {"model-capture", STAGE_REPLAY, ON_MODEL}, {"model-loaded", STAGE_SAVE, ON_MODEL},
    {"warp-loaded", STAGE_SAVE, ON_WARP}};

const oracle_mode *find_mode(const char *name) {
    for (const oracle_mode *mode = all_modes; mode < all_modes + MODE_COUNT; mode++)
        if (strcmp(mode->name, name) == 0) return mode;
    return NULL;
}

void stop_workers(worker_pairs *workers) {
    for (size_t on = 0; on < PLATFORM_KINDS; on++)
        for (size_t which = 0; which < 2; which++) worker_stop(&workers->of[on][which]);
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) worker_stop(&workers->warm[stage]);
}

static outcome run_warp_stages(pool *memory, const trial *setup, const mode_job *job) {
    outcome result = warp_start(memory);
    if (result.verdict == VERDICT_PASS) result = isolate(memory, run_save, job, setup->timeout_seconds);
    return result.verdict == VERDICT_PASS ? isolate(memory, run_in_warp, job, setup->timeout_seconds) : result;
}

static outcome run_stages(pool *memory, const trial *setup, const oracle_mode *mode, const mode_job *job) {
    if (mode->on == ON_WARP) return run_warp_stages(memory, setup, job);
    worker_pairs own = {0};
    bool reuse = setup->reused && mode->on != ON_CPU;
    worker *pair = (reuse ? setup->reused : &own)->of[mode->on];
    worker *first = reuse || setup->at_other_addresses ? &pair[0] : NULL, *loader = &pair[1];
    if (setup->warm && mode->on == ON_CPU) {
        first = &setup->warm[mode->stage];
        loader = &setup->warm[STAGE_LOAD];
    }
    outcome result = run_stage(mode->stage, job, first, memory, setup->timeout_seconds);
    if (result.verdict == VERDICT_PASS && mode->stage == STAGE_SAVE)
        result = run_stage(STAGE_LOAD, job, loader, memory, setup->timeout_seconds);
    stop_workers(&own);
    return result;
}

mode_run run_trial(pool *memory, const trial *setup, const oracle_mode *mode) {
    mode_run run = {.job = setup->job};
    run.job.folder = pool_format(memory, "%s/%s", setup->job.folder, mode->name);
    run.job.trace_path = pool_format(memory, "%s/trace", run.job.folder);
    run.job.reference_path = pool_format(memory, "%s/%s/trace", setup->job.folder, REFERENCE_MODE->name);
    run.job.on.kind = mode->on == ON_WARP ? ON_CPU : mode->on;
    remove_folder(run.job.folder);
    if (mkdir(run.job.folder, S_IRWXU) != 0)
        run.outcome = failure(memory, FAIL_OTHER, "cannot create '%s': %s", run.job.folder, strerror(errno));
    else
        run.outcome = run_stages(memory, setup, mode, &run.job);
    if (!trace_read(memory, run.job.trace_path, &run.seen)) run.seen = (trace){0};
    if (run.outcome.verdict == VERDICT_PASS && !run.seen.count)
        run.outcome = failure(memory, FAIL_OTHER, "a trace is missing or cut short");
    return run;
}

trace_comparison judge_run(pool *memory, const mode_run *reference, const mode_run *run) {
    trace_comparison found = {.outcome = run->outcome};
    if (run->seen.count) found = compare_traces(memory, &reference->seen, &run->seen, leeway_on(&run->job.on));
    return found.outcome.verdict == VERDICT_PASS && run->outcome.verdict != VERDICT_PASS
               ? (trace_comparison){.outcome = run->outcome}
               : found;
}
