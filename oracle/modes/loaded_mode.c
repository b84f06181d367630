/* The loaded modes: one process saves the graph, and a fresh one loads and runs it. That one also saves the loaded
 * graph, and a capture of its own, and both must equal the first file byte for byte. */
#include "oracle/modes/damage.h"
#include "oracle/modes/graph_rounds.h"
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

/* Returns the refusal, if the workload cannot be saved. */
static wrp_error capture_and_save(pool *memory, const mode_job *job, const wrp_case *t, const chart *places,
                                  const char *name) {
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

bool check_format(pool *memory, const mode_job *job, const wrp_case *t) {
    wrp_bytes file = contents_of(memory, job->folder, "graph.wrp");
    bool has_library = job->on.kind == ON_CPU && (t->options & WRP_CASE_SHARED_LIBRARY) &&
                       file_exists(pool_format(memory, "%s/graph_modules", job->folder));
    bool extended = has_library || (t->options & WRP_CASE_BEYOND_WARP);
    if ((t->options & WRP_CASE_EITHER_FORMAT) && file.size >= 4) extended = ((const char *)file.data)[3] == 'X';
    if (file.size < 8 || memcmp(file.data, extended ? "WRPX\2\0\0" : "WRP1\17\0\0", 8) != 0)
        wrong_answer("the file is not in the format %s", extended ? "WRPX 2" : "WRP1 15");
    return extended;
}

static void learn_new_handles(pool *memory, const wrp_case *t, wrp_graph *graph, const chart *places) {
    size_t count = wrp_graph_object_count(graph);
    uint64_t *handles = pool_take(memory, count, sizeof *handles);
    for (size_t i = 0; i < count; i++) handles[i] = wrp_object_handle(wrp_graph_object(graph, i));
    chart_learn_handles(memory, t, places, handles, count);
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
    wrp_device *device = open_device(job, t, 0);
    if (t->options & WRP_CASE_DAMAGED_FILES)
        expect_damage_refused(device, pool_format(&memory, "%s/graph.wrp", job->folder));
    wrp_graph *graph;
    wrp_error err;
    job_require(t->options & WRP_CASE_FROM_MEMORY
                    ? load_from_memory(job, device, &graph, &err)
                    : wrp_graph_load(device, pool_format(&memory, "%s/graph.wrp", job->folder), &graph, &err),
                "loading", &err);
    save(&memory, job, graph, "saved_again");
    learn_new_handles(&memory, t, graph, &places);
    run_graph_rounds(job, t, device, graph, &places, NULL);
    wrp_graph_release(graph);
    wrp_device_release(device);
    platform_check_empty(&job->on);

    expect_same_file(&memory, job, "saved_again.wrp", "the loaded graph, saved again,");
    capture_and_save(&memory, job, t, &places, "captured_again");
    expect_same_file(&memory, job, "captured_again.wrp", "the same program, saved by another process,");
    free_descriptions(&described);
    free(shift);
    pool_free(&memory);
}
