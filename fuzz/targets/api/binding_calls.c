/* Reaching a graph's memory and named values. */
#include "fuzz/targets/api/elements.h"

enum {
    LARGEST_BINDING = 4096 /* that is set, since repeats make one as large as they like */
};

typedef struct binding {
    wrp_graph *graph;
    const char *name;
    void *pointer;
    uint64_t size; /* 0 if there is no such binding */
    wrp_binding_info info;
} binding;

static binding some_binding(world *w) {
    binding b = {.graph = some_graph(w)->graph, .info = WRP_SIZED(wrp_binding_info, .size = 0)};
    size_t count = b.graph ? wrp_graph_binding_count(b.graph) : 0;
    bool is_listed = count && !rarely(w);
    b.name = is_listed ? wrp_graph_binding_name(b.graph, take_byte(&w->in) % count) : some_name(w);
    bool is_found = check_status(w, wrp_graph_binding(b.graph, b.name, &b.info, w->err));
    FUZZ_REQUIRE(is_found || !is_listed, "a binding that is listed is not found");
    bool has_memory = check_status(w, wrp_graph_pointer(b.graph, b.name, &b.pointer, &b.size, w->err));
    bool is_value = b.info.flags & WRP_BINDING_VALUE;
    FUZZ_REQUIRE(has_memory == (is_found && !is_value), "a binding is half there");
    if (is_value) b.size = b.info.size;
    uint64_t size = wrp_type_size(b.info.type) * b.info.lanes;
    for (int64_t axis = 0; axis < b.info.rank; axis++) size *= (uint64_t)b.info.shape[axis];
    FUZZ_REQUIRE(b.info.size == b.size && size == b.size, "a binding's type and shape do not add up to its size");
    return b;
}

/* From its first element. */
static wrp_view view_of(const binding *b) {
    wrp_view view = {.type = b->info.type, .lanes = b->info.lanes, .rank = (int32_t)b->info.rank};
    int64_t dense_stride = (int64_t)(wrp_type_size(view.type) * view.lanes);
    for (int axis = view.rank; axis--; dense_stride *= view.shape[axis]) {
        view.shape[axis] = b->info.shape[axis];
        view.strides[axis] = b->info.flags & WRP_BINDING_VIEW ? b->info.strides[axis] : dense_stride;
    }
    return view;
}

/* It has memory, of which this takes the span from its lowest byte to its highest. */
static elements elements_of_binding(world *w, const binding *b) {
    wrp_view view = view_of(b);
    int64_t reaches[2] = {0, (int64_t)(wrp_type_size(view.type) * view.lanes)};
    for (int axis = 0; axis < view.rank; axis++)
        reaches[view.strides[axis] > 0] += (view.shape[axis] - 1) * view.strides[axis];
    view.offset = (uint64_t)-reaches[0];
    return elements_in(w, view, (uint8_t *)b->pointer + reaches[0], (size_t)(reaches[1] - reaches[0]));
}

void call_set_and_get(world *w) {
    binding b = some_binding(w);
    size_t size = rarely(w) || b.size > LARGEST_BINDING ? choose(w, 100) : b.size;
    const void *given = rarely(w) ? NULL : some_bytes(w, size);
    void *got = rarely(w) ? NULL : pool_take(w->lent, size, 1);
    elements before = b.pointer ? elements_of_binding(w, &b) : (elements){0};
    bool is_set = check_status(w, wrp_graph_set(b.graph, b.name, given, size, w->err));
    bool is_got = check_status(w, wrp_graph_get(b.graph, b.name, got, size, w->err));
    FUZZ_REQUIRE(size == b.size || !(is_set || is_got), "a binding took another size than its own");
    FUZZ_REQUIRE(!size || ((given || !is_set) && (got || !is_got)), "a binding took NULL for its data");
    if (is_set && b.pointer) require_scattered(&before, (wrp_bytes){given, size});
    if (!is_got || !size || !(b.pointer || is_set)) return;
    elements after = b.pointer ? elements_of_binding(w, &b) : before;
    FUZZ_REQUIRE(memcmp(got, b.pointer ? gathered(w, &after).data : given, size) == 0,
                 "a binding does not hold what was got");
}

/* Its buffer goes into a slot, and so outlives the graph. */
void call_graph_view(world *w) {
    binding b = some_binding(w);
    wrp_view view = {.buffer = UNSET(wrp_buffer)};
    wrp_status status = wrp_graph_view(b.graph, b.name, &view, w->err);
    bool is_lent = check_status(w, status);
    FUZZ_REQUIRE(is_lent ? !view.buffer == !b.pointer : !view.buffer, "a binding's view has the wrong buffer");
    FUZZ_REQUIRE(is_lent || !b.pointer || status == WRP_NO_MEMORY, "a binding with memory has no view");
    if (!view.buffer) return;
    wrp_view wanted = view_of(&b);
    FUZZ_REQUIRE((uint8_t *)wrp_buffer_pointer(view.buffer) + view.offset == b.pointer && view.type == wanted.type &&
                     view.lanes == wanted.lanes && view.rank == wanted.rank &&
                     !memcmp(view.shape, wanted.shape, sizeof view.shape) &&
                     !memcmp(view.strides, wanted.strides, sizeof view.strides),
                 "a binding's view is of other elements");
    put_buffer(w, view.buffer);
}

void call_rebind(world *w) {
    binding b = some_binding(w);
    wrp_type type = TYPE_AMONG(w, WRP_U8, WRP_I32, WRP_F32, WRP_U64);
    wrp_view view = some_view(w, type, 1, wrp_type_size(type) ? b.size / wrp_type_size(type) : 0);
    bool has_moved = check_status(w, wrp_graph_rebind(b.graph, b.name, view, w->err));
    FUZZ_REQUIRE(!has_moved || !b.info.flags, "a view or a value was rebound");
    if (!b.pointer) return;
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
