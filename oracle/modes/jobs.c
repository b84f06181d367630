/* A mode's job as a worker's message, and back. */
#include "oracle/modes/modes.h"

#include <string.h>

static void (*const stages[])(const void *job) = {
    [STAGE_REFERENCE] = run_reference, [STAGE_EAGER] = run_eager, [STAGE_REPLAY] = run_replay,
    [STAGE_SAVE] = run_save,           [STAGE_LOAD] = run_loaded,
};

/* The job's strings follow it, and its pointers only say which it has. */
typedef struct job_message {
    mode_stage stage;
    mode_job job;
    char strings[];
} job_message;

static const size_t string_members[] = {offsetof(mode_job, scratch),        offsetof(mode_job, folder),
                                        offsetof(mode_job, source),         offsetof(mode_job, name),
                                        offsetof(mode_job, recipe),         offsetof(mode_job, trace_path),
                                        offsetof(mode_job, reference_path), offsetof(mode_job, on.prebuilt)};

static const char **string_of(const mode_job *job, size_t index) {
    return (const char **)((const char *)job + string_members[index]);
}

outcome run_stage(mode_stage stage, const mode_job *job, worker *in, pool *memory, unsigned timeout_seconds) {
    if (!in) return isolate(memory, stages[stage], job, timeout_seconds);
    size_t size = sizeof(job_message);
    for (size_t i = 0; i < COUNT_OF(string_members); i++)
        if (*string_of(job, i)) size += strlen(*string_of(job, i)) + 1;
    job_message *message = pool_take(memory, size, 1);
    message->stage = stage;
    message->job = *job;
    char *end = message->strings;
    for (size_t i = 0; i < COUNT_OF(string_members); i++)
        if (*string_of(job, i)) end = stpcpy(end, *string_of(job, i)) + 1;
    /* A process that has recorded or loaded before could hide what a load fails to set up. A GPU's context is too slow
     * to make for each. */
    bool in_fork = stage == STAGE_LOAD && job->on.kind == ON_CPU;
    return worker_run(in, memory, &(worker_job){{message, size}, timeout_seconds, in_fork});
}

void serve_stage(void *message) {
    job_message *asked = message;
    const char *next = asked->strings;
    for (size_t i = 0; i < COUNT_OF(string_members); i++) {
        if (!*string_of(&asked->job, i)) continue;
        *string_of(&asked->job, i) = next;
        next += strlen(next) + 1;
    }
    stages[asked->stage](&asked->job);
}
