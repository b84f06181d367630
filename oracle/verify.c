#include "oracle/verify.h"

#include "oracle/modes/platform.h"
#include "oracle/shrink/kept.h"
#include "oracle/support/disk.h"
#include "oracle/support/heap.h"
#include "oracle/support/npy.h"
#include "oracle/support/text.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

typedef struct verify_job {
    const char *folder, *graph_folder;
    uint64_t loop_turns;
    platform on;
    bool is_valid;
} verify_job;

typedef struct round_plan {
    json_t *set, *expect;
    json_int_t launches;
} round_plan;

json_t *load_case(pool *memory, const char *folder, const char **why) {
    wrp_bytes text;
    json_error_t error;
    if (!read_file(memory, pool_format(memory, "%s/case.json", folder), &text)) {
        *why = pool_format(memory, "cannot read case.json: %s", strerror(errno));
        return NULL;
    }
    /* Editors on Windows put a byte order mark in front. */
    size_t mark = strncmp(text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_t *root = json_loadb((const char *)text.data + mark, text.size - mark, JSON_REJECT_DUPLICATES, &error);
    if (!root) *why = pool_format(memory, "case.json, line %d: %s; it must be JSON in UTF-8", error.line, error.text);
    return root;
}

static json_t *read_rounds(pool *memory, const char *folder) {
    const char *why;
    json_t *root = load_case(memory, folder, &why), *rounds = json_object_get(root, "rounds");
    if (!root) job_fail("%s", why);
    if (!json_is_array(rounds)) job_fail("case.json has no list named \"rounds\"");
    return rounds;
}

/* An unknown key is refused, since a misspelt "expect" would check nothing and pass. */
static round_plan read_round(json_t *rounds, size_t index) {
    round_plan plan = {.launches = 1};
    json_error_t error;
    if (json_unpack_ex(json_array_get(rounds, index), &error, JSON_STRICT, "{s?o s?I s?o}", "set", &plan.set,
                       "launches", &plan.launches, "expect", &plan.expect) != 0)
        job_fail("case.json, round %zu: %s; a round has \"set\", \"launches\" and \"expect\"", index, error.text);
    if (plan.launches < 0 || (plan.set && !json_is_object(plan.set)) || (plan.expect && !json_is_object(plan.expect)))
        job_fail("case.json, round %zu: \"set\" and \"expect\" map names to files, and \"launches\" is a count", index);
    return plan;
}

static void check_rounds(json_t *rounds) {
    bool launched = false, checked = false;
    for (size_t i = 0; i < json_array_size(rounds); i++) {
        round_plan plan = read_round(rounds, i);
        launched |= plan.launches > 0;
        checked |= launched && json_object_size(plan.expect);
    }
    if (!checked) job_fail("case.json expects nothing after a launch, so it cannot pass");
}

static npy_array read_array(pool *memory, const char *folder, const char *binding, const json_t *file_name) {
    const char *name = json_string_value(file_name);
    if (!name) job_fail("case.json gives no file name for '%s'", binding);
    wrp_bytes contents;
    npy_array array;
    if (!read_file(memory, pool_format(memory, "%s/%s", folder, name), &contents))
        job_fail("cannot read '%s': %s", name, strerror(errno));
    const char *refusal = array_decode(memory, name, contents, &array);
    if (refusal) job_fail("'%s' is refused: %s", name, refusal);
    return array;
}

static void run_round(wrp_device *device, wrp_graph *graph, const char *folder, round_plan plan, size_t index) {
    pool memory = {0};
    const char *stage = pool_format(&memory, "round %zu", index), *binding;
    json_t *file_name;
    wrp_error err;
    json_object_foreach (plan.set, binding, file_name) {
        npy_array input = read_array(&memory, folder, binding, file_name);
        job_require(wrp_graph_set(graph, binding, input.data.data, input.data.size, &err),
                    pool_format(&memory, "%s: setting from '%s'", stage, json_string_value(file_name)), &err);
    }
    for (json_int_t i = 0; i < plan.launches; i++)
        job_require(wrp_graph_launch(graph, NULL, &err), pool_format(&memory, "%s: the launch", stage), &err);
    job_require(wrp_stream_synchronize(wrp_device_stream(device), &err), pool_format(&memory, "%s: the launch", stage),
                &err);
    heap_check(stage);
    json_object_foreach (plan.expect, binding, file_name) {
        npy_array want = read_array(&memory, folder, binding, file_name);
        uint8_t *got = pool_take(&memory, want.data.size, 1);
        job_require(wrp_graph_get(graph, binding, got, want.data.size, &err),
                    pool_format(&memory, "%s: comparing with '%s'", stage, json_string_value(file_name)), &err);
        const char *difference = describe_difference(&memory, want.type, want.data.data, got, NULL, want.data.size);
        if (difference) wrong_answer("%s: '%s', %s", stage, binding, difference);
    }
    pool_free(&memory);
}

static void note_device(void *is_cuda, const wrp_item *item) {
    if (item->kind == WRP_ITEM_TEXT && item->key && strcmp(item->key, "device") == 0)
        *(bool *)is_cuda = strncmp(item->bytes.data, "cuda", item->bytes.size) == 0;
}

/* A file that is not valid goes to the CPU, which says why. */
static verify_job job_for(const verify_settings *settings, const char *folder) {
    pool memory = {0};
    wrp_file *file;
    bool is_cuda = false;
    wrp_file_desc desc = WRP_SIZED(wrp_file_desc, .path = pool_format(&memory, "%s/graph.wrp", folder));
    bool is_valid = wrp_file_open(&desc, &file, NULL) == WRP_OK;
    if (is_valid) wrp_file_describe(file, note_device, &is_cuda);
    wrp_file_release(file);
    pool_free(&memory);
    platform_kind kind = !is_cuda ? ON_CPU : settings->on_model ? ON_MODEL : ON_GPU;
    return (verify_job){folder, folder, settings->loop_turns, {.kind = kind}, is_valid};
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
    json_t *rounds = read_rounds(&memory, job->folder);
    check_rounds(rounds);
    wrp_limits limits = WRP_SIZED(wrp_limits, .loop_turns = job->loop_turns);
    wrp_device *device = platform_open(
        &job->on, NULL, WRP_SIZED(wrp_device_options, .allocator = &guarded_allocator, .limits = &limits));
    wrp_graph *graph;
    wrp_error err;
    const char *path = pool_format(&memory, "%s/graph.wrp", job->graph_folder);
    wrp_status status =
        wrp_graph_load_from(device, &WRP_SIZED(wrp_file_desc, .path = path, .on_warning = note_warning), &graph, &err);
    if (status == WRP_UNAVAILABLE) job_end(VERDICT_CANNOT_RUN, "%s", err.message);
    /* A sound capture can mismatch its kind of device only in its processor. */
    if (status == WRP_MISMATCH && job->is_valid) job_skip("%s", err.message);
    job_require(status, "loading", &err);
    for (size_t i = 0; i < json_array_size(rounds); i++)
        run_round(device, graph, job->folder, read_round(rounds, i), i);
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
    platform_kind on = job_for(settings, folder).on.kind;
    const char *command =
        pool_format(&memory, "wrp verify %s%s", on == ON_MODEL ? "--model " : "", shell_word(&memory, folder));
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
