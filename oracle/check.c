#include "oracle/check.h"

#include "oracle/case/cuda_toolchain.h"
#include "oracle/case/toolchain.h"
#include "oracle/modes/modes.h"
#include "oracle/modes/trace.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

/* Compiling has time of its own, so that a short --timeout is about the workload. */
enum {
    COMPILE_SECONDS = 600
};

const oracle_mode all_modes[MODE_COUNT] = {
    {"reference", STAGE_REFERENCE, ON_CPU},    {"eager", STAGE_EAGER, ON_CPU},
    {"cpu-replay", STAGE_REPLAY, ON_CPU},      {"cpu-loaded", STAGE_SAVE, ON_CPU},
    {"cuda-eager", STAGE_EAGER, ON_GPU},       {"cuda-capture", STAGE_REPLAY, ON_GPU},
    {"cuda-loaded", STAGE_SAVE, ON_GPU},       {"model-eager", STAGE_EAGER, ON_MODEL},
    {"model-capture", STAGE_REPLAY, ON_MODEL}, {"model-loaded", STAGE_SAVE, ON_MODEL}};

bool is_selected(const check_settings *settings, const char *row) {
    return !settings->only || fnmatch(settings->only, row, 0) == 0;
}

/* Even loading a file runs its code, so this is a job too. It leaves the names in `trace_path`, one to a line. */
static void list_workloads(const void *input) {
    const mode_job *job = input;
    pool memory = {0};
    workload_list found = load_workloads(&memory, job->scratch, job->source);
    compile(&memory, job->scratch, job->source, MODULE_OBJECT);
    FILE *names = trace_create(job->trace_path);
    EACH (each, found) fprintf(names, "%s\n", each->name);
    if (fclose(names) != 0) job_fail("cannot write '%s': %s", job->trace_path, strerror(errno));
}

/* A failure is remembered, and shows in each mode that needs the module. */
static void compile_kernels_for_cuda(const void *input) {
    const mode_job *job = input;
    pool memory = {0};
    const char *why;
    cuda_build build = {job->scratch, job->on.prebuilt, .with_twin = job->on.kind == ON_MODEL};
    compile_for_cuda(&memory, &build, job->source, CUDA_PTX, &why);
}

static outcome run_mode(const check_settings *settings, pool *memory, const oracle_mode *mode, const mode_job *job,
                        worker workers[2], const char *reference_trace) {
    bool reuse = settings->reuse_processes && mode->on != ON_CPU;
    outcome result = run_stage(mode->stage, job, reuse ? &workers[0] : NULL, memory, settings->timeout_seconds);
    if (result.verdict == VERDICT_PASS && mode->stage == STAGE_SAVE)
        result = run_stage(STAGE_LOAD, job, &workers[1], memory, settings->timeout_seconds);
    if (!reuse) worker_stop(&workers[1]);
    if (result.verdict == VERDICT_CANNOT_RUN && mode->on != ON_CPU && !settings->modes_were_named)
        result.verdict = VERDICT_SKIP;
    if (result.verdict != VERDICT_PASS || mode == all_modes) return result;
    return trace_compare(memory, reference_trace, job->trace_path, leeway_on(&job->on));
}

/* Adds to the outcome of a loaded mode that passed. */
static outcome save_case(const check_settings *settings, pool *memory, const oracle_mode *mode, export_job job,
                         outcome passed) {
    job.case_folder = pool_format(memory, "%s/%s.%s.%s", settings->save_folder, stem_of(memory, job.mode.source),
                                  job.mode.name, mode->name);
    outcome saved = isolate(memory, run_export, &job, settings->timeout_seconds);
    if (saved.verdict == VERDICT_FAIL) return saved;
    return (outcome){VERDICT_PASS, pool_format(memory, "%s%s", passed.detail, saved.detail)};
}

static const char *command_for(const check_settings *settings, pool *memory, const char *source, const char *row,
                               const oracle_mode *mode) {
    bool prebuilt = settings->prebuilt && mode->on != ON_CPU;
    return pool_format(memory, "wrp check %s --only %s --modes %s%s%s%s", shell_word(memory, source),
                       shell_word(memory, row), mode->name,
                       settings->disorder && mode->on == ON_MODEL ? " --disorder" : "",
                       prebuilt ? " --cuda-modules " : "", prebuilt ? shell_word(memory, settings->prebuilt) : "");
}

static void check_workload(const check_settings *settings, mode_job job, worker (*workers)[2], const char *row,
                           results *all) {
    pool *memory = &all->memory;
    const char *reference_trace = pool_format(memory, "%s/reference.trace", job.folder), *root = job.folder;
    bool has_reference = false;
    mkdir(root, S_IRWXU);
    for (size_t i = 0; i < MODE_COUNT; i++) {
        const oracle_mode *mode = &all_modes[i];
        if (i && !settings->modes[i]) continue;
        job.trace_path = pool_format(memory, "%s/%s.trace", root, mode->name);
        job.folder = pool_format(memory, "%s/%s", root, mode->name);
        job.on.kind = mode->on;
        mkdir(job.folder, S_IRWXU);
        outcome result = {VERDICT_SKIP, "the reference failed, so there is nothing to compare with"};
        if (settings->why_absent[mode->on])
            result.detail = settings->why_absent[mode->on];
        else if (!i || has_reference)
            result = run_mode(settings, memory, mode, &job, workers[mode->on], reference_trace);
        if (!i) has_reference = result.verdict == VERDICT_PASS;
        if (settings->save_folder && mode->stage == STAGE_SAVE && result.verdict == VERDICT_PASS)
            result = save_case(settings, memory, mode, (export_job){job, reference_trace, NULL}, result);
        /* A reference that was not asked for is still reported when it fails. */
        if (settings->modes[i] || !has_reference)
            results_add(all, row, mode->name, result, command_for(settings, memory, job.source, row, mode));
    }
    remove_folder(root);
    results_print_line(all);
}

static void compile_for_platforms(const check_settings *settings, pool *memory, mode_job job) {
    for (size_t i = 0; i < MODE_COUNT; i++) {
        const oracle_mode *mode = &all_modes[i];
        if (!settings->modes[i] || settings->why_absent[mode->on] || mode->on == ON_CPU || mode->on == job.on.kind)
            continue;
        job.on.kind = mode->on;
        isolate(memory, compile_kernels_for_cuda, &job, COMPILE_SECONDS);
    }
}

void check_file(const check_settings *settings, const char *source, results *all) {
    pool *memory = &all->memory;
    const char *family = stem_of(memory, source);
    mode_job job = {.scratch = settings->scratch,
                    .folder = pool_format(memory, "%s/workload", settings->scratch),
                    .source = source,
                    .trace_path = pool_format(memory, "%s/names", settings->scratch),
                    .on = {ON_CPU, settings->prebuilt, settings->disorder}};
    outcome listed = isolate(memory, list_workloads, &job, COMPILE_SECONDS);
    wrp_bytes names = {0};
    if (listed.verdict == VERDICT_PASS && !read_file(memory, job.trace_path, &names))
        listed = (outcome){VERDICT_FAIL, "cannot read the list of its workloads"};
    if (listed.verdict != VERDICT_PASS) {
        all->could_not_run = true;
        results_add(all, family, all_modes[0].name, listed,
                    pool_format(memory, "wrp check %s", shell_word(memory, source)));
        results_print_line(all);
        return;
    }
    bool is_compiled = false;
    worker workers[PLATFORM_KINDS][2] = {0}; /* the second of each only loads */
    for (char *rest = (char *)names.data; (job.name = strsep(&rest, "\n")) && *job.name;) {
        const char *row = pool_format(memory, "%s/%s", family, job.name);
        if (!is_selected(settings, row)) continue;
        if (!is_compiled) compile_for_platforms(settings, memory, job);
        is_compiled = true;
        check_workload(settings, job, workers, row, all);
    }
    for (size_t on = 0; on < PLATFORM_KINDS; on++)
        for (size_t which = 0; which < 2; which++) worker_stop(&workers[on][which]);
}
