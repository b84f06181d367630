#include "oracle/check.h"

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
    {"reference", run_reference}, {"eager", run_eager}, {"cpu-replay", run_replay}, {"cpu-loaded", run_loaded}};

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

static void check_workload(const check_settings *settings, mode_job job, const char *row, results *all) {
    pool *memory = &all->memory;
    const char *reference_trace = pool_format(memory, "%s/reference.trace", job.folder);
    bool has_reference = false;
    mkdir(job.folder, S_IRWXU);
    for (size_t i = 0; i < MODE_COUNT; i++) {
        if (i && !settings->modes[i]) continue;
        job.trace_path = pool_format(memory, "%s/%s.trace", job.folder, all_modes[i].name);
        outcome result = {VERDICT_SKIP, "the reference failed, so there is nothing to compare with"};
        if (!i || has_reference) result = isolate(memory, all_modes[i].run, &job, settings->timeout_seconds);
        if (!i) has_reference = result.verdict == VERDICT_PASS;
        const char *difference =
            i && result.verdict == VERDICT_PASS ? trace_compare(memory, reference_trace, job.trace_path) : NULL;
        if (difference) result = (outcome){VERDICT_FAIL, difference};
        /* A reference that was not asked for is still reported when it fails. */
        if (settings->modes[i] || !has_reference)
            results_add(all, row, all_modes[i].name, result,
                        pool_format(memory, "wrp check %s --only %s --modes %s", shell_word(memory, job.source),
                                    shell_word(memory, row), all_modes[i].name));
    }
    remove_folder(job.folder);
    results_print_line(all);
}

void check_file(const check_settings *settings, const char *source, results *all) {
    pool *memory = &all->memory;
    const char *family = stem_of(memory, source);
    mode_job job = {.scratch = settings->scratch,
                    .folder = pool_format(memory, "%s/workload", settings->scratch),
                    .source = source,
                    .trace_path = pool_format(memory, "%s/names", settings->scratch)};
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
    for (char *rest = (char *)names.data; (job.name = strsep(&rest, "\n")) && *job.name;) {
        const char *row = pool_format(memory, "%s/%s", family, job.name);
        if (is_selected(settings, row)) check_workload(settings, job, row, all);
    }
}
