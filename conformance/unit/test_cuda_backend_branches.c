/* Streams and events on CUDA: the shape of the native graph, and work outside a capture. */
#include "conformance/unit/branches.h"
#include "conformance/unit/cuda_harness.h"

enum {
    MOST_NODES = 32
};

typedef struct shape {
    CUgraphNode kernels[MOST_NODES], from[MOST_NODES], to[MOST_NODES];
    size_t kernel_count, edge_count;
} shape;

static shape shape_of(wrp_graph *graph) {
    shape found = {.edge_count = MOST_NODES};
    CUgraphNode nodes[MOST_NODES];
    size_t count = MOST_NODES;
    void *native;
    OK(wrp_graph_native(graph, &native, NULL, &err));
    CU(cuGraphGetNodes, native, nodes, &count);
    CU(cuGraphGetEdges, native, found.from, found.to, NULL, &found.edge_count);
    for (size_t i = 0; i < count; i++) {
        CUgraphNodeType type;
        CU(cuGraphNodeGetType, nodes[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL) found.kernels[found.kernel_count++] = nodes[i];
    }
    return found;
}

static bool has_path(const shape *graph, CUgraphNode from, CUgraphNode to) {
    for (size_t i = 0; i < graph->edge_count; i++)
        if (graph->from[i] == from && (graph->to[i] == to || has_path(graph, graph->to[i], to))) return true;
    return false;
}

static size_t count_ordered_pairs(wrp_graph *graph, size_t kernel_count) {
    shape found = shape_of(graph);
    size_t pairs = 0;
    cr_assert_eq(found.kernel_count, kernel_count);
    for (size_t a = 0; a < kernel_count; a++)
        for (size_t b = 0; b < kernel_count; b++) pairs += has_path(&found, found.kernels[a], found.kernels[b]);
    return pairs;
}

/* first, then (a1, a2) beside (b1, b2) with b2 after a1, then last. Of 15 pairs, a1-b1, a2-b1 and a2-b2 are free. */
CUDA_TEST(cuda_branches, the_graph_orders_what_the_events_order_and_no_more) {
    wrp_view a = INTS(0), b = INTS(0), c = INTS(0);
    begin();
    OK(add(a, 1));
    wrp_stream *side = fork_stream();
    launch_on(side, "add", 1, wrp_arg_array(b), wrp_arg_i32(10));
    OK(add(a, 2));
    order(stream, side);
    OK(add(c, 100));
    launch_on(side, "add_from", 1, wrp_arg_array(b), wrp_arg_array(a));
    join_stream(side);
    launch_on(stream, "add_from", 1, wrp_arg_array(c), wrp_arg_array(b));
    wrp_graph *graph = end();
    cr_assert_eq(count_ordered_pairs(graph, 6), 12);
    cr_assert_eq(count_ordered_pairs(saved_and_loaded(graph), 6), 12);
    OK(wrp_graph_launch(graph, NULL, &err));
    EXPECT_INTS(c, 113);
}

CUDA_TEST(cuda_branches, the_callers_own_work_follows_every_branch_that_is_open) {
    wrp_view x = INTS(0), y = INTS(0), z = INTS(0);
    begin();
    wrp_stream *side = fork_stream();
    launch_on(side, "add", 1, wrp_arg_array(x), wrp_arg_i32(5));
    CU(cuMemcpyDtoDAsync, address_of(y), address_of(x), 4, wrp_stream_native(side));
    launch_on(side, "add_from", 1, wrp_arg_array(z), wrp_arg_array(y));
    join_stream(side);
    OK(add(z, 1));
    OK(wrp_graph_launch(end(), NULL, &err));
    EXPECT_INTS(z, 6);
}

CUDA_TEST(cuda_branches, a_stream_whose_handle_the_caller_has_cannot_join) {
    wrp_stream *theirs = callers_stream();
    wrp_event *event;
    OK(wrp_event_create(device, &event, &err));
    begin();
    OK(wrp_event_record(stream, event, &err));
    REFUSED(wrp_event_wait(theirs, event, &err), WRP_UNSUPPORTED, "would miss the capture");
    wrp_capture_abort(stream);
    wrp_event_release(event);
}

CUDA_TEST(cuda_branches, events_order_eager_work_and_a_copy_reaches_the_host) {
    wrp_view x = INTS(1, 2, 3, 4);
    wrp_buffer *host;
    OK(wrp_alloc(stream, 8, WRP_ALLOC_HOST, &host, &err));
    OK(add(x, 10));
    wrp_stream *side = fork_stream();
    OK(wrp_copy(side, wrp_view_of(host, WRP_I32), wrp_view_slice(x, 0, 3, 2, -2), &err));
    join_stream(side);
    OK(wrp_stream_synchronize(stream, &err));
    cr_assert_eq(memcmp(wrp_buffer_pointer(host), (int32_t[]){14, 12}, 8), 0);
    wrp_buffer_release(host);
}

CUDA_TEST(cuda_branches, launches_in_flight_keep_the_named_value_that_they_were_given) {
    wrp_view x = INTS(0);
    begin();
    OK(LAUNCH(kernels(), "add", 1, wrp_arg_array(x), wrp_arg_named("amount", wrp_arg_i32(0))));
    wrp_graph *graph = end();
    for (int32_t amount = 1; amount <= 100; amount *= 10) {
        OK(wrp_graph_set(graph, "amount", &amount, sizeof amount, &err));
        OK(wrp_graph_launch(graph, NULL, &err));
    }
    EXPECT_INTS(x, 111);
    cr_assert_eq(wrp_graph_builds(graph), 1);
}

CUDA_TEST(cuda_branches, a_childs_binding_waits_for_its_parent_on_any_stream) {
    wrp_view x = INTS(0);
    begin();
    OK(add(x, 1));
    OK(wrp_capture_bind(stream, "x", x, &err));
    wrp_graph *child = end();
    begin();
    OK(wrp_graph_launch(child, NULL, &err));
    wrp_graph *parent = end();
    wrp_stream *side = fork_stream();
    OK(wrp_graph_launch(parent, side, &err));
    cr_assert_eq(get_int(child, "x"), 1);
    wrp_stream_release(side);
}

CUDA_TEST(cuda_branches, a_capture_sees_a_pointer_that_a_joining_stream_stored_before) {
    wrp_view target = INTS(5), table = wrp_view_retype(INTS(0, 0), WRP_U64, 1);
    OK(wrp_declare_layout(table, &(wrp_stored_member){0, WRP_STORED_POINTER}, 1, &err));
    wrp_stream *side = fork_stream();
    OK(wrp_fill(side, table, &(CUdeviceptr){address_of(target)}, 8, &err));
    begin();
    order(stream, side);
    OK(wrp_capture_bind(stream, "table", table, &err));
    cr_assert_eq(wrp_graph_region_count(end()), 2);
    wrp_stream_release(side);
}
