/* A live capture, beside the caller's own CUDA calls. */
#include "conformance/unit/cuda_harness.h"

#include <pthread.h>

static void copy_outside_wrp(wrp_view dst, wrp_view src, CUstream on) {
    CU(cuMemcpyDtoDAsync, address_of(dst), address_of(src), sizeof(int32_t), on);
}

static void expect_unsaveable(wrp_graph *graph, const char *words) {
    REFUSED(wrp_graph_save(graph, in_scratch("graph"), NULL, &err), WRP_UNSUPPORTED, words);
    cr_assert(!file_exists(in_scratch("graph.wrp")));
}

static void expect_failed_end(wrp_status status, const char *words) {
    wrp_graph *graph;
    REFUSED(wrp_capture_end(stream, &graph, &err), status, words);
    cr_assert_null(graph);
}

/* Eager work and a new capture must both be sound, on the very same native stream. */
static void expect_recovery(CUstream native) {
    CUstreamCaptureStatus state;
    CU(cuStreamIsCapturing, native, &state);
    cr_assert_eq(state, CU_STREAM_CAPTURE_STATUS_NONE);
    cr_assert_eq(wrp_stream_native(stream), native);
    wrp_view counter = INTS(2), total = INTS(0);
    OK(add(counter, 1));
    OK(wrp_graph_launch(capture_triangle_sum(counter, total), NULL, &err));
    EXPECT_INTS(total, 6);
}

CUDA_TEST(cuda_capture, the_callers_work_replays_in_its_place_and_cannot_be_saved) {
    wrp_view x = INTS(0), first = INTS(-1), middle = INTS(-1), last = INTS(-1), moving = INTS(0), moved = INTS(50);
    CUstream native = wrp_stream_native(stream);
    begin();
    copy_outside_wrp(first, x, native);
    OK(add(x, 1));
    copy_outside_wrp(middle, x, native);
    OK(add(x, 10));
    OK(add(moving, 1));
    copy_outside_wrp(last, x, native);
    OK(wrp_capture_bind(stream, "moving", moving, &err));
    wrp_graph *graph = end();
    EXPECT_INTS(last, -1);
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_graph_rebind(graph, "moving", moved, &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    EXPECT_INTS(first, 11);
    EXPECT_INTS(middle, 12);
    EXPECT_INTS(last, 22);
    EXPECT_INTS(moved, 51);
    expect_unsaveable(graph, "CUDA calls made outside wrp added 3 of its nodes");
    REFUSED(wrp_graph_issue(graph, stream, &err), WRP_UNSUPPORTED, "outside wrp");
}

CUDA_TEST(cuda_capture, the_callers_work_is_seen_in_a_capture_with_no_other) {
    wrp_view x = INTS(5), y = INTS(0);
    begin();
    copy_outside_wrp(y, x, wrp_stream_native(stream));
    OK(wrp_capture_pause(stream, &err));
    wrp_graph *graph = end();
    expect_unsaveable(graph, "added 1 of its nodes");
    OK(wrp_graph_launch(graph, NULL, &err));
    EXPECT_INTS(y, 5);
}

CUDA_TEST(cuda_capture, a_mesh_is_checked_again_after_the_callers_work) {
    wrp_view indices = INTS(0, 0, 0), bad = INTS(9);
    wrp_object *mesh;
    OK(wrp_mesh_create(
        stream, &WRP_SIZED(wrp_mesh_desc, .positions = wrp_view_retype(INTS(0, 0, 0), WRP_F32, 1), .indices = indices),
        &mesh, &err));
    begin();
    OK(LAUNCH(kernels(), "take_handle", 1, wrp_arg_handle(keep_object(mesh))));
    copy_outside_wrp(indices, bad, wrp_stream_native(stream));
    OK(LAUNCH(kernels(), "take_handle", 1, wrp_arg_handle(mesh)));
    OK(wrp_graph_launch(end(), NULL, &err));
    REFUSED(wrp_stream_synchronize(stream, &err), WRP_RUN_FAILED,
            "op 1 (launch of 'take_handle'): mesh indices[0] is 9");
}

static void order(CUstream first, CUstream then) {
    CUevent event;
    CU(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    CU(cuEventRecord, event, first);
    CU(cuStreamWaitEvent, then, event, 0);
    CU(cuEventDestroy, event);
}

CUDA_TEST(cuda_capture, the_caller_forks_and_joins_around_operations) {
    wrp_view x = INTS(0), beside = INTS(0), copied = INTS(0);
    CUstream native = wrp_stream_native(stream), fork = wrp_stream_native(callers_stream());
    begin();
    OK(add(x, 3));
    order(native, fork);
    copy_outside_wrp(copied, x, fork);
    OK(add(beside, 1));
    order(fork, native);
    OK(wrp_capture_pause(stream, &err));
    OK(wrp_capture_resume(stream, &err));
    OK(LAUNCH(kernels(), "add_from", 1, wrp_arg_array(beside), wrp_arg_array(copied)));
    wrp_graph *graph = end();
    for (int i = 0; i < 2; i++) OK(wrp_graph_launch(graph, NULL, &err));
    EXPECT_INTS(beside, 1 + 3 + 1 + 6);
    expect_unsaveable(graph, "added 1 of its nodes");
}

CUDA_TEST(cuda_capture, a_fork_that_is_not_joined_fails_it) {
    wrp_view x = INTS(0), y = INTS(0);
    CUstream native = wrp_stream_native(stream), fork = wrp_stream_native(callers_stream());
    begin();
    OK(add(x, 3));
    order(native, fork);
    copy_outside_wrp(y, x, fork);
    expect_failed_end(WRP_BAD_STATE, "UNJOINED");
    expect_recovery(native);
}

static wrp_status body_with_a_foreign_copy(wrp_stream *on, void *user, wrp_error *error) {
    wrp_view *views = user;
    wrp_status status = count_down(on, &views[0], error);
    copy_outside_wrp(views[1], views[0], wrp_stream_native(on));
    return status;
}

CUDA_TEST(cuda_capture, the_callers_work_in_a_body_fails_it) {
    wrp_view views[] = {INTS(1), INTS(0)};
    CUstream native = wrp_stream_native(stream);
    begin();
    REFUSED(wrp_while(stream, views[0], body_with_a_foreign_copy, views, &err), WRP_UNSUPPORTED,
            "outside wrp in a body");
    expect_failed_end(WRP_UNSUPPORTED, "outside wrp in a body");
    expect_recovery(native);
}

CUDA_TEST(cuda_capture, it_recovers_from_invalidation_wherever_that_is_noticed) {
    wrp_view x = INTS(0);
    CUstream native = wrp_stream_native(stream);
    for (int noticed_by = 0; noticed_by < 4; noticed_by++) {
        begin();
        OK(add(x, 1));
        OK(wrp_capture_pause(stream, &err));
        OK(wrp_capture_resume(stream, &err));
        cr_assert(driver.cuStreamSynchronize(native) != CUDA_SUCCESS);
        if (noticed_by == 0) REFUSED(add(x, 1), WRP_BAD_STATE, "invalidated");
        if (noticed_by == 1) REFUSED(wrp_capture_pause(stream, &err), WRP_BAD_STATE, "invalidated");
        if (noticed_by == 2)
            wrp_capture_abort(stream);
        else
            expect_failed_end(WRP_BAD_STATE, "invalidated");
        expect_recovery(native);
    }
    EXPECT_INTS(x, 0);
}

CUDA_TEST(cuda_capture, the_callers_work_while_paused_runs_at_once_and_in_order) {
    wrp_view x = INTS(0), y = INTS(0);
    CUstream native = wrp_stream_native(stream);
    OK(add(x, 7));
    begin();
    OK(add(y, 100));
    OK(wrp_capture_pause(stream, &err));
    copy_outside_wrp(y, x, native);
    OK(add(y, 1));
    OK(wrp_capture_resume(stream, &err));
    OK(wrp_capture_bind(stream, "y", y, &err));
    wrp_graph *graph = saved_and_loaded(end());
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(get_int(graph, "y"), 108);
}

static void *add_ten(void *view) {
    wrp_error error;
    wrp_arg args[] = {wrp_arg_array(*(wrp_view *)view), wrp_arg_i32(10)};
    cr_assert_eq(launch_1d(kernels(), "add", 1, args, 2, &error), WRP_OK, "%s", error.message);
    return NULL;
}

static void in_another_thread(void *(*work)(void *), void *input) {
    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, work, input) == 0 && pthread_join(thread, NULL) == 0);
}

CUDA_TEST(cuda_capture, another_threads_work_keeps_its_order_on_the_captured_stream) {
    wrp_view x = INTS(0), seed = INTS(5), seen = INTS(0);
    CUstream native = wrp_stream_native(stream);
    kernels();
    copy_outside_wrp(x, seed, native);
    begin();
    in_another_thread(add_ten, &x);
    wrp_capture_abort(stream);
    copy_outside_wrp(seen, x, native);
    EXPECT_INTS(seen, 15);
}

static void *begin_and_exit(void *unused) {
    cr_assert_eq(wrp_capture_begin(stream, NULL, NULL), WRP_OK);
    return unused;
}

CUDA_TEST(cuda_capture, a_thread_that_exits_leaves_the_stream_usable) {
    wrp_view counter = INTS(3), total = INTS(0);
    in_another_thread(begin_and_exit, NULL);
    OK(wrp_graph_launch(capture_triangle_sum(counter, total), NULL, &err));
    EXPECT_INTS(total, 6);
}

CUDA_TEST(cuda_capture, a_native_only_graph_launches_and_rebinds_but_is_not_saved) {
    wrp_device_options options = cuda_options();
    options.limits = &WRP_SIZED(wrp_limits, .loop_turns = 5);
    reopen_device(options);
    wrp_view counter = INTS(3), other = INTS(6);
    OK(wrp_capture_begin(stream, &WRP_SIZED(wrp_capture_options, .flags = WRP_CAPTURE_NATIVE_ONLY), &err));
    OK(wrp_while(stream, counter, count_down, &counter, &err));
    OK(wrp_capture_bind(stream, "counter", counter, &err));
    wrp_graph *graph = end();
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_graph_rebind(graph, "counter", other, &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    REFUSED(wrp_stream_synchronize(stream, &err), WRP_RUNAWAY_LOOP, "op 0: runaway loop");
    EXPECT_INTS(counter, 0);
    EXPECT_INTS(other, 1);
    expect_unsaveable(graph, "WRP_CAPTURE_NATIVE_ONLY");
}

CUDA_TEST(cuda_capture, it_records_only_the_streams_that_joined) {
    wrp_view x = INTS(0);
    wrp_stream *other = callers_stream();
    OK(wrp_capture_begin(other, NULL, &err));
    OK(wrp_fill_byte(other, x, 1, &err));
    OK(wrp_graph_launch(end(), NULL, &err));
    EXPECT_INTS(x, 0x01010101);
    begin();
    REFUSED(wrp_fill_byte(other, x, 1, &err), WRP_UNSUPPORTED, "has not joined the capture");
    expect_failed_end(WRP_UNSUPPORTED, "has not joined the capture");
}

typedef struct nest {
    wrp_view counter;
    int levels;
} nest;

static wrp_status nest_loops(wrp_stream *on, void *user, wrp_error *error) {
    nest inner = *(nest *)user;
    return inner.levels-- ? wrp_while(on, inner.counter, nest_loops, &inner, error)
                          : count_down(on, &inner.counter, error);
}

CUDA_TEST(cuda_capture, loops_nest_up_to_their_limit) {
    nest deepest = {INTS(3), 32};
    begin();
    OK(nest_loops(stream, &deepest, &err));
    OK(wrp_graph_launch(end(), NULL, &err));
    EXPECT_INTS(deepest.counter, 0);
    deepest.levels++;
    begin();
    OK(nest_loops(stream, &deepest, &err));
    expect_failed_end(WRP_OVER_LIMIT, "op 32 (while): on CUDA, loops nest at most 32 deep");
}
