#include "oracle/prepare.h"

#include "oracle/case/cuda_toolchain.h"
#include "oracle/case/toolchain.h"
#include "oracle/generate/cache.h"
#include "oracle/generate/kernels.h"
#include "oracle/support/disk.h"
#include "oracle/support/lanes.h"
#include "oracle/support/progress.h"

#include <errno.h>
#include <string.h>

enum {
    COMPILE_SECONDS = 600
};

typedef struct preparation {
    pool *memory;
    const campaign *plan;
    const char *folder;
    LIST(const char *) sources;
    uint64_t task; /* inside its job */
    void (*job)(const void *preparation);
    LIST(outcome) outcomes;
} preparation;

static json_t *run_job(void *user, uint64_t task) {
    preparation *p = user;
    pool memory = {0};
    p->task = task;
    outcome ended = isolate(&memory, p->job, p, COMPILE_SECONDS);
    json_t *answer = json_pack("[i i o]", ended.verdict, ended.kind, json_text(ended.detail));
    pool_free(&memory);
    return answer;
}

static bool take_outcome(void *user, uint64_t task, json_t *answer) {
    preparation *p = user;
    int ending, kind;
    const char *detail;
    (void)task;
    if (json_unpack(answer, "[i i s]", &ending, &kind, &detail) == 0)
        *APPEND(p->memory, p->outcomes) =
            (outcome){(verdict)ending, pool_format(p->memory, "%s", detail), (failure_kind)kind, NULL};
    return true;
}

static bool run_jobs(preparation *p, uint64_t count, const char *what) {
    if (count) progress_show("compiling %s", what);
    bool ran = run_lanes(&(lane_work){
        .task_count = count, .lane_count = p->plan->lane_count, .user = p, .run = run_job, .take = take_outcome});
    progress_clear();
    return ran && p->outcomes.count == count;
}

static const char *names_path(pool *memory, const preparation *p, uint64_t task) {
    return pool_format(memory, "%s/names.%ju", p->plan->scratch, (uintmax_t)task);
}

/* Even loading a file runs its code, so this is a job too. It leaves the names in a file, one to a line. */
static void list_workloads(const void *input) {
    const preparation *p = input;
    const char *source = p->plan->sources.items[p->task];
    pool memory = {0};
    workload_list found = load_workloads(&memory, p->plan->scratch, source);
    compile(&memory, p->plan->scratch, source, MODULE_OBJECT);
    FILE *names = trace_create(names_path(&memory, p, p->task));
    EACH (each, found) fprintf(names, "%s\n", each->name);
    if (fclose(names) != 0) job_fail("cannot write the list of its workloads: %s", strerror(errno));
}

bool list_sources(pool *memory, const campaign *plan, workload_names *found) {
    preparation p = {.memory = memory, .plan = plan, .job = list_workloads};
    if (!run_jobs(&p, plan->sources.count, "the workloads")) return false;
    for (size_t i = 0; i < p.outcomes.count; i++) {
        listed_workload each = {plan->sources.items[i], NULL, p.outcomes.items[i]};
        wrp_bytes names = {0};
        if (each.failure.verdict == VERDICT_PASS && !read_file(memory, names_path(memory, &p, i), &names)) return false;
        if (!names.data) *APPEND(memory, *found) = each;
        for (char *rest = (char *)names.data; (each.name = strsep(&rest, "\n")) && *each.name;)
            *APPEND(memory, *found) = each;
    }
    return true;
}

static bool needs(const campaign *plan, platform_kind on) {
    for (size_t i = 0; i < MODE_COUNT; i++)
        if (plan->settings.modes[i] && all_modes[i].on == on && !plan->settings.why_absent[on]) return true;
    return false;
}

static void compile_for_devices(pool *memory, const campaign *plan, const char *scratch, const char *source) {
    const char *why;
    if (needs(plan, ON_GPU) || needs(plan, ON_MODEL))
        compile_for_cuda(memory, &(cuda_build){scratch, plan->on.prebuilt, .with_twin = needs(plan, ON_MODEL)}, source,
                         CUDA_PTX, &why);
}

static void compile_one_for_cuda(const void *input) {
    const preparation *p = input;
    compile_for_devices(&(pool){0}, p->plan, p->plan->scratch, p->sources.items[p->task]);
}

bool compile_sources_for_cuda(const campaign *plan, const workload_names *chosen) {
    pool memory = {0};
    preparation p = {.memory = &memory, .plan = plan, .job = compile_one_for_cuda};
    EACH (each, *chosen)
        if (each->name && (!p.sources.count || p.sources.items[p.sources.count - 1] != each->source))
            *APPEND(&memory, p.sources) = each->source;
    bool ran =
        !(needs(plan, ON_GPU) || needs(plan, ON_MODEL)) || run_jobs(&p, p.sources.count, "the workloads for CUDA");
    pool_free(&memory);
    return ran;
}

static void compile_kernel_file(const void *input) {
    const preparation *p = input;
    pool memory = {0};
    const char *source = provide_kernel_file(&memory, p->folder, p->task);
    compile(&memory, p->folder, source, MODULE_OBJECT);
    compile(&memory, p->folder, source, WHOLE_LIBRARY);
    if (!p->task) compile(&memory, p->folder, pool_format(&memory, "%s/" SOURCE_KERNELS, p->folder), WHOLE_LIBRARY);
    compile_for_devices(&memory, p->plan, p->folder, source);
}

outcome compile_generator(pool *memory, const campaign *plan, const char *folder) {
    preparation p = {.memory = memory, .plan = plan, .folder = folder, .job = compile_kernel_file};
    int lock = unseal_kernel_folder(folder);
    bool ran = run_jobs(&p, KERNEL_FILES, "the generator's kernels, which is done once");
    seal_kernel_folder(folder, lock);
    if (!ran) return failure(memory, FAIL_OTHER, "cannot run a process");
    EACH (each, p.outcomes)
        if (each->verdict != VERDICT_PASS) return *each;
    return p.outcomes.items[0];
}
