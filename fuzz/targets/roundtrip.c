/* Load, save, load gives the same graph, and saving that gives the same bytes. A failed save leaves the old file. */
#include "engine/format/file.h"
#include "engine/format/linked.h"
#include "fuzz/loader/faults.h"
#include "fuzz/loader/loading.h"
#include "fuzz/loader/modules.h"
#include "fuzz/loader/queries.h"
#include "fuzz/loader/races.h"
#include "fuzz/targets/roundtrip/folder.h"
#include "fuzz/targets/roundtrip/labels.h"
#include "fuzz/targets/roundtrip/meaning.h"
#include "fuzz/targets/roundtrip/parent.h"

#include <unistd.h>

/* A path may leave out ".wrp", and so may the file's own name. */
enum {
    WITH_EXTENSION,
    WITHOUT_EXTENSION,
    RENAMED_WITHOUT_EXTENSION,
    PATH_FORMS
};

/* NULL if save number `which` is to be of the file itself, as it must be if that needs CUDA or a compiler. */
static wrp_graph *load_to_save(run *current, const wrp_file_desc *desc, const wrp_file *file, int which) {
    return current->chosen.saves_unloaded >> which & 1 ? NULL : run_load(current, desc, file);
}

static wrp_status save(const wrp_file *file, wrp_graph *graph, const char *path, wrp_error *err) {
    return graph ? wrp_graph_save(graph, path, NULL, err) : wrp_file_save(file, path, NULL, err);
}

static void link_ahead(run *current, const folder *scratch, const wrp_file *file) {
    if (!current->chosen.linked_copy || !file->program.modules.count) return;
    wrp_digest object = file->program.modules.items->digest;
    wrp_status status =
        RUN_STEP(current, STEP_LINK, wrp_linked_write(scratch->modules, object, stand_in_library(), 0, &current->err));
    FUZZ_REQUIRE(status == WRP_OK || current->met_fault, "a linked copy cannot be saved: %s", current->err.message);
}

static wrp_file *reopen(run *current, const folder *scratch, const wrp_file_desc *desc) {
    bool renames = current->chosen.path_form % PATH_FORMS == RENAMED_WITHOUT_EXTENSION;
    wrp_file *saved;
    FUZZ_REQUIRE(!renames || rename(scratch->file, scratch->stem) == 0, "the capture cannot be renamed");
    /* `wrp link` opens a capture in the first way. */
    unsigned left_out = current->chosen.linked_copy % 2 ? WRP_WITHOUT_LINKED : 0;
    wrp_status status = RUN_STEP(current, STEP_REOPEN, wrp_file_open_without(desc, left_out, &saved, &current->err));
    FUZZ_REQUIRE(status == WRP_OK || current->met_fault, "a saved file is refused: %s", current->err.message);
    FUZZ_REQUIRE(!renames || rename(scratch->stem, scratch->file) == 0, "the capture cannot be renamed");
    return saved;
}

static void require_same_answers(const wrp_graph *first, const wrp_graph *second) {
    for (size_t i = 0; i < wrp_graph_object_count(first); i++)
        FUZZ_REQUIRE(query_object(wrp_graph_object(first, i)) == query_object(wrp_graph_object(second, i)),
                     "object %zu answers otherwise once saved", i);
}

/* A file that was never loaded may lack states that a graph has, and then it is saved unloaded again. */
static bool has_every_state(const wrp_file *saved) {
    WRP_EACH (object, saved->program.objects)
        if (state_changes_once_loaded(object)) return false;
    return true;
}

static void save_again(run *current, const folder *scratch, const wrp_file_desc *desc, const wrp_file *saved,
                       const wrp_graph *first_graph) {
    wrp_digest first = digest_of_capture(scratch);
    wrp_graph *graph = first_graph || has_every_state(saved) ? load_to_save(current, desc, saved, 1) : NULL;
    if (graph && first_graph) require_same_answers(first_graph, graph);
    wrp_status status = RUN_STEP(current, STEP_SAVE, save(saved, graph, desc->path, &current->err));
    wrp_graph_release(graph);
    FUZZ_REQUIRE(status == WRP_OK || current->met_fault, "a saved graph cannot be saved: %s", current->err.message);
    if (status == WRP_OK)
        FUZZ_REQUIRE(wrp_digests_equal(digest_of_capture(scratch), first), "saving again gives other bytes");
    else
        FUZZ_REQUIRE(wrp_digests_equal(digest_of_capture(scratch), first), "a failed save changed the old file");
}

/* Nothing but a guess at where the arguments of format 3 go may keep a valid file from being saved, and that must. */
static bool save_first(run *current, const folder *scratch, const wrp_file *original, wrp_graph *graph,
                       const char *path) {
    wrp_status status = save(original, graph, path, &current->err);
    if (!original->program.guessed_at) {
        FUZZ_REQUIRE(status == WRP_OK, "a valid file cannot be saved: %s", current->err.message);
        return true;
    }
    FUZZ_REQUIRE(layout_of((cursor){current->desc.bytes.data, current->desc.bytes.size, false}) < FIRST_WITH_POOL &&
                     original->program.target == WRP_TARGET_CPU,
                 "a file that needs no guess has one");
    FUZZ_REQUIRE(status == WRP_UNSUPPORTED, "saving a guess ends as '%s'", wrp_status_name(status));
    FUZZ_REQUIRE(access(scratch->file, F_OK) != 0 && access(scratch->modules, F_OK) != 0, "a refused save left a file");
    require_printable(current->err.message);
    return false;
}

/* A graph that was loaded without on_warning has not searched, so its file may lack what the search adds. */
static void require_same_doubts(const run *current, const wrp_file *original, const wrp_file *saved, bool was_loaded) {
    bool has_searched = !was_loaded || current->desc.on_warning;
    uint32_t before = original->program.doubts, after = saved->program.doubts;
    uint32_t may_lack = has_searched ? 0 : WRP_DOUBT_ADDRESS | WRP_DOUBT_OVERLAP;
    FUZZ_REQUIRE(!(after & ~before) && !(before & ~after & ~may_lack),
                 "the doubts were %" PRIu32 ", and once saved are %" PRIu32, before, after);
}

static void round_trip(run *current, const folder *scratch, const wrp_file *original, wrp_graph *graph) {
    const char *path = current->chosen.path_form % PATH_FORMS == WITH_EXTENSION ? scratch->file : scratch->stem;
    if (!save_first(current, scratch, original, graph, path)) return;
    link_ahead(current, scratch, original);

    /* Not the input's own limits: a saved module has a longer name. */
    wrp_file_desc desc =
        WRP_SIZED(wrp_file_desc, .path = path, .allocator = &faulty_allocator, .limits = &limits_for_loading);
    wrp_file *saved = reopen(current, scratch, &desc);
    if (!saved) return;
    require_right_labels(original, saved);
    require_same_graph(original, saved, graph);
    require_same_doubts(current, original, saved, graph);
    require_same_verdict(races_in_file(current, original), races_in_file(current, saved), "the saved one");
    save_again(current, scratch, &desc, saved, graph);
    if (current->chosen.disk_accident) suffer_disk_accident(current, scratch, saved);
    wrp_file_release(saved);
    if (graph && !current->chosen.disk_accident) save_as_child(current, original, graph, path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    run current;
    run_begin(&current, data, size, limits_for_loading);
    wrp_file *original = run_open(&current);
    if (original) {
        folder scratch;
        folder_create(&scratch);
        wrp_graph *graph = load_to_save(&current, &current.desc, original, 0);
        round_trip(&current, &scratch, original, graph);
        wrp_graph_release(graph);
        folder_remove(&scratch);
    }
    wrp_file_release(original);
    run_end(&current);
    return 0;
}
