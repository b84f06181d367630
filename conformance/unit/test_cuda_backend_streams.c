/* The caller's streams and graphs, and how a failure on the device comes back. */
#include "conformance/unit/cuda_harness.h"

static void limit_loops_to(uint64_t turns) {
    wrp_device_options options = cuda_options();
    options.limits = &WRP_SIZED(wrp_limits, .loop_turns = turns);
    reopen_device(options);
}

static void launch_between_the_callers_copies(wrp_stream *on) {
    wrp_view counter = INTS(0), total = INTS(0), seed = INTS(40), seen = INTS(0);
    wrp_graph *graph = capture_triangle_sum(counter, total);
    CUstream native = wrp_stream_native(on);
    CU(cuMemcpyDtoDAsync, address_of(counter), address_of(seed), sizeof(int32_t), native);
    OK(wrp_graph_launch(graph, on, &err));
    CU(cuMemcpyDtoDAsync, address_of(seen), address_of(total), sizeof(int32_t), native);
    OK(wrp_stream_synchronize(on, &err));
    EXPECT_INTS(seen, 820);
}

CUDA_TEST(cuda_streams, a_launch_takes_its_place_on_the_callers_stream) {
    wrp_stream *legacy;
    launch_between_the_callers_copies(callers_stream());
    OK(wrp_stream_wrap(device, NULL, &legacy, &err));
    launch_between_the_callers_copies(legacy);
    wrp_stream_release(legacy);
}

CUDA_TEST(cuda_streams, the_caller_may_destroy_a_stream_that_a_graph_was_launched_on) {
    wrp_graph *graph = capture_triangle_sum(INTS(500), INTS(0));
    CUstream native;
    wrp_stream *wrapper;
    CU(cuStreamCreate, &native, CU_STREAM_NON_BLOCKING);
    OK(wrp_stream_wrap(device, native, &wrapper, &err));
    OK(wrp_graph_launch(graph, wrapper, &err));
    wrp_stream_release(wrapper);
    CU(cuStreamDestroy, native);
    cr_assert_eq(get_int(graph, "total"), 125250);
}

static void launch_and_wait(CUgraphExec executable) {
    CUstream own = wrp_stream_native(callers_stream());
    CU(cuGraphLaunch, executable, own);
    CU(cuStreamSynchronize, own);
}

CUDA_TEST(cuda_streams, the_caller_launches_the_native_graph) {
    limit_loops_to(10);
    wrp_graph *graph = saved_and_loaded(capture_triangle_sum(INTS(4), INTS(0)));
    void *native, *executable;
    CUgraphNode nodes[9];
    size_t count = COUNT_OF(nodes), conditionals = 0;
    OK(wrp_graph_native(graph, &native, &executable, &err));
    CU(cuGraphGetNodes, native, nodes, &count);
    for (CUgraphNodeType type; count--; conditionals += type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        CU(cuGraphNodeGetType, nodes[count], &type);
    cr_assert_eq(conditionals, 1);
    launch_and_wait(executable);
    cr_assert_eq(get_int(graph, "total"), 10);

    OK(wrp_graph_rebind(graph, "counter", INTS(11), &err));
    OK(wrp_graph_native(graph, NULL, &executable, &err));
    launch_and_wait(executable);
    OK(wrp_stream_synchronize(stream, &err));
    REFUSED(wrp_graph_save(graph, in_scratch("again"), NULL, &err), WRP_RUNAWAY_LOOP, "after 10 turns");
    cr_assert_eq(get_int(graph, "total"), 10 + 65);
    cr_assert_eq(wrp_graph_builds(graph), 1);
}

CUDA_TEST(cuda_streams, a_loaded_graph_is_issued_twice_into_the_callers_capture) {
    limit_loops_to(10);
    wrp_graph *graph = saved_and_loaded(capture_triangle_sum(INTS(0), INTS(0)));
    wrp_view seed = INTS(3), seen = INTS(0);
    wrp_stream *theirs = callers_stream();
    CUstream native = wrp_stream_native(theirs);
    wrp_buffer *counter;
    void *total;
    CUgraph outer;
    CUgraphExec executable;
    OK(wrp_alloc(stream, sizeof(int32_t), 0, &counter, &err));
    CUdeviceptr counter_at = (uintptr_t)wrp_buffer_pointer(counter);
    OK(wrp_graph_rebind(graph, "counter", wrp_view_of(counter, WRP_I32), &err));
    wrp_buffer_release(counter);
    OK(wrp_graph_pointer(graph, "total", &total, NULL, &err));
    REFUSED(wrp_graph_issue(graph, theirs, &err), WRP_BAD_STATE, "not in a CUDA capture");

    CU(cuStreamBeginCapture, native, CU_STREAM_CAPTURE_MODE_GLOBAL);
    for (int i = 0; i < 2; i++) {
        CU(cuMemcpyDtoDAsync, counter_at, address_of(seed), sizeof(int32_t), native);
        OK(wrp_graph_issue(graph, theirs, &err));
    }
    CU(cuMemcpyDtoDAsync, address_of(seen), (uintptr_t)total, sizeof(int32_t), native);
    CU(cuStreamEndCapture, native, &outer);
    CU(cuGraphInstantiateWithFlags, &executable, outer, 0);

    /* What was issued keeps the memory that it was issued with. */
    OK(wrp_graph_rebind(graph, "counter", INTS(9), &err));
    for (int i = 0; i < 2; i++) launch_and_wait(executable);
    EXPECT_INTS(seen, 4 * 6);
    OK(wrp_write(stream, seed, &(int32_t){11}, sizeof(int32_t), &err));
    launch_and_wait(executable);
    for (int i = 0; i < 2; i++) REFUSED(wrp_stream_synchronize(theirs, &err), WRP_RUNAWAY_LOOP, "op 0 (while)");
    OK(wrp_stream_synchronize(theirs, &err));
    CU(cuGraphExecDestroy, executable);
    CU(cuGraphDestroy, outer);
}

/* Their nodes would outlive their memory. */
CUDA_TEST(cuda_streams, nothing_else_enters_or_disturbs_the_callers_capture) {
    wrp_view x = INTS(2), total = INTS(0);
    wrp_graph *graph = capture_triangle_sum(x, total);
    CUstream native = wrp_stream_native(stream);
    CUgraph captured;
    size_t count;
    CU(cuStreamBeginCapture, native, CU_STREAM_CAPTURE_MODE_GLOBAL);
    REFUSED(add(x, 1), WRP_BAD_STATE, "wrp_graph_issue");
    REFUSED(wrp_graph_launch(graph, NULL, &err), WRP_BAD_STATE, "wrp_graph_issue");
    REFUSED(wrp_stream_synchronize(stream, &err), WRP_BAD_STATE, "wrp did not begin");
    REFUSED(wrp_capture_begin(stream, NULL, &err), WRP_BAD_STATE, "wrp did not begin");
    cr_assert_eq(get_int(saved_and_loaded(graph), "counter"), 2);
    CU(cuStreamEndCapture, native, &captured);
    CU(cuGraphGetNodes, captured, NULL, &count);
    CU(cuGraphDestroy, captured);
    cr_assert_eq(count, 0);
}

static void launch_with(wrp_graph *graph, wrp_view counter, int32_t turns, wrp_stream *on) {
    OK(wrp_fill(on, counter, &turns, sizeof turns, &err));
    OK(wrp_graph_launch(graph, on, &err));
}

CUDA_TEST(cuda_streams, a_failed_launch_is_reported_once_by_whatever_waits_for_it) {
    limit_loops_to(3);
    wrp_view counter = INTS(0), total = INTS(0);
    wrp_graph *graph = capture_triangle_sum(counter, total);
    int32_t value = 0;
    for (int by = 0; by < 5; by++) {
        launch_with(graph, counter, 4, stream);
        launch_with(graph, counter, 1, stream);
        REFUSED(by == 0   ? wrp_stream_synchronize(stream, &err)
                : by == 1 ? wrp_read(stream, total, &value, sizeof value, &err)
                : by == 2 ? wrp_graph_get(graph, "total", &value, sizeof value, &err)
                : by == 3 ? wrp_graph_set(graph, "total", &value, sizeof value, &err)
                          : wrp_graph_save(graph, in_scratch("graph"), NULL, &err),
                WRP_RUNAWAY_LOOP, "op 0 (while): runaway loop: its condition is still true after 3 turns");
        OK(wrp_stream_synchronize(stream, &err));
        cr_assert_eq(get_int(graph, "total"), (by + 1) * (4 + 3 + 2 + 1));
    }
}

CUDA_TEST(cuda_streams, a_failure_goes_to_the_streams_that_launched_and_to_no_other) {
    limit_loops_to(3);
    wrp_view counter = INTS(0), fresh = INTS(1);
    wrp_graph *graph = capture_triangle_sum(counter, INTS(0));
    wrp_stream *first = callers_stream(), *second = callers_stream();
    OK(wrp_graph_native(graph, NULL, NULL, &err));
    launch_with(graph, counter, 4, first);
    OK(wrp_stream_synchronize(second, &err));
    OK(wrp_graph_rebind(graph, "counter", fresh, &err));
    OK(wrp_graph_launch(graph, second, &err));
    OK(wrp_stream_synchronize(stream, &err));
    REFUSED(wrp_stream_synchronize(second, &err), WRP_RUNAWAY_LOOP, "on one of 2 streams");
    REFUSED(wrp_stream_synchronize(first, &err), WRP_RUNAWAY_LOOP, "on one of 2 streams");
    OK(wrp_stream_synchronize(first, &err));
    OK(wrp_stream_synchronize(second, &err));
}

CUDA_TEST(cuda_streams, a_failure_outlives_its_stream) {
    limit_loops_to(3);
    wrp_view counter = INTS(0);
    wrp_graph *graph = capture_triangle_sum(counter, INTS(0));
    wrp_stream *wrapper, *other = callers_stream();
    OK(wrp_stream_wrap(device, wrp_stream_native(other), &wrapper, &err));
    launch_with(graph, counter, 4, wrapper);
    wrp_stream_release(wrapper);
    launch_with(graph, counter, 0, other);
    REFUSED(wrp_stream_synchronize(stream, &err), WRP_RUNAWAY_LOOP, "on a stream that has since been released");
}

CUDA_TEST(cuda_streams, of_two_failures_the_first_is_reported) {
    wrp_view keys = INTS(0, 0), starts = INTS(0), ends = INTS(0);
    begin();
    OK(wrp_segmented_sort(
        stream,
        &WRP_SIZED(wrp_segmented_sort_desc, .keys = keys, .values = keys, .count = 1, .starts = starts, .ends = ends),
        &err));
    wrp_graph *graph = end();
    launch_with(graph, ends, 7, stream);
    launch_with(graph, ends, 8, stream);
    REFUSED(wrp_stream_synchronize(stream, &err), WRP_RUN_FAILED, "runs from 0 to 7");
}

CUDA_TEST(cuda_streams, a_graph_waits_for_earlier_work_on_the_stream_that_captured_it) {
    wrp_stream *theirs = callers_stream();
    wrp_view x = INTS(0), slot = wrp_view_retype(INTS(0, 0), WRP_U64, 1), zeros = INTS(0, 0, 0);
    wrp_object *mesh;
    OK(wrp_mesh_create(
        stream, &WRP_SIZED(wrp_mesh_desc, .positions = wrp_view_retype(INTS(0, 0, 0), WRP_F32, 1), .indices = zeros),
        &mesh, &err));
    OK(wrp_declare_handles(slot, &err));
    OK(wrp_fill(theirs, slot, &(uint64_t){wrp_object_handle(keep_object(mesh))}, sizeof(uint64_t), &err));
    OK(wrp_capture_begin(theirs, NULL, &err));
    OK(wrp_capture_bind(theirs, "x", x, &err));
    OK(wrp_capture_bind(theirs, "slot", slot, &err));
    wrp_graph *graph = end();
    cr_assert_eq(wrp_graph_object_count(graph), 1);
    OK(wrp_fill(theirs, x, &(int32_t){7}, sizeof(int32_t), &err));
    cr_assert_eq(get_int(saved_and_loaded(graph), "x"), 7);
}

/* The first three entries move down by one. */
static wrp_status shift_outside_wrp(wrp_stream *on, void *view, wrp_error *error) {
    (void)error;
    for (CUdeviceptr first = address_of(*(wrp_view *)view), at = first; at < first + 12; at += 4)
        CU(cuMemcpyDtoDAsync, at, at + 4, 4, wrp_stream_native(on));
    return WRP_OK;
}

CUDA_TEST(cuda_streams, an_eager_loop_goes_on_when_its_body_is_the_callers_own_work) {
    wrp_view queue = INTS(3, 2, 1, 0);
    OK(wrp_while(stream, wrp_view_slice(queue, 0, 0, 1, 1), shift_outside_wrp, &queue, &err));
    EXPECT_INTS(queue, 0, 0, 0, 0);
    OK(wrp_while(stream, INTS(1), NULL, NULL, &err));
}

CUDA_TEST(cuda_streams, a_release_waits_for_the_callers_work_on_the_default_stream) {
    wrp_view seen = INTS(1);
    wrp_buffer *source;
    OK(wrp_alloc(stream, sizeof(int32_t), 0, &source, &err));
    CU(cuMemcpyDtoDAsync, address_of(seen), (uintptr_t)wrp_buffer_pointer(source), 4, wrp_stream_native(stream));
    wrp_buffer_release(source);
    EXPECT_INTS(seen, 0);
}

CUDA_TEST(cuda_streams, a_failure_outlives_its_graph) {
    limit_loops_to(3);
    wrp_graph *graph;
    OK(wrp_graph_save(capture_triangle_sum(INTS(4), INTS(0)), in_scratch("graph"), NULL, &err));
    OK(wrp_graph_load(device, in_scratch("graph"), &graph, &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    wrp_graph_release(graph);
    REFUSED(wrp_stream_synchronize(stream, &err), WRP_RUNAWAY_LOOP, "a graph that has since been released: op 0");
    OK(wrp_stream_synchronize(stream, &err));
}

CUDA_TEST(cuda_streams, an_eager_check_fails_its_own_call_in_the_words_of_the_cpu) {
    wrp_view keys = INTS(3, 2, 1, 0, 0, 0), starts = INTS(0), ends = INTS(4);
    wrp_segmented_sort_desc sort =
        WRP_SIZED(wrp_segmented_sort_desc, .keys = keys, .values = keys, .count = 3, .starts = starts, .ends = ends);
    REFUSED(wrp_segmented_sort(stream, &sort, &err), WRP_RUN_FAILED, "segment 0 runs from 0 to 4, outside 0 to 3");
    EXPECT_INTS(keys, 3, 2, 1, 0, 0, 0);
    OK(add(ends, -1));
    OK(wrp_segmented_sort(stream, &sort, &err));
    EXPECT_INTS(keys, 1, 2, 3);
}

CUDA_TEST(cuda_streams, what_eager_work_uses_may_be_released_at_once) {
    wrp_view total = INTS(0);
    wrp_buffer *source;
    wrp_module *module;
    for (int module_first = 0; module_first < 2; module_first++) {
        OK(wrp_module_load(device, &WRP_SIZED(wrp_module_desc, .path = cuda_module("basic.ptx")), &module, &err));
        OK(wrp_alloc(stream, sizeof(int32_t), 0, &source, &err));
        OK(wrp_fill_byte(stream, wrp_view_of(source, WRP_I32), 1, &err));
        OK(LAUNCH(module, "add_from", 1, wrp_arg_array(total), wrp_arg_array(wrp_view_of(source, WRP_I32))));
        if (module_first) wrp_module_release(module);
        wrp_buffer_release(source);
        if (!module_first) wrp_module_release(module);
    }
    EXPECT_INTS(total, 0x02020202);
}

CUDA_TEST(cuda_streams, memory_of_the_host_cannot_be_wrapped) {
    int32_t on_the_host[4];
    wrp_buffer *buffer;
    int reaches_it;
    CU(cuDeviceGetAttribute, &reaches_it, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0);
    if (reaches_it) cr_skip_test("this GPU can use the host's memory");
    REFUSED(wrp_buffer_wrap(device, on_the_host, sizeof on_the_host, NULL, NULL, &buffer, &err), WRP_INVALID_ARGUMENT,
            "not all memory of this GPU");
}
