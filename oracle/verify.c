#include "oracle/verify.h"

#include "oracle/case_json.h"
#include "oracle/compare.h"
#include "oracle/fit.h"
#include "oracle/limits.h"
#include "oracle/modes/leeway.h"
#include "oracle/shrink/kept.h"
#include "oracle/support/crash.h"
#include "oracle/support/disk.h"
#include "oracle/support/heap.h"
#include "oracle/support/text.h"

#include <fts.h>
#include <string.h>
#ifdef __x86_64__
#include <sys/platform/x86.h>
#endif

typedef struct verify_job {
    const char *folder, *graph_folder;
    wrp_limits limits;
    platform on;
    bool is_valid, has_warps_objects;
    uint64_t device_flags;
} verify_job;

static void require(wrp_status status, const char *what, wrp_error *err) {
    if (status != WRP_OK) with_limit_advice(err);
    job_require(status, what, err);
}

static npy_array array_for(pool *memory, const wrp_graph *graph, const char *binding, const char *folder,
                           const char *name, const char *stage) {
    npy_array array = read_case_array(memory, folder, name);
    wrp_binding_info info = {.struct_size = sizeof info};
    wrp_error err;
    const char *shown = printable(memory, name);
    require(wrp_graph_binding(graph, binding, &info, &err), pool_format(memory, "%s: using '%s'", stage, shown), &err);
    const char *refusal = why_unfit(memory, &array, binding, &info);
    if (refusal) job_fail("%s: '%s' is refused: %s", stage, shown, refusal);
    /* Raw bytes that differ are then reported as the values that they are. */
    if (info.type != WRP_NO_TYPE && array.type == WRP_U8) array.type = info.type;
    return array;
}

/* A mark for each byte that does not count. */
static const uint8_t *excuses(pool *memory, const char *folder, const round_plan *plan, const char *binding,
                              const npy_array *want, const uint8_t *got) {
    size_t size = want->data.size;
    uint8_t *marks = pool_take(memory, size, 1);
    const char *name = json_string_value(json_object_get(plan->ignore, binding));
    if (name) {
        wrp_bytes mask = read_case_array(memory, folder, name).data;
        if (mask.size != size || !memchr(mask.data, 0, size))
            job_fail("'%s' must have a byte for each of the binding's %zu, and 0 for some", printable(memory, name),
                     size);
        memcpy(marks, mask.data, size);
    }
    excuse_within(&plan->tolerance, want->type, want->data.data, got, size, marks);
    return marks;
}

static void require_equal(pool *memory, size_t round, const char *binding, const npy_array *want, const uint8_t *got,
                          const uint8_t *excused) {
    const uint8_t *wanted = want->data.data;
    scalar_difference found = find_difference(want->type, wanted, got, excused, want->data.size);
    if (!found.differing) return;
    json_t *location = json_pack("{sI so}", "round", (json_int_t)round, "binding", json_text(binding));
    json_object_update_new(location, difference_as_json(&found, wanted, got));
    job_locate(json_dumps(location, JSON_COMPACT));
    wrong_answer("round %zu: '%s', %s", round, printable(memory, binding),
                 describe_difference(memory, want->type, wanted, got, excused, want->data.size));
}

static void run_round(wrp_device *device, wrp_graph *graph, const char *folder, round_plan plan, size_t index) {
    pool memory = {0};
    const char *stage = pool_format(&memory, "round %zu", index), *binding;
    const char *launch = pool_format(&memory, "%s: the launch", stage);
    json_t *file_name;
    wrp_error err;
    job_phase("in %s", stage);
    json_object_foreach (plan.set, binding, file_name) {
        npy_array input = array_for(&memory, graph, binding, folder, json_string_value(file_name), stage);
        require(wrp_graph_set(graph, binding, input.data.data, input.data.size, &err),
                pool_format(&memory, "%s: setting from '%s'", stage, printable(&memory, json_string_value(file_name))),
                &err);
    }
    for (json_int_t i = 0; i < plan.launches; i++) require(wrp_graph_launch(graph, NULL, &err), launch, &err);
    require(wrp_stream_synchronize(wrp_device_stream(device), &err), launch, &err);
    heap_check(stage);
    json_object_foreach (plan.expect, binding, file_name) {
        npy_array want = array_for(&memory, graph, binding, folder, json_string_value(file_name), stage);
        uint8_t *got = pool_take(&memory, want.data.size, 1);
        const char *shown = printable(&memory, binding);
        require(wrp_graph_get(graph, binding, got, want.data.size, &err),
                pool_format(&memory, "%s: getting '%s'", stage, shown), &err);
        require_equal(&memory, index, binding, &want, got, excuses(&memory, folder, &plan, binding, &want, got));
    }
    pool_free(&memory);
}

typedef struct file_facts {
    bool is_cuda, is_ours, has_kernels, has_source;
} file_facts;

static void note_fact(void *user, const wrp_item *item) {
    file_facts *facts = user;
    facts->has_source |= item->kind == WRP_ITEM_FLAG && item->key && strcmp(item->key, "source") == 0;
    if (item->kind != WRP_ITEM_TEXT || !item->key) return;
    if (strcmp(item->key, "device") == 0) facts->is_cuda = strncmp(item->bytes.data, "cuda", item->bytes.size) == 0;
    if (strcmp(item->key, "written_by") == 0) facts->is_ours = strncmp(item->bytes.data, "wrp", item->bytes.size) == 0;
    facts->has_kernels |= strcmp(item->key, "kernel") == 0;
}

/* Even its generic target for x86-64 has these. */
static bool runs_warps_objects(void) {
#ifdef __x86_64__
    return CPU_FEATURE_ACTIVE(AVX) && CPU_FEATURE_ACTIVE(F16C);
#else
    return true;
#endif
}

static bool asks_to_be_compiled(pool *memory, const char *folder) {
    const char *why;
    json_t *root = load_case(memory, folder, &why);
    bool asks = json_is_true(json_object_get(root, "compile"));
    json_decref(root);
    return asks;
}

/* A file that is not valid goes to the CPU, which says why. */
static verify_job job_for(const verify_settings *settings, const char *folder) {
    pool memory = {0};
    wrp_file *file;
    file_facts facts = {0};
    wrp_limits limits = settings->limits;
    limits.struct_size = sizeof limits;
    wrp_file_desc desc =
        WRP_SIZED(wrp_file_desc, .path = pool_format(&memory, "%s/graph.wrp", folder), .limits = &limits);
    bool is_valid = wrp_file_open(&desc, &file, NULL) == WRP_OK;
    if (is_valid) wrp_file_describe(file, note_fact, &facts);
    wrp_file_release(file);
    bool compiles = facts.has_source && (settings->compiles || asks_to_be_compiled(&memory, folder));
    pool_free(&memory);
    bool is_cuda = settings->device ? strcmp(settings->device, "cuda") == 0 : facts.is_cuda;
    platform_kind kind = !is_cuda ? ON_CPU : settings->on_model ? ON_MODEL : ON_GPU;
    return (verify_job){folder,
                        folder,
                        limits,
                        {.kind = kind},
                        is_valid,
                        kind == ON_CPU && facts.has_kernels && !facts.is_ours,
                        compiles ? WRP_DEVICE_COMPILES : 0};
}

static const char *const mode_names[] = {
    [ON_CPU] = "cpu-loaded", [ON_GPU] = "cuda-loaded", [ON_MODEL] = "model-loaded"};

const char *verify_mode(const verify_settings *settings, const char *folder) {
    return mode_names[job_for(settings, folder).on.kind];
}

static void note_warning(void *user, const char *warning) {
    (void)user;
    job_note("warning: %s", warning);
}

static void run_case(const void *input) {
    const verify_job *job = input;
    pool memory = {0};
    round_list rounds = read_rounds(&memory, job->folder);
    wrp_device *device = platform_open(&job->on, NULL,
                                       WRP_SIZED(wrp_device_options, .flags = job->device_flags,
                                                 .allocator = &guarded_allocator, .limits = &job->limits));
    wrp_graph *graph;
    wrp_error err;
    const char *path = pool_format(&memory, "%s/graph.wrp", job->graph_folder);
    on_crash(job_explain_crash);
    job_phase("while loading");
    wrp_status status =
        wrp_graph_load_from(device, &WRP_SIZED(wrp_file_desc, .path = path, .on_warning = note_warning), &graph, &err);
    if (status == WRP_UNAVAILABLE) job_end(VERDICT_CANNOT_RUN, "%s", err.message);
    /* A sound capture can mismatch only in its processor, or if another device was asked for. */
    if (status == WRP_MISMATCH && job->is_valid) job_skip("%s", err.message);
    require(status, "loading", &err);
    /* One order of a race may give the expected bytes. */
    status = wrp_graph_check_races(graph, &err);
    if (status == WRP_RACE) job_fail_as(FAIL_RACE, "%s", err.message);
    require(status, "searching for races", &err);
    if (job->has_warps_objects && !runs_warps_objects())
        job_skip("this processor lacks AVX or F16C, which all of Warp's objects need");
    for (size_t i = 0; i < rounds.count; i++) run_round(device, graph, job->folder, rounds.items[i], i);
    job_phase("after the last round");
    wrp_graph_release(graph);
    wrp_device_release(device);
    platform_check_empty(&job->on);
}

outcome replay_case(pool *memory, const verify_settings *settings, const char *folder, const char *graph_folder) {
    verify_job job = job_for(settings, graph_folder);
    job.folder = folder;
    outcome result = isolate(memory, run_case, &job, settings->timeout_seconds);
    if (result.verdict == VERDICT_CANNOT_RUN && job.on.kind == ON_GPU && settings->gpu_is_optional)
        result.verdict = VERDICT_SKIP;
    return result;
}

json_t *capture_line(const verify_settings *settings, const char *folder, const char *row, outcome replayed) {
    pool memory = {0};
    verify_job job = job_for(settings, folder);
    platform_kind on = job.on.kind;
    const char *device = settings->device ? pool_format(&memory, "--device %s ", settings->device) : "";
    const char *command = pool_format(&memory, "wrp verify %s%s%s%s%s", job.device_flags ? "--compile " : "", device,
                                      on == ON_MODEL ? "--model " : "", limits_as_options(&memory, settings->limits),
                                      shell_path(&memory, folder));
    json_t *line = json_pack("[o]", result_row(row, mode_names[on], replayed, command));
    pool_free(&memory);
    return line;
}

json_t *verify_case(const verify_settings *settings, const char *folder, const char *row) {
    pool memory = {0};
    json_t *lines =
        is_kept_failure(folder)
            ? verify_kept_failure(settings, folder, row)
            : json_pack("[o]", capture_line(settings, folder, row, replay_case(&memory, settings, folder, folder)));
    pool_free(&memory);
    return lines;
}

static int by_name(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

folder_list find_cases(pool *memory, const char *root) {
    folder_list found = {0};
    FTS *walk = fts_open((char *[]){(char *)root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        /* What cannot be read, such as a broken link, may be a case, so it is listed, and fails. */
        bool is_case =
            entry->fts_info == FTS_DNR || entry->fts_info == FTS_SLNONE ||
            (entry->fts_level && (entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)) ||
            (entry->fts_info == FTS_D && (file_exists(pool_format(memory, "%s/case.json", entry->fts_path)) ||
                                          file_exists(pool_format(memory, "%s/graph.wrp", entry->fts_path))));
        if (is_case) *APPEND(memory, found) = pool_format(memory, "%s", entry->fts_path);
    }
    if (walk) fts_close(walk);
    return found;
}
