/* One native graph follows its bindings, with no new instantiation and no waiting. */
#include "conformance/unit/cuda_harness.h"

static uint64_t waits_so_far(void) {
    return MODEL_CONTROL(wrp_model_read_counters) ? MODEL_CONTROL(wrp_model_read_counters)().synchronizations : 0;
}

/* Each launch has a count of its own, so the total shows any that saw the other buffer, or saw its own too late. */
static void alternate_two_counters(wrp_graph *graph, wrp_stream *const *streams) {
    wrp_view counters[] = {INTS(0), INTS(0)};
    cr_assert(address_of(counters[0]) != address_of(counters[1]));
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(get_int(graph, "total"), 0);

    uint64_t waits_before = waits_so_far();
    for (int32_t i = 0; i < 6; i++) {
        OK(wrp_fill(streams[i % 2], counters[i % 2], &(int32_t){100 << i}, sizeof(int32_t), &err));
        OK(wrp_graph_rebind(graph, "counter", counters[i % 2], &err));
        OK(wrp_graph_launch(graph, streams[i % 2], &err));
    }
    cr_assert_eq(waits_so_far(), waits_before, "something waited between the launches");
    cr_assert_eq(get_int(graph, "total"), 5050 + 20100 + 80200 + 320400 + 1280800 + 5121600);
    EXPECT_INTS(counters[0], 0);
    EXPECT_INTS(counters[1], 0);
    cr_assert_eq(wrp_graph_builds(graph), 1);
}

CUDA_TEST(cuda_rebinding, a_live_loop_alternates_between_two_counters) {
    alternate_two_counters(capture_triangle_sum(INTS(0), INTS(0)), (wrp_stream *[]){stream, stream});
}

CUDA_TEST(cuda_rebinding, a_loaded_loop_alternates_between_two_counters) {
    wrp_graph *graph = saved_and_loaded(capture_triangle_sum(INTS(0), INTS(0)));
    cr_assert_eq(wrp_graph_builds(graph), 0);
    alternate_two_counters(graph, (wrp_stream *[]){stream, stream});
}

CUDA_TEST(cuda_rebinding, two_callers_alternate_on_streams_of_their_own) {
    alternate_two_counters(capture_triangle_sum(INTS(0), INTS(0)),
                           (wrp_stream *[]){callers_stream(), callers_stream()});
}

CUDA_TEST(cuda_rebinding, a_loaded_graph_is_rebound_before_it_is_built) {
    wrp_graph *graph = saved_and_loaded(capture_triangle_sum(INTS(9), INTS(0)));
    wrp_view total = INTS(1000);
    OK(wrp_graph_rebind(graph, "counter", INTS(4), &err));
    OK(wrp_graph_rebind(graph, "total", total, &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    EXPECT_INTS(total, 1010);
    cr_assert_eq(wrp_graph_builds(graph), 1);
}

/* Straight from the device, and after no work but its own. */
static void note_counter(void *user) {
    wrp_view *counter = user;
    int32_t value = -1;
    CUstream own;
    CU(cuStreamCreate, &own, CU_STREAM_NON_BLOCKING);
    CU(cuMemcpyDtoHAsync, &value, address_of(*counter), sizeof value, own);
    CU(cuStreamSynchronize, own);
    CU(cuStreamDestroy, own);
    cr_assert_eq(value, 0, "the memory was handed back while the counter was at %d", value);
    *counter = (wrp_view){0};
}

CUDA_TEST(cuda_rebinding, replaced_memory_is_handed_back_once_its_launch_has_finished) {
    wrp_graph *graph = capture_triangle_sum(INTS(0), INTS(0));
    wrp_view counter = INTS(3000), next = INTS(0);
    wrp_buffer *wrapped;
    OK(wrp_buffer_wrap(device, wrp_buffer_pointer(counter.buffer), 4, note_counter, &counter, &wrapped, &err));
    OK(wrp_graph_rebind(graph, "counter", wrp_view_of(wrapped, WRP_I32), &err));
    wrp_buffer_release(wrapped);
    OK(wrp_graph_launch(graph, callers_stream(), &err));
    cr_assert_not_null(counter.buffer);
    OK(wrp_graph_rebind(graph, "counter", next, &err));
    cr_assert_null(counter.buffer);
}

CUDA_TEST(cuda_rebinding, a_copy_that_comes_to_overlap_reads_its_source_first) {
    wrp_view dst = INTS(0, 0, 0, 0, 0), src = INTS(0, 0, 0, 0, 0), both = INTS(1, 2, 3, 4, 5, 6, 7);
    begin();
    OK(wrp_copy(stream, dst, src, &err));
    OK(wrp_capture_bind(stream, "dst", dst, &err));
    OK(wrp_capture_bind(stream, "src", src, &err));
    wrp_graph *graph = end();
    OK(wrp_graph_rebind(graph, "dst", wrp_view_slice(both, 0, 2, 5, 1), &err));
    OK(wrp_graph_rebind(graph, "src", wrp_view_slice(both, 0, 0, 5, 1), &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    EXPECT_INTS(both, 1, 2, 1, 2, 3, 4, 5);
    OK(wrp_graph_rebind(graph, "dst", wrp_view_slice(both, 0, 0, 5, 1), &err));
    OK(wrp_graph_rebind(graph, "src", wrp_view_slice(both, 0, 1, 5, 1), &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    EXPECT_INTS(both, 2, 1, 2, 3, 4, 4, 5);
}

CUDA_TEST(cuda_rebinding, a_sort_whose_arrays_come_to_overlap_fails_unwritten) {
    wrp_view both = INTS(2, 1, 9, 9, 8, 8), keys = wrp_view_slice(both, 0, 0, 4, 1), values = INTS(0, 0, 0, 0);
    begin();
    OK(wrp_radix_sort(stream, &WRP_SIZED(wrp_radix_sort_desc, .keys = keys, .values = values, .count = 2), &err));
    OK(wrp_capture_bind(stream, "values", values, &err));
    wrp_graph *graph = end();
    OK(wrp_graph_rebind(graph, "values", wrp_view_slice(both, 0, 2, 4, 1), &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    REFUSED(wrp_stream_synchronize(stream, &err), WRP_RUN_FAILED, "op 0 (radix_sort): keys and values overlap");
    EXPECT_INTS(both, 2, 1, 9, 9, 8, 8);
}

/* The binding is of bytes, so only the backend knows that these are doubles. */
CUDA_TEST(cuda_rebinding, memory_that_a_gpu_could_not_load_from_is_refused) {
    wrp_view x = wrp_view_retype(INTS(0, 0, 0, 0), WRP_F64, 1);
    begin();
    OK(wrp_scan(stream, &WRP_SIZED(wrp_scan_desc, .dst = x, .src = x), &err));
    OK(wrp_capture_bind(stream, "x", wrp_view_bytes(x.buffer, 0, 16), &err));
    wrp_graph *graph = saved_and_loaded(end());
    REFUSED(wrp_graph_rebind(graph, "x", wrp_view_slice(INTS(0, 0, 0, 0, 0), 0, 1, 4, 1), &err), WRP_INVALID_ARGUMENT,
            "not aligned to 8");
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_stream_synchronize(stream, &err));
}
