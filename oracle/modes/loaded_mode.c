/* The loaded modes: one process saves the graph, and a fresh one loads and runs it. That one also saves the loaded
 * graph, and a capture of its own, and both must equal the first file byte for byte. */
#include "oracle/modes/damage.h"
#include "oracle/modes/format.h"
#include "oracle/modes/graph_rounds.h"
#include "oracle/modes/race_checks.h"
#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"
#include "oracle/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Moves all later blocks, even where addresses are not randomised. Untouched, it costs no pages. */
enum {
    HEAP_SHIFT = 1234567
};

static void save(pool *memory, const mode_job *job, wrp_graph *graph, const char *name) {
    wrp_error err;
    job_phase("while saving");
    job_require(wrp_graph_save(graph, pool_format(memory, "%s/%s.wrp", job->folder, name), save_options(job), &err),
                "saving", &err);
}

static wrp_error expect_refusal(pool *memory, const mode_job *job, wrp_graph *graph, const char *words) {
    const char *path = pool_format(memory, "%s/graph.wrp", job->folder);
    wrp_error err;
    wrp_status status = wrp_graph_save(graph, path, NULL, &err);
    if (status == WRP_OK || file_exists(path)) wrong_answer("saving must be refused, and it wrote a file");
    if (status != WRP_UNSUPPORTED || !strstr(err.message, words))
        wrong_answer("saving must be refused as unsupported, with '%s', and it gave '%s': %s", words,
                     wrp_status_name(status), err.message);
    return err;
}

static platform_kind saved_on(const mode_job *job, const wrp_case *t) {
    /* Probes are no source module. */
    return (t->options & WRP_CASE_SAVED_ON_CPU) && !t->is_flattened ? ON_CPU : job->on.kind;
}

/* Returns the refusal, if the workload cannot be saved. */
static wrp_error capture_and_save(pool *memory, const mode_job *loading, const wrp_case *t, const chart *places,
                                  const char *name) {
    mode_job *job = pool_copy(memory, loading, sizeof *loading);
    job->on.kind = saved_on(loading, t);
    rig r;
    rig_open(&r, job, t, 0);
    wrp_graph *graph = capture_workload(&r, job, places);
    wrp_error refusal = {0};
    if (t->unsaveable)
        refusal = expect_refusal(memory, job, graph, t->unsaveable);
    else
        save(memory, job, graph, name);
    wrp_graph_release(graph);
    rig_close(&r);
    platform_check_empty(&job->on);
    return refusal;
}

void run_save(const void *input) {
    const mode_job *job = input;
    descriptions described;
    const wrp_case *t = describe_first(&described, job);
    chart places = chart_create(&described.memory, t);
    wrp_error refusal = capture_and_save(&described.memory, job, t, &places, "graph");
    chart_write(&described.memory, job->folder, t, &places);
    free_descriptions(&described);
    if (refusal.status != WRP_OK) job_skip("saving is refused, as it must be: %s", refusal.message);
}

static wrp_bytes contents_of(pool *memory, const char *folder, const char *name) {
    wrp_bytes contents;
    if (!read_file(memory, pool_format(memory, "%s/%s", folder, name), &contents))
        job_fail("cannot read the saved '%s': %s", name, strerror(errno));
    return contents;
}

/* A module's file name holds its digest, so equal .wrp files have equal modules. */
static void expect_same_file(pool *memory, const mode_job *job, const char *name, const char *what) {
    wrp_bytes first = contents_of(memory, job->folder, "graph.wrp"), second = contents_of(memory, job->folder, name);
    if (first.size != second.size)
        wrong_answer("%s has %zu bytes, and the first file %zu", what, second.size, first.size);
    const char *difference = describe_difference(memory, WRP_U8, first.data, second.data, NULL, first.size);
    if (difference) wrong_answer("%s differs from the first file, %s", what, difference);
}

static wrp_status load_from_memory(const mode_job *job, wrp_device *device, wrp_graph **graph, wrp_error *err) {
    pool memory = {0};
    LIST(wrp_named_bytes) modules = {0};
    const char *folder = pool_format(&memory, "%s/graph_modules", job->folder);
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            *APPEND(&memory, modules) = (wrp_named_bytes){pool_format(&memory, "%s", entry->d_name),
                                                          contents_of(&memory, folder, entry->d_name)};
    if (listing) closedir(listing);
    wrp_file_desc desc = WRP_SIZED(wrp_file_desc, .bytes = contents_of(&memory, job->folder, "graph.wrp"),
                                   .modules = modules.items, .module_count = modules.count);
    remove_folder(folder);
    wrp_status status = wrp_graph_load_from(device, &desc, graph, err);
    memset((void *)desc.bytes.data, 0xdd, desc.bytes.size);
    EACH (module, modules) memset((void *)module->contents.data, 0xdd, module->contents.size);
    pool_free(&memory);
    return status;
}

static void learn_new_anchors(pool *memory, const wrp_case *t, wrp_graph *graph, const chart *places) {
    size_t count = wrp_graph_object_count(graph);
    uint64_t *handles = pool_take(memory, count, sizeof *handles);
    for (size_t i = 0; i < count; i++) handles[i] = wrp_object_handle(wrp_graph_object(graph, i));
    chart_learn_anchors(memory, t, places, handles, count, graph);
}

static void expect_compiling_is_opt_in(const mode_job *job, const wrp_case *t, const char *path) {
    wrp_device *device = open_device(job, t, 0);
    wrp_graph *graph;
    wrp_status status = wrp_graph_load(device, path, &graph, NULL);
    if (status != WRP_UNSUPPORTED)
        wrong_answer("a device that may not compile must refuse source as unsupported, and it gave '%s'",
                     wrp_status_name(status));
    wrp_device_release(device);
}

void run_loaded(const void *input) {
    const mode_job *job = input;
    pool memory = {0};
    void *volatile shift = malloc(HEAP_SHIFT);
    descriptions described;
    const wrp_case *t = describe_first(&described, job);
    chart places = chart_read(&memory, job->folder, t);
    check_format(&memory, job, t);

    job_phase("while loading");
    const char *path = pool_format(&memory, "%s/graph.wrp", job->folder);
    if (any_recorded(t, &t->step, launches_source)) expect_compiling_is_opt_in(job, t, path);
    if (t->event_count) expect_races_in_file(path, WRP_OK, "the saved file");
    wrp_device *device = open_device(job, t, flags_for_loading(t));
    if (t->options & WRP_CASE_DAMAGED_FILES) expect_damage_refused(device, path);
    wrp_graph *graph;
    wrp_error err;
    job_require(t->options & WRP_CASE_FROM_MEMORY ? load_from_memory(job, device, &graph, &err)
                                                  : wrp_graph_load(device, path, &graph, &err),
                "loading", &err);
    save(&memory, job, graph, "saved_again");
    learn_new_anchors(&memory, t, graph, &places);
    run_graph_rounds(job, t, device, graph, &places, NULL);
    wrp_graph_release(graph);
    wrp_device_release(device);
    platform_check_empty(&job->on);

    /* A file says which device saved it. */
    if (saved_on(job, t) == job->on.kind)
        expect_same_file(&memory, job, "saved_again.wrp", "the loaded graph, saved again,");
    capture_and_save(&memory, job, t, &places, "captured_again");
    expect_same_file(&memory, job, "captured_again.wrp", "the same program, saved by another process,");
    free_descriptions(&described);
    free(shift);
    pool_free(&memory);
}
