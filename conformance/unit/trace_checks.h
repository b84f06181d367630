/* What a trace must do on every backend. Each check uses the fixture's device. */
#ifndef UNIT_TRACE_CHECKS_H
#define UNIT_TRACE_CHECKS_H

#include "conformance/unit/harness.h"

#include <inttypes.h>

static inline wrp_status trace_silently(wrp_graph *graph) {
    return wrp_graph_trace(graph, &WRP_SIZED(wrp_trace_desc, .user = NULL), &err);
}

/* "DEPTH/INDEX NAME KERNEL REGIONS;", with a '+' for a condition that held. */
static inline wrp_status log_step(void *user, const wrp_step *step, wrp_error *error) {
    (void)error;
    const char **log = user;
    *log = pool_format(&memory, "%s%" PRIu64 "/%" PRIu64 " %s%s", *log, step->depth, step->index, step->name,
                       step->holds ? "+" : "");
    if (step->kernel) *log = pool_format(&memory, "%s %s", *log, step->kernel);
    for (size_t i = 0; i < step->written_count; i++) *log = pool_format(&memory, "%s %zu", *log, step->written[i]);
    *log = pool_format(&memory, "%s; ", *log);
    return WRP_OK;
}

static inline void expect_steps(wrp_graph *graph, const char *wanted) {
    const char *log = "";
    OK(wrp_graph_trace(graph, &WRP_SIZED(wrp_trace_desc, .after = log_step, .user = &log), &err));
    cr_assert(strcmp(log, wanted) == 0, "want '%s', got '%s'", wanted, log);
}

static inline void set_int(wrp_graph *graph, const char *binding, int32_t value) {
    OK(wrp_graph_set(graph, binding, &value, sizeof value, &err));
}

enum {
    LEFT,
    FLAG,
    TOTAL
};

static inline wrp_status add_left(wrp_stream *on, void *user, wrp_error *error) {
    (void)on;
    const wrp_view *views = user;
    return launch_1d(kernels(), "add_from", 1, (wrp_arg[]){wrp_arg_array(views[TOTAL]), wrp_arg_array(views[LEFT])}, 2,
                     error);
}

static inline wrp_status copy_left(wrp_stream *on, void *user, wrp_error *error) {
    const wrp_view *views = user;
    return wrp_copy(on, views[TOTAL], views[LEFT], error);
}

static inline wrp_status branch_and_count_down(wrp_stream *on, void *user, wrp_error *error) {
    wrp_view *views = user;
    wrp_status status = wrp_if(on, views[FLAG], add_left, copy_left, views, error);
    return status == WRP_OK ? count_down(on, &views[LEFT], error) : status;
}

/* while (left) { if (flag) total += left; else total = left; left--; } total += total; */
static inline wrp_graph *capture_countdown(void) {
    wrp_view views[] = {INTS(0), INTS(1), INTS(0)};
    kernels();
    begin();
    OK(wrp_while(stream, views[LEFT], branch_and_count_down, views, &err));
    OK(LAUNCH(kernels(), "add_from", 1, wrp_arg_array(views[TOTAL]), wrp_arg_array(views[TOTAL])));
    OK(wrp_capture_bind(stream, "left", views[LEFT], &err));
    OK(wrp_capture_bind(stream, "flag", views[FLAG], &err));
    OK(wrp_capture_bind(stream, "total", views[TOTAL], &err));
    return end();
}

static inline void check_steps_follow_conditions(void) {
    wrp_graph *live = capture_countdown();
    OK(wrp_graph_save(live, in_scratch("graph"), NULL, &err));
    wrp_graph *graphs[] = {live, load(in_scratch("graph"))};
    for (size_t i = 0; i < COUNT_OF(graphs); i++) {
        expect_steps(graphs[i], "0/0 while; 0/5 launch add_from 2; ");
        set_int(graphs[i], "left", 2);
        expect_steps(graphs[i], "0/0 while+; 1/1 if+; 2/2 launch add_from 0 2; 1/4 launch add 0; "
                                "0/0 while+; 1/1 if+; 2/2 launch add_from 0 2; 1/4 launch add 0; "
                                "0/0 while; 0/5 launch add_from 2; ");
        cr_assert_eq(get_int(graphs[i], "total"), 6);
        set_int(graphs[i], "left", 1);
        set_int(graphs[i], "flag", 0);
        expect_steps(graphs[i],
                     "0/0 while+; 1/1 if; 2/3 memcpy 2; 1/4 launch add 0; 0/0 while; 0/5 launch add_from 2; ");
        /* Launches that are still running come first, and those that follow see the trace's work. */
        set_int(graphs[i], "left", 5);
        OK(wrp_graph_launch(graphs[i], NULL, &err));
        expect_steps(graphs[i], "0/0 while; 0/5 launch add_from 2; ");
        OK(wrp_graph_launch(graphs[i], NULL, &err));
        cr_assert_eq(get_int(graphs[i], "total"), 8);
    }
}

static inline void check_loop_rules(wrp_device_options options) {
    options.limits = &WRP_SIZED(wrp_limits, .loop_turns = 3);
    reopen_device(options);
    wrp_graph *graph = capture_countdown();
    set_int(graph, "left", 3);
    OK(trace_silently(graph));
    cr_assert_eq(get_int(graph, "total"), 12);
    set_int(graph, "left", 4);
    REFUSED(trace_silently(graph), WRP_RUNAWAY_LOOP, "op 0 (while): ");
    cr_assert_eq(get_int(graph, "left"), 1);
    cr_assert_eq(get_int(graph, "total"), 12 + 4 + 3 + 2);

    /* A do-while's first turn is free, and a loop with no body ends at once. */
    wrp_view left = INTS(4), one = INTS(1);
    begin();
    OK(wrp_do_while(stream, left, count_down, &left, &err));
    OK(wrp_while(stream, one, NULL, NULL, &err));
    expect_steps(end(), "0/0 launch add 0; 0/1 while+; 1/2 launch add 0; 0/1 while+; 1/2 launch add 0; "
                        "0/1 while+; 1/2 launch add 0; 0/1 while; 0/3 while+; ");
}

static inline wrp_status spoil_indices(void *graph, const wrp_step *step, wrp_error *error) {
    return step->index == 1 ? wrp_graph_set(graph, "indices", (int32_t[]){0, 9, 0}, 12, error) : WRP_OK;
}

static inline void check_failures_name_their_operation(void) {
    wrp_view keys = INTS(0, 0), ends = INTS(7), starts = INTS(0), after = INTS(0), indices = INTS(0, 0, 0);
    kernels();
    begin();
    OK(add(after, 1));
    OK(wrp_segmented_sort(
        stream,
        &WRP_SIZED(wrp_segmented_sort_desc, .keys = keys, .values = keys, .count = 1, .starts = starts, .ends = ends),
        &err));
    OK(add(after, 10));
    OK(wrp_capture_bind(stream, "ends", ends, &err));
    OK(wrp_capture_bind(stream, "after", after, &err));
    wrp_graph *graph = end();
    REFUSED(trace_silently(graph), WRP_RUN_FAILED, "");
    cr_assert(strcmp(err.message, "op 1 (segmented_sort): segment 0 runs from 0 to 7, outside 0 to 1") == 0, "%s",
              err.message);
    cr_assert_eq(get_int(graph, "after"), 1);
    set_int(graph, "ends", 1);
    OK(trace_silently(graph));
    cr_assert_eq(get_int(graph, "after"), 12);

    /* What one step has checked, a visit may spoil before the next. */
    wrp_object *mesh;
    wrp_view positions = wrp_view_retype(INTS(0, 0, 0), WRP_F32, 1);
    OK(wrp_mesh_create(stream, &WRP_SIZED(wrp_mesh_desc, .positions = positions, .indices = indices), &mesh, &err));
    keep_object(mesh);
    begin();
    for (int i = 0; i < 2; i++) OK(LAUNCH(kernels(), "take_handle", 1, wrp_arg_handle(mesh)));
    OK(wrp_capture_bind(stream, "indices", indices, &err));
    graph = end();
    REFUSED(wrp_graph_trace(graph, &WRP_SIZED(wrp_trace_desc, .before = spoil_indices, .user = graph), &err),
            WRP_RUN_FAILED, "op 1 (launch of 'take_handle'): mesh indices[1] is 9");
}

/* It cuts the loop short once the total is above 10. */
static inline wrp_status meddle(void *graph, const wrp_step *step, wrp_error *error) {
    (void)error;
    if (step->index == 4 && get_int(graph, "total") > 10) set_int(graph, "left", 0);
    return WRP_OK;
}

static inline wrp_status stop_at_op_4(void *words, const wrp_step *step, wrp_error *error) {
    if (step->index == 4 && words) memcpy(error->message, words, strlen(words) + 1);
    return step->index == 4 ? WRP_ABORTED : WRP_OK;
}

static inline void check_visits(void) {
    wrp_graph *graph = capture_countdown();
    set_int(graph, "left", 7);
    OK(wrp_graph_trace(graph, &WRP_SIZED(wrp_trace_desc, .after = meddle, .user = graph), &err));
    cr_assert_eq(get_int(graph, "total"), 2 * (7 + 6));

    set_int(graph, "left", 7);
    REFUSED(wrp_graph_trace(graph, &WRP_SIZED(wrp_trace_desc, .before = stop_at_op_4, .user = "enough"), &err),
            WRP_ABORTED, "enough");
    cr_assert_eq(get_int(graph, "left"), 7);
    REFUSED(wrp_graph_trace(graph, &WRP_SIZED(wrp_trace_desc, .after = stop_at_op_4), &err), WRP_ABORTED,
            "a visit returned 'aborted'");
    cr_assert_eq(get_int(graph, "left"), 6);
    cr_assert_eq(wrp_graph_trace(graph, &WRP_SIZED(wrp_trace_desc, .before = stop_at_op_4, .user = "unheard"), NULL),
                 WRP_ABORTED);
    cr_assert_eq(get_int(graph, "total"), 26 + 7 + 7 + 6);
}

static inline void check_rebinding_is_followed(void) {
    wrp_view dst = INTS(0, 0, 0, 0, 0), src = INTS(0, 0, 0, 0, 0), both = INTS(1, 2, 3, 4, 5, 6, 7);
    int32_t got[7];
    begin();
    OK(wrp_copy(stream, dst, src, &err));
    OK(wrp_capture_bind(stream, "dst", dst, &err));
    OK(wrp_capture_bind(stream, "src", src, &err));
    wrp_graph *graph = end();
    OK(wrp_graph_rebind(graph, "dst", wrp_view_slice(both, 0, 2, 5, 1), &err));
    OK(wrp_graph_rebind(graph, "src", wrp_view_slice(both, 0, 0, 5, 1), &err));
    OK(trace_silently(graph));
    OK(wrp_read(stream, both, got, sizeof got, &err));
    cr_assert(memcmp(got, (int32_t[]){1, 2, 1, 2, 3, 4, 5}, sizeof got) == 0);

    graph = capture_countdown();
    OK(wrp_graph_rebind(graph, "left", INTS(4), &err));
    OK(wrp_graph_rebind(graph, "total", INTS(100), &err));
    OK(trace_silently(graph));
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(get_int(graph, "total"), 440);
}

static inline void check_a_trace_is_not_recorded(void) {
    wrp_graph *graph = capture_countdown(), *none;
    set_int(graph, "total", 1);
    begin();
    OK(wrp_capture_pause(stream, &err));
    OK(trace_silently(graph));
    OK(wrp_capture_resume(stream, &err));
    expect_steps(end(), "");
    begin();
    REFUSED(trace_silently(graph), WRP_UNSUPPORTED, "tracing a graph cannot be recorded");
    REFUSED(wrp_capture_end(stream, &none, &err), WRP_UNSUPPORTED, "tracing a graph");
    cr_assert_eq(get_int(graph, "total"), 2);
}

static inline void check_failed_allocations(void) {
    wrp_graph *graph = capture_countdown();
    long at = 0;
    do {
        set_int(graph, "left", 2);
        set_int(graph, "total", 0);
        heap.has_failed = false;
        heap.fail_at = heap.allocations + ++at;
        wrp_status status = trace_silently(graph);
        heap.fail_at = 0;
        REFUSED(status, heap.has_failed ? WRP_NO_MEMORY : WRP_OK, "out of memory");
    } while (heap.has_failed);
    cr_assert(at > 1 && get_int(graph, "total") == 6);
}

#endif
