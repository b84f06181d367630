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

/* Handles are saved as other numbers, and size-only regions not at all. */
static void require_same_contents(const world *w, wrp_graph *graph, const wrp_file *file) {
    for (size_t i = 0; i < wrp_graph_region_count(graph) && !wrp_graph_object_count(graph); i++) {
        wrp_region_info region = WRP_SIZED(wrp_region_info, .id = 0);
        FUZZ_REQUIRE(wrp_graph_region(graph, i, &region, NULL) == WRP_OK, "region %zu is missing", i);
        void *live = pool_take(w->lent, region.size, 1), *saved = pool_take(w->lent, region.size, 1);
        FUZZ_REQUIRE((region.size_only || wrp_graph_read(graph, region.id, 0, live, region.size, NULL) == WRP_OK) &&
                         wrp_file_read(file, region.id, 0, saved, region.size, NULL) == WRP_OK &&
                         memcmp(live, saved, region.size) == 0,
                     "a saved file differs from its graph in region %zu", i);
    }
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
