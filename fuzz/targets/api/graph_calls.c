/* Launching graphs, and reaching their memory. */
#include "fuzz/targets/api/world.h"

static graph_slot *some_graph(world *w) {
    return &w->graphs[choose(w, GRAPHS)];
}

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

void call_launch_graph(world *w) {
    const graph_slot *slot = some_graph(w);
    wrp_stream *stream = choose(w, 2) ? NULL : stream_of(w);
    uint64_t digest = memory_digest(w), builds = slot->graph ? wrp_graph_builds(slot->graph) : 0;
    wrp_status status = wrp_graph_launch(slot->graph, stream, w->err);
    check_status(w, status);
    for (device_slot *device = w->devices; device < w->devices + DEVICES; device++)
        if (stream ? device == w->on : slot->graph && device->serial == slot->device_serial)
            after_unrecordable(&device->capture, status);
    if (!slot->graph) return;
    FUZZ_REQUIRE(wrp_graph_replays(slot->graph) || memory_digest(w) == digest, "a graph that does not replay did work");
    FUZZ_REQUIRE(wrp_graph_builds(slot->graph) == builds, "a launch built its graph again");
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

typedef struct binding {
    wrp_graph *graph;
    const char *name;
    void *pointer;
    uint64_t size; /* 0 if there is no such binding */
} binding;

static binding some_binding(world *w) {
    binding b = {.graph = some_graph(w)->graph};
    size_t count = b.graph ? wrp_graph_binding_count(b.graph) : 0;
    bool is_listed = count && !rarely(w);
    b.name = is_listed ? wrp_graph_binding_name(b.graph, take_byte(&w->in) % count) : some_name(w);
    bool is_found = check_status(w, wrp_graph_pointer(b.graph, b.name, &b.pointer, &b.size, w->err));
    FUZZ_REQUIRE(is_found || !is_listed, "a binding that is listed is not found");
    wrp_binding_info info = WRP_SIZED(wrp_binding_info, .size = 0);
    FUZZ_REQUIRE(check_status(w, wrp_graph_binding(b.graph, b.name, &info, w->err)) == is_found,
                 "a binding is half there");
    uint64_t size = wrp_type_size(info.type) * info.lanes;
    for (int64_t axis = 0; axis < info.rank; axis++) size *= (uint64_t)info.shape[axis];
    FUZZ_REQUIRE(info.size == b.size && size == b.size, "a binding's type and shape do not add up to its size");
    return b;
}

void call_set_and_get(world *w) {
    binding b = some_binding(w);
    size_t size = rarely(w) ? choose(w, 100) : b.size;
    const void *given = rarely(w) ? NULL : some_bytes(w, size);
    void *got = rarely(w) ? NULL : pool_take(w->lent, size, 1);
    bool is_set = check_status(w, wrp_graph_set(b.graph, b.name, given, size, w->err));
    bool is_got = check_status(w, wrp_graph_get(b.graph, b.name, got, size, w->err));
    FUZZ_REQUIRE(size == b.size || !(is_set || is_got), "a binding took another size than its own");
    if (is_set && size)
        FUZZ_REQUIRE(given && memcmp(b.pointer, given, size) == 0, "a binding does not hold what was set");
    if (is_got && size) FUZZ_REQUIRE(got && memcmp(b.pointer, got, size) == 0, "a binding does not hold what was got");
}

void call_rebind(world *w) {
    binding b = some_binding(w);
    wrp_type type = TYPE_AMONG(w, WRP_U8, WRP_I32, WRP_F32, WRP_U64);
    wrp_view view = some_view(w, type, 1, wrp_type_size(type) ? b.size / wrp_type_size(type) : 0);
    bool has_moved = check_status(w, wrp_graph_rebind(b.graph, b.name, view, w->err));
    if (!b.size) return;
    void *now, *want = has_moved ? (uint8_t *)wrp_buffer_pointer(view.buffer) + view.offset : b.pointer;
    FUZZ_REQUIRE(wrp_graph_pointer(b.graph, b.name, &now, NULL, NULL) == WRP_OK && now == want,
                 "a binding points elsewhere after a rebinding that %s", has_moved ? "succeeded" : "failed");
}

void call_region(world *w) {
    wrp_graph *graph = some_graph(w)->graph;
    wrp_region_info info = WRP_SIZED(wrp_region_info, .id = 0);
    uint64_t offset = 0;
    if (choose(w, 2))
        check_status(w, wrp_graph_locate(graph, *some_buffer(w), &info.id, &offset, w->err));
    else
        check_status(w, wrp_graph_region(graph, choose(w, BUFFERS), &info, w->err));
    uint64_t id = mostly(w, info.id);
    offset = mostly(w, offset);
    size_t size = choose(w, 33);
    void *given = some_bytes(w, size), *got = pool_take(w->lent, size, 1);
    bool is_written = check_status(w, wrp_graph_write(graph, id, offset, given, size, w->err));
    bool is_read = check_status(w, wrp_graph_read(graph, id, offset, got, size, w->err));
    FUZZ_REQUIRE(!is_written || (is_read && memcmp(given, got, size) == 0), "a region does not hold what was written");
}
