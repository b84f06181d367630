#include "oracle/campaign.h"

#include "oracle/generate/cache.h"
#include "oracle/generate/generate.h"
#include "oracle/generate/kernels.h"
#include "oracle/prepare.h"
#include "oracle/shrink/shrink.h"
#include "oracle/support/clock.h"
#include "oracle/support/disk.h"
#include "oracle/support/lanes.h"
#include "oracle/support/progress.h"
#include "oracle/tally.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    /* A process that is kept could hide what goes wrong only in its first workload. */
    FRESH_PROCESS_PERIOD = 32
};

/* The tasks of this shard are its workloads, then its cases, then its generated workloads. */
typedef struct runner {
    pool memory;
    const campaign *plan;
    results *all;
    workload_names workloads;
    LIST(named_case) cases;
    uint64_t whole_count;  /* of the workloads and cases of all shards */
    uint64_t whole_digest; /* of their names, in order */
    uint64_t generated_count;
    const char *kernel_folder, *common_kernels;
    /* In a lane: */
    worker_pairs workers;
    const char *workers_source;
    /* In the parent: */
    tally coverage;
    json_t *shrunk_kinds;
    uint64_t done, failed;
    double started, last_shown;
} runner;

/* A file's name may look like a pattern. */
static bool is_selected(const campaign *plan, const char *row) {
    return !plan->only || strcmp(plan->only, row) == 0 || fnmatch(plan->only, row, 0) == 0;
}

/* Files that have one name are told apart by their folders. */
static const char *distinct_row(pool *memory, const campaign *plan, const mode_job *job) {
    EACH (source, plan->sources)
        if (strcmp(*source, job->source) != 0 && strcmp(stem_of(memory, *source), stem_of(memory, job->source)) == 0)
            return pool_format(memory, "%s/%s", folder_of(memory, job->source), row_name(memory, job));
    return row_name(memory, job);
}

static uint64_t listed_count(const runner *r) {
    return r->workloads.count + r->cases.count;
}

static trial trial_for(pool *memory, const runner *r, uint64_t task) {
    const campaign *plan = r->plan;
    trial setup = {.job = {.scratch = plan->scratch, .seed = plan->seed, .on = plan->on},
                   .timeout_seconds = plan->timeout_seconds};
    setup.job.folder = pool_format(memory, "%s/workload.%" PRIu64, plan->scratch, task);
    if (task < r->workloads.count) {
        setup.job.source = r->workloads.items[task].source;
        setup.job.name = r->workloads.items[task].name;
        setup.row = setup.job.name ? distinct_row(memory, plan, &setup.job) : stem_of(memory, setup.job.source);
        return setup;
    }
    setup.job.folder = pool_format(memory, "%s/workload.%" PRIu64, plan->quick_scratch, task);
    setup.job.scratch = r->kernel_folder;
    setup.job.source = r->common_kernels;
    setup.job.seed = seed_of_workload(plan->seed, plan->shard + (task - listed_count(r)) * plan->shard_count);
    setup.row = row_name(memory, &setup.job);
    setup.timeout_seconds = plan->generated_timeout_seconds;
    return setup;
}

static void close_lane(void *user) {
    stop_workers(&((runner *)user)->workers);
}

static json_t *unusable_rows(const char *row, outcome why, const char *command) {
    json_t *only = result_row(row, REFERENCE_MODE->name, why, command);
    json_object_set_new(only, "could_not_run", json_true());
    return json_pack("[o]", only);
}

/* Its answer has "lines" of the table, each a list of rows. */
static json_t *run_task(void *user, uint64_t task) {
    runner *r = user;
    if (task >= r->workloads.count && task < listed_count(r)) {
        const named_case *which = &r->cases.items[task - r->workloads.count];
        return json_pack("{so}", "lines", verify_case(&r->plan->verifying, which->folder, which->row));
    }
    pool memory = {0};
    trial setup = trial_for(&memory, r, task);
    json_t *rows, *coverage = NULL;
    if (r->workers_source != setup.job.source) close_lane(r);
    r->workers_source = setup.job.source;
    if (r->plan->reuse_processes) setup.reused = &r->workers;
    if (task >= listed_count(r) && (task - listed_count(r)) % FRESH_PROCESS_PERIOD) setup.warm = r->workers.warm;
    if (task < r->workloads.count && !setup.job.name)
        rows = unusable_rows(setup.row, r->workloads.items[task].failure,
                             pool_format(&memory, "wrp check %s", shell_path(&memory, setup.job.source)));
    else if (!is_selected(r->plan, row_name(&memory, &setup.job)))
        rows = json_array();
    else
        rows = check_workload(&r->plan->settings, &setup, setup.job.name && !r->plan->covers_files ? NULL : &coverage);
    pool_free(&memory);
    return json_pack("{s[o] so*}", "lines", rows, "coverage", coverage);
}

static json_t *first_failure(const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (row_is(json_array_get(rows, i), VERDICT_FAIL)) return json_array_get(rows, i);
    return NULL;
}

/* A failure of a mode and kind that has been shrunk is most likely the same fault again. */
static void shrink_if_new(runner *r, uint64_t task, json_t *row) {
    pool memory = {0};
    const char *kind = pool_format(&memory, "%s %s", row_text(row, "mode"), row_text(row, "kind"));
    if (json_object_size(r->shrunk_kinds) < r->plan->most_shrunk && !json_object_get(r->shrunk_kinds, kind) &&
        find_mode(row_text(row, "mode")) != REFERENCE_MODE) {
        trial setup = trial_for(&memory, r, task);
        progress_show("shrinking %s", row_text(row, "workload"));
        shrink_row(&setup, row, r->plan->failures_folder);
        if (json_object_get(row, "shrunk")) json_object_set_new(r->shrunk_kinds, kind, json_true());
    }
    pool_free(&memory);
}

static void show_progress(runner *r) {
    double now = seconds_now();
    uint64_t done = r->done, total = listed_count(r) + r->generated_count;
    r->last_shown = now;
    progress_show("%" PRIu64 " of %" PRIu64 " workloads, %" PRIu64 " failed, %.0f s to go", done, total, r->failed,
                  (now - r->started) * (double)(total - done) / (double)done);
}

static bool take_answer(void *user, uint64_t task, json_t *answer) {
    runner *r = user;
    bool is_generated = task >= listed_count(r), has_failed = false;
    const json_t *lines = json_object_get(answer, "lines");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *rows = json_array_get(lines, i), *failed = first_failure(rows);
        if (is_generated && failed) shrink_if_new(r, task, failed);
        if (is_generated || (r->plan->covers_files && task < r->workloads.count))
            tally_add(&r->coverage, rows, json_object_get(answer, "coverage"));
        if (!is_generated || failed) progress_clear();
        results_add(r->all, rows, is_generated);
        has_failed |= failed != NULL;
    }
    r->done++;
    r->failed += has_failed;
    if (!is_generated || has_failed || seconds_now() - r->last_shown > 0.1) show_progress(r);
    return !(has_failed && r->plan->fail_fast);
}

static bool is_ours(runner *r, const char *row) {
    r->whole_digest = XXH3_64bits_withSeed(row, strlen(row), r->whole_digest);
    return r->whole_count++ % r->plan->shard_count == r->plan->shard;
}

static bool choose_tasks(runner *r) {
    const campaign *plan = r->plan;
    workload_names listed = {0};
    if (!list_sources(&r->memory, plan, &listed)) return false;
    EACH (each, listed) {
        /* A file that cannot be listed fails in every shard, and takes no place. */
        const char *row =
            each->name ? row_name(&r->memory, &(mode_job){.source = each->source, .name = each->name}) : NULL;
        if (!row || (is_selected(plan, row) && is_ours(r, row))) *APPEND(&r->memory, r->workloads) = *each;
    }
    EACH (each, plan->cases)
        if (is_selected(plan, each->row) && is_ours(r, each->row)) *APPEND(&r->memory, r->cases) = *each;
    if (plan->generated_count > plan->shard)
        r->generated_count = (plan->generated_count - plan->shard - 1) / plan->shard_count + 1;
    r->all->is_empty_shard =
        !listed_count(r) && !r->generated_count && (r->whole_count || (plan->generated_count && !plan->only));
    return compile_sources_for_cuda(plan, &r->workloads);
}

static void add_unusable(const runner *r, const char *row, outcome why, const char *command) {
    json_t *rows = unusable_rows(row, why, command);
    results_add(r->all, rows, false);
    json_decref(rows);
}

static void prepare_generator(runner *r) {
    r->kernel_folder = kernel_folder(&r->memory, r->plan->scratch);
    r->common_kernels = pool_format(&r->memory, "%s/" COMMON_KERNELS, r->kernel_folder);
    outcome compiled = compile_generator(&r->memory, r->plan, r->kernel_folder);
    if (compiled.verdict == VERDICT_PASS) return;
    add_unusable(r, "generated", compiled, "wrp check --count 1");
    r->generated_count = 0;
}

/* Enough for whoever merges shards to see that one is missing, was cut short, or is of another run. */
static json_t *describe_run(runner *r, bool is_complete) {
    const campaign *plan = r->plan;
    json_t *modes = json_array();
    EACH (mode, r->all->modes) json_array_append_new(modes, json_string(*mode));
    return json_pack("{sb ss sI sI ss so* so s[II]}", "complete", is_complete, "seed",
                     pool_format(&r->memory, "0x%" PRIx64, plan->seed), "count", (json_int_t)plan->generated_count,
                     "listed", (json_int_t)r->whole_count, "listing",
                     pool_format(&r->memory, "%016" PRIx64, r->whole_digest), "only",
                     plan->only ? json_text(plan->only) : NULL, "modes", modes, "shard", (json_int_t)plan->shard,
                     (json_int_t)plan->shard_count);
}

void run_campaign(const campaign *plan, results *all) {
    runner r = {.plan = plan, .all = all, .coverage = tally_create(), .shrunk_kinds = json_object()};
    bool is_whole = choose_tasks(&r);
    uint64_t planned = listed_count(&r) + r.generated_count;
    if (is_whole && r.generated_count) prepare_generator(&r);
    r.started = seconds_now();
    is_whole = is_whole && run_lanes(&(lane_work){listed_count(&r) + r.generated_count, plan->lane_count, &r, run_task,
                                                  close_lane, take_answer});
    progress_clear();
    if (!is_whole)
        add_unusable(
            &r, "wrp",
            failure(&r.memory, FAIL_OTHER, "a process of the oracle's own was lost, so the run is not complete"),
            "the same command");
    bool has_coverage = json_integer_value(json_object_get(r.coverage.counts, "workloads"));
    if (has_coverage) tally_print(&r.coverage, plan->covers_files ? "workloads" : "generated workloads");
    json_t *coverage = tally_close(&r.coverage);
    all->more = describe_run(&r, is_whole && r.done == planned);
    if (has_coverage) json_object_set(all->more, "coverage", coverage);
    json_decref(coverage);
    json_decref(r.shrunk_kinds);
    pool_free(&r.memory);
}
