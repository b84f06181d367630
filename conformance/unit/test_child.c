/* What a parent takes from a child, and which children it refuses. Their results are the workloads'. */
#include "conformance/unit/harness.h"

static wrp_graph *adder(wrp_view x) {
    begin();
    OK(LAUNCH(kernels(), "add", 1, wrp_arg_array(x), wrp_arg_named("amount", wrp_arg_i32(1))));
    OK(wrp_capture_bind(stream, "x", x, &err));
    return end();
}

static wrp_graph *parent_of(wrp_graph *child) {
    begin();
    OK(wrp_graph_launch(child, NULL, &err));
    return end();
}

TEST(child, the_parent_keeps_it_as_it_was) {
    wrp_view first = INTS(0), second = INTS(9, 100);
    wrp_graph *child = adder(first), *before = parent_of(child);
    OK(wrp_graph_set(child, "amount", &(int32_t){20}, 4, &err));
    OK(wrp_graph_rebind(child, "x", wrp_view_slice(second, 0, 1, 1, 1), &err));
    wrp_graph *after = parent_of(child);
    cr_assert_eq(peek(first, 0), 0);
    OK(wrp_graph_launch(before, NULL, &err));
    OK(wrp_graph_launch(after, NULL, &err));
    cr_assert_eq(peek(first, 0), 1);
    cr_assert_eq(peek(second, 0), 9);
    cr_assert_eq(peek(second, 1), 120);
    cr_assert_eq(wrp_graph_binding_count(after), 0);
}

TEST(child, a_loaded_one_may_be_released_before_its_parent_runs) {
    wrp_graph *child;
    wrp_view x;
    OK(wrp_graph_save(adder(INTS(40)), in_scratch("child"), NULL, &err));
    OK(wrp_graph_load(device, in_scratch("child"), &child, &err));
    OK(wrp_graph_view(child, "x", &x, &err));
    begin();
    OK(wrp_graph_launch(child, stream, &err));
    OK(wrp_graph_launch(child, stream, &err));
    OK(wrp_capture_bind(stream, "total", x, &err));
    wrp_buffer_release(x.buffer);
    wrp_graph_release(child);
    wrp_graph *parent = end();
    OK(wrp_graph_launch(parent, NULL, &err));
    OK(wrp_graph_save(parent, in_scratch("parent"), NULL, &err));
    wrp_graph *loaded = load(in_scratch("parent"));
    OK(wrp_graph_launch(loaded, NULL, &err));
    cr_assert_eq(get_int(loaded, "total"), 44);
}

/* Its handles and its old bounds must survive being saved inside another graph. */
TEST(child, every_kind_of_capture_of_warps_does_the_same_as_a_child) {
    static const char *const cases[] = {CORPUS "mesh_handles", CORPUS "conjugate_gradient",
                                        "corpus/warp-1.13.0/format-3/mesh_queries",
                                        "corpus/warp-1.18.0/format-16/blocks_backward"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        wrp_graph *child = load(pool_format(&memory, "%s/graph", cases[i]));
        begin();
        OK(wrp_graph_launch(child, stream, &err));
        for (size_t k = 0; k < wrp_graph_binding_count(child); k++) {
            wrp_view view;
            OK(wrp_graph_view(child, wrp_graph_binding_name(child, k), &view, &err));
            OK(wrp_capture_bind(stream, wrp_graph_binding_name(child, k), view, &err));
            wrp_buffer_release(view.buffer);
        }
        EXITS(0, "", "rm -rf $T/case && cp -r %s $T/case && rm -r $T/case/graph*", cases[i]);
        OK(wrp_graph_save(end(), in_scratch("case/graph"), NULL, &err));
        EXITS(0, "1 passed, 0 failed, 0 skipped", "$WRP verify $T/case");
    }
}

TEST(child, what_it_allocated_and_has_filled_is_in_the_parents_file) {
    wrp_buffer *temporary;
    wrp_view earlier = INTS(0);
    begin();
    OK(wrp_alloc(stream, 4, 0, &temporary, &err));
    OK(add(wrp_view_of(temporary, WRP_I32), 7));
    wrp_graph *child = end();
    OK(wrp_graph_launch(child, NULL, &err));
    begin();
    OK(wrp_copy(stream, earlier, wrp_view_of(temporary, WRP_I32), &err));
    OK(wrp_graph_launch(child, NULL, &err));
    OK(wrp_capture_bind(stream, "earlier", earlier, &err));
    wrp_buffer_release(temporary);
    OK(wrp_graph_save(end(), in_scratch("parent"), NULL, &err));
    wrp_graph *loaded = load(in_scratch("parent"));
    OK(wrp_graph_launch(loaded, NULL, &err));
    cr_assert_eq(get_int(loaded, "earlier"), 7);
}

static wrp_status launch_child(wrp_stream *on, void *child, wrp_error *error) {
    return wrp_graph_launch(child, on, error);
}

TEST(child, a_loop_of_one_with_no_work_ends_at_once_outside_a_capture_too) {
    reopen_with_limits(WRP_SIZED(wrp_limits, .loop_turns = 3));
    wrp_view always = INTS(1);
    begin();
    OK(wrp_while(stream, always, launch_child, parent_of(end()), &err));
    REFUSED(wrp_while(stream, always, launch_child, adder(INTS(0)), &err), WRP_RUNAWAY_LOOP, "after 3 turns");
}

static void expect_refused(wrp_graph *child, wrp_status status, const char *words) {
    wrp_graph *graph;
    begin();
    REFUSED(wrp_graph_launch(child, stream, &err), status, words);
    REFUSED(wrp_capture_end(stream, &graph, &err), status, words);
}

TEST(child, one_that_cannot_be_taken_in_fails_the_capture) {
    reopen_with_limits(WRP_SIZED(wrp_limits, .nesting = 2));
    expect_refused(parent_of(parent_of(adder(INTS(0)))), WRP_OVER_LIMIT, "the limit nesting is 2");
    expect_refused(NULL, WRP_INVALID_ARGUMENT, "child graph: it is NULL");
    OK(wrp_capture_begin(stream, &WRP_SIZED(wrp_capture_options, .flags = WRP_CAPTURE_NATIVE_ONLY), &err));
    expect_refused(end(), WRP_UNSUPPORTED, "WRP_CAPTURE_NATIVE_ONLY cannot be launched in a capture");

    wrp_device *other;
    wrp_graph *foreign;
    OK(wrp_device_open(NULL, &other, &err));
    OK(wrp_capture(wrp_device_stream(other), NULL, NULL, NULL, &foreign, &err));
    expect_refused(foreign, WRP_UNSUPPORTED, "graphs that span devices are not supported");
    wrp_graph_release(foreign);
    wrp_device_release(other);
}
