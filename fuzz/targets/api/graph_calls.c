/* Launching and tracing graphs, and searching them for races. */
#include "fuzz/targets/api/world.h"

void put_graph(world *w, wrp_graph *graph) {
    graph_slot *slot = some_graph(w);
    wrp_graph_release(slot->graph);
    *slot = (graph_slot){graph, w->on->serial};
    if (!graph) return;
    FUZZ_REQUIRE(wrp_graph_replays(graph) == wrp_device_supports_capture(w->on->device),
                 "a graph is wrong about replaying");
    size_t count = wrp_graph_binding_count(graph);
    for (size_t i = 1; i < count; i++)
        FUZZ_REQUIRE(strcmp(wrp_graph_binding_name(graph, i - 1), wrp_graph_binding_name(graph, i)) < 0,
                     "bindings are out of order");
    FUZZ_REQUIRE(!wrp_graph_binding_name(graph, count), "there is a binding past the last");
}

void call_release_graph(world *w) {
    put_graph(w, NULL);
}

/* `device` is the one whose stream it was given. */
static void after_launch(device_slot *device, unsigned stream, const graph_slot *slot, wrp_status status) {
    if (!is_recording(&device->capture)) {
        after_unrecordable(&device->capture, status);
        return;
    }
    FUZZ_REQUIRE(status != WRP_OK || (slot->graph && slot->device_serial == device->serial),
                 "a capture took no graph, or another device's, as its child");
    /* The child may be empty, and a body with no work has nothing to join. */
    after_work(&device->capture, stream, device->capture.open_calls ? POSSIBLE : CERTAIN, status);
}

void call_launch_graph(world *w) {
    const graph_slot *slot = some_graph(w);
    wrp_stream *stream = choose(w, 2) ? NULL : stream_of(w);
    uint64_t digest = memory_digest(w), builds = slot->graph ? wrp_graph_builds(slot->graph) : 0;
    wrp_status status = wrp_graph_launch(slot->graph, stream, w->err);
    check_status(w, status);
    for (device_slot *device = w->devices; device < w->devices + DEVICES; device++)
        if (stream ? device == w->on : slot->graph && device->serial == slot->device_serial) {
            FUZZ_REQUIRE(!is_recording(&device->capture) || memory_digest(w) == digest,
                         "a child that was recorded changed memory");
            after_launch(device, stream ? device->capture.stream : 0, slot, status);
        }
    if (!slot->graph) return;
    FUZZ_REQUIRE(wrp_graph_replays(slot->graph) || memory_digest(w) == digest, "a graph that does not replay did work");
    FUZZ_REQUIRE(wrp_graph_builds(slot->graph) == builds, "a launch built its graph again");
}

/* The order is for the launches that follow, and must not change the verdict. */
void call_races(world *w) {
    wrp_graph *graph = some_graph(w)->graph;
    wrp_status first = wrp_graph_check_races(graph, w->err);
    check_status(w, first);
    wrp_graph_set_order(graph, (uint64_t)any_number(w));
    wrp_status second = wrp_graph_check_races(graph, w->err);
    check_status(w, second);
    FUZZ_REQUIRE(first == second || first == WRP_NO_MEMORY || second == WRP_NO_MEMORY,
                 "the search for races changes its mind");
    FUZZ_REQUIRE(first != WRP_OK || (graph && wrp_graph_replays(graph)),
                 "nothing was recorded, and it is said to have no race");
}

typedef struct watcher {
    wrp_graph *graph;
    unsigned visits, last_visit; /* the second is 0 to let the trace finish */
} watcher;

static wrp_status visit_step(void *user, const wrp_step *step, wrp_error *err) {
    watcher *watching = user;
    FUZZ_REQUIRE(err && step->name && !step->kernel == (strcmp(step->name, "launch") != 0), "a step is ill described");
    for (size_t i = 0; i < step->written_count; i++) {
        wrp_region_info region = WRP_SIZED(wrp_region_info, .id = 0);
        FUZZ_REQUIRE(!i || step->written[i - 1] < step->written[i], "a step's regions are out of order");
        FUZZ_REQUIRE(wrp_graph_region(watching->graph, step->written[i], &region, err) == WRP_OK,
                     "a step writes a region that its graph lacks");
    }
    return ++watching->visits == watching->last_visit ? WRP_ABORTED : WRP_OK;
}

void call_trace(world *w) {
    const graph_slot *slot = some_graph(w);
    watcher watching = {slot->graph, .last_visit = choose(w, 16)};
    unsigned without = choose(w, 4);
    wrp_trace_desc desc = WRP_SIZED(wrp_trace_desc, .before = without & 1 ? NULL : visit_step,
                                    .after = without & 2 ? NULL : visit_step, .user = &watching);
    uint64_t digest = memory_digest(w);
    wrp_status status = wrp_graph_trace(slot->graph, &desc, w->err);
    check_status(w, status);
    for (device_slot *device = w->devices; device < w->devices + DEVICES; device++)
        if (slot->graph && device->serial == slot->device_serial) after_unrecordable(&device->capture, status);
    if (watching.last_visit && watching.visits >= watching.last_visit)
        FUZZ_REQUIRE(status == WRP_ABORTED && watching.visits == watching.last_visit, "a visit did not end its trace");
    if (desc.before && !watching.visits) FUZZ_REQUIRE(memory_digest(w) == digest, "a trace did work with no visit");
}

void call_native(world *w) {
    wrp_graph *graph = some_graph(w)->graph;
    void *native = UNSET(void);
    wrp_status status = wrp_graph_native(graph, &native, NULL, w->err);
    FUZZ_REQUIRE(!check_made(w, status, native), "the CPU has a native graph");
    status = wrp_graph_issue(graph, stream_of(w), w->err);
    FUZZ_REQUIRE(!check_status(w, status), "the CPU issued a graph");
    after_unrecordable(&w->on->capture, status);
}
