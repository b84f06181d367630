/* Saving and loading. The files are the target's own, so whatever the input is, their only module is the built-in one.
 */
#include "fuzz/support/scratch.h"
#include "fuzz/targets/api/world.h"

static const char *path_of(const world *w, size_t file) {
    return pool_format(w->lent, "%s/%zu.wrp", scratch_folder(), file);
}

static wrp_file *require_valid(const char *path) {
    wrp_file *file;
    wrp_error err;
    FUZZ_REQUIRE(wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = path), &file, &err) == WRP_OK,
                 "a saved file is refused: %s", err.message);
    return file;
}

static wrp_region_info region_at(const wrp_graph *graph, size_t index) {
    wrp_region_info region = WRP_SIZED(wrp_region_info, .id = 0);
    FUZZ_REQUIRE(wrp_graph_region(graph, index, &region, NULL) == WRP_OK, "region %zu is missing", index);
    return region;
}

/* Whether the first is a handle or an address of the graph's, and the second what a file has for it. */
static bool is_translated(const wrp_graph *graph, const uint8_t *live, const uint8_t *saved) {
    uint64_t word, number, start = 1;
    memcpy(&word, live, sizeof word);
    memcpy(&number, saved, sizeof number);
    for (size_t i = 0; i < wrp_graph_region_count(graph); start += region_at(graph, i++).size)
        if (number - start < region_at(graph, i).size &&
            word == (uintptr_t)region_at(graph, i).pointer + (number - start))
            return true;
    return word && word == wrp_object_handle(wrp_graph_object(graph, number - 1));
}

static bool is_saved_as(const wrp_graph *graph, const uint8_t *live, const uint8_t *saved, size_t size) {
    for (size_t at = 0; at < size; at++) {
        if (live[at] == saved[at]) continue;
        size_t start = at < sizeof(uint64_t) ? 0 : at - sizeof(uint64_t) + 1;
        while (start <= at && start + sizeof(uint64_t) <= size && !is_translated(graph, live + start, saved + start))
            start++;
        if (start > at || start + sizeof(uint64_t) > size) return false;
        at = start + sizeof(uint64_t) - 1;
    }
    return true;
}

/* Size-only regions are not saved, and nor then is what their pointers could race for. */
static void require_same_contents(const world *w, wrp_graph *graph, const wrp_file *file) {
    bool is_whole = true;
    for (size_t i = 0; i < wrp_graph_region_count(graph); i++) {
        wrp_region_info region = region_at(graph, i);
        void *live = pool_take(w->lent, region.size, 1), *saved = pool_take(w->lent, region.size, 1);
        FUZZ_REQUIRE((region.size_only || wrp_graph_read(graph, region.id, 0, live, region.size, NULL) == WRP_OK) &&
                         wrp_file_read(file, region.id, 0, saved, region.size, NULL) == WRP_OK &&
                         is_saved_as(graph, live, saved, region.size),
                     "a saved file differs from its graph in region %zu", i);
        is_whole &= !region.size_only;
    }
    wrp_status of_graph = wrp_graph_check_races(graph, NULL), of_file = wrp_file_check_races(file, NULL);
    FUZZ_REQUIRE(of_file == of_graph || of_graph == WRP_NO_MEMORY || (!is_whole && of_file == WRP_OK),
                 "the search for races gives '%s' for a graph, and '%s' for its file", wrp_status_name(of_graph),
                 wrp_status_name(of_file));
}

/* Over itself or another, and with no device. Only a wrong call may fail. */
static void save_file(world *w, const wrp_file *file, wrp_graph *same) {
    size_t which = choose(w, FILES);
    const wrp_file *given = rarely(w) ? NULL : file;
    const char *path = path_of(w, which), *given_path = rarely(w) ? NULL : rarely(w) ? "/dev/null/graph" : path;
    const wrp_save_options *options =
        rarely(w) ? lend_sized(w, &WRP_SIZED(wrp_save_options, .flags = choose(w, 2))) : NULL;
    bool is_saved = check_status(w, wrp_file_save(given, given_path, options, w->err));
    FUZZ_REQUIRE(given && given_path == path ? is_saved || options : !is_saved, "saving a file %s",
                 is_saved ? "takes a wrong call" : "fails");
    w->is_saved[which] |= is_saved;
    if (!w->is_saved[which]) return;
    wrp_file *again = require_valid(path);
    if (is_saved && same) require_same_contents(w, same, again);
    wrp_file_release(again);
}

void call_save(world *w) {
    wrp_graph *graph = w->graphs[choose(w, GRAPHS)].graph;
    size_t which = choose(w, FILES);
    bool has_folder = !rarely(w);
    const wrp_save_options *options = lend_sized(w, &WRP_SIZED(wrp_save_options, .flags = mostly(w, 0)));
    const char *path = path_of(w, which);
    bool is_saved = check_status(w, wrp_graph_save(graph, has_folder ? path : "/dev/null/graph", options, w->err));
    w->is_saved[which] |= is_saved;
    /* Its module is a library already, so this has nothing to link, and must leave the capture valid. */
    if (w->is_saved[which] && choose(w, 2))
        check_status(w, wrp_file_link(w->on->device, &WRP_SIZED(wrp_file_desc, .path = path), w->err));
    /* After a failure too, the old capture must be there whole. */
    if (!w->is_saved[which]) return;
    wrp_file *file = require_valid(path);
    if (is_saved) require_same_contents(w, graph, file);
    if (choose(w, 2)) save_file(w, file, is_saved ? graph : NULL);
    wrp_file_release(file);
}

void call_load(world *w) {
    size_t which = choose(w, FILES);
    wrp_limits limits = some_limits(w);
    /* What an earlier input left there must not count. */
    wrp_file_desc desc = WRP_SIZED(wrp_file_desc, .path = path_of(w, w->is_saved[which] ? which : FILES));
    desc.limits = choose(w, 2) ? &limits : NULL;
    wrp_graph *graph = UNSET(wrp_graph);
    wrp_status status = choose(w, 2) ? wrp_graph_load_from(w->on->device, &desc, &graph, w->err)
                                     : wrp_graph_load(w->on->device, desc.path, &graph, w->err);
    bool has_excuse =
        !w->is_saved[which] || w->on->capture.lacks_support || status == WRP_NO_MEMORY || status == WRP_OVER_LIMIT;
    if (check_made(w, status, graph))
        put_graph(w, graph);
    else
        FUZZ_REQUIRE(has_excuse, "a saved file does not load: %s", w->err ? w->err->message : wrp_status_name(status));
}
