#include "oracle/case/toolchain.h"
#include "oracle/generate/generate.h"
#include "oracle/modes/modes.h"
#include "oracle/support/heap.h"

#include <string.h>

typedef struct additions {
    const mode_job *job;
    recipe *generated;
} additions;

static void add_to(wrp_case *t, const void *user) {
    const additions *more = user;
    t->options |= more->job->options;
    if (more->generated) build_recipe(more->generated, t);
    if (more->job->probes.slots && !more->job->probes.traces_stops)
        add_probes(t, &more->job->probes, more->job->scratch);
}

static workload find_in_file(pool *memory, const mode_job *job) {
    workload_list all = load_workloads(memory, job->scratch, job->source);
    EACH (candidate, all)
        if (strcmp(candidate->name, job->name) == 0) return *candidate;
    job_fail("'%s' has no workload '%s'", job->source, job->name);
}

workload find_workload(pool *memory, const mode_job *job) {
    additions more = {.job = job};
    if (!job->name) more.generated = job->recipe ? recipe_read(memory, job->recipe) : grow_recipe(memory, job->seed);
    workload found = job->name ? find_in_file(memory, job) : (workload){.source = job->source};
    found.add = add_to;
    found.addition = pool_copy(memory, &more, sizeof more);
    found.seed = job->seed;
    return found;
}

const wrp_case *describe_first(descriptions *all, const mode_job *job) {
    *all = (descriptions){0};
    all->workload = find_workload(&all->memory, job);
    return *APPEND(&all->memory, all->cases) = case_describe(&all->workload);
}

const wrp_case *describe_again(descriptions *all) {
    /* A recipe has no state that could change. */
    if (!all->workload.name) return all->cases.items[0];
    wrp_case *next = case_describe_again(&all->workload, all->cases.items[0]);
    return *APPEND(&all->memory, all->cases) = next;
}

void free_descriptions(descriptions *all) {
    heap_forget_freed();
    EACH (t, all->cases) case_free(*t);
    pool_free(&all->memory);
}
