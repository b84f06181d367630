/* A graph's kernels one by one, outside its native graph. */
#include "conformance/unit/cuda_harness.h"
#include "conformance/unit/trace_checks.h"

CUDA_TEST(cuda_trace, its_steps_follow_the_conditions) {
    check_steps_follow_conditions();
}

CUDA_TEST(cuda_trace, loops_keep_the_rules_of_a_launch) {
    check_loop_rules(cuda_options());
}

CUDA_TEST(cuda_trace, a_failure_names_its_operation) {
    check_failures_name_their_operation();
}

CUDA_TEST(cuda_trace, a_visit_may_read_write_and_stop) {
    check_visits();
}

CUDA_TEST(cuda_trace, it_follows_rebinding) {
    check_rebinding_is_followed();
}

CUDA_TEST(cuda_trace, it_fails_a_capture_that_is_not_paused) {
    check_a_trace_is_not_recorded();
}

CUDA_TEST(cuda_trace, every_failed_allocation_is_reported) {
    check_failed_allocations();
}

CUDA_TEST(cuda_trace, it_comes_after_a_launch_on_another_stream) {
    wrp_graph *graph = capture_countdown();
    set_int(graph, "left", 100);
    OK(wrp_graph_launch(graph, callers_stream(), &err));
    expect_steps(graph, "0/0 while; 0/5 launch add_from 2; ");
    cr_assert_eq(get_int(graph, "total"), 4 * 5050);
}

CUDA_TEST(cuda_trace, a_graph_with_work_that_was_not_recorded_is_refused) {
    wrp_view x = INTS(5), y = INTS(0);
    begin();
    CU(cuMemcpyDtoDAsync, address_of(y), address_of(x), sizeof(int32_t), wrp_stream_native(stream));
    REFUSED(trace_silently(end()), WRP_UNSUPPORTED, "cannot be traced");
}
