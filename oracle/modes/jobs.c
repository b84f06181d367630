/* A mode's job as a worker's arguments, and back. */
#include "oracle/modes/modes.h"

#include <stdlib.h>

static void (*const stages[])(const void *job) = {
    [STAGE_REFERENCE] = run_reference, [STAGE_EAGER] = run_eager, [STAGE_REPLAY] = run_replay,
    [STAGE_SAVE] = run_save,           [STAGE_LOAD] = run_loaded,
};

outcome run_stage(mode_stage stage, const mode_job *job, worker *in, pool *memory, unsigned timeout_seconds) {
    if (!in) return isolate(memory, stages[stage], job, timeout_seconds);
    const char *arguments[] = {pool_format(memory, "%d", stage),
                               job->scratch,
                               job->folder,
                               job->source,
                               job->name,
                               job->trace_path,
                               pool_format(memory, "%d", job->on.kind),
                               job->on.prebuilt ? job->on.prebuilt : "",
                               job->on.disorder ? "disorder" : "",
                               NULL};
    return worker_run(in, memory, arguments, timeout_seconds);
}

void serve_stage(int argc, char **argv) {
    size_t stage = argc == 9 ? strtoul(argv[0], NULL, 10) : COUNT_OF(stages);
    if (stage >= COUNT_OF(stages)) job_fail("the worker was given no job that it knows");
    platform on = {(platform_kind)strtol(argv[6], NULL, 10), *argv[7] ? argv[7] : NULL, *argv[8]};
    stages[stage](&(mode_job){argv[1], argv[2], argv[3], argv[4], argv[5], on});
}
