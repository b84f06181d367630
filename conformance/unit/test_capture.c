#include "conformance/unit/harness.h"

static void expect_failed_end(wrp_status status, const char *words) {
    wrp_graph *graph;
    cr_assert_eq(wrp_capture_query(stream), WRP_CAPTURE_FAILED);
    REFUSED(wrp_capture_end(stream, &graph, &err), status, words);
    cr_assert_null(graph);
    cr_assert_eq(wrp_capture_query(stream), WRP_CAPTURE_NONE);
}

static void expect_device_captures_again(void) {
    wrp_view value = INTS(0);
    begin();
    OK(add(value, 5));
    OK(wrp_graph_launch(end(), NULL, &err));
    cr_assert_eq(peek(value, 0), 5);
}

TEST(capture, work_is_recorded_and_not_run) {
    wrp_view value = INTS(1);
    begin();
    cr_assert_eq(wrp_capture_query(stream), WRP_CAPTURE_RECORDING);
    OK(add(value, 10));
    wrp_graph *graph = end();
    cr_assert_eq(peek(value, 0), 1);
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_graph_launch(graph, stream, &err));
    cr_assert_eq(peek(value, 0), 21);
}

TEST(capture, calls_that_need_a_capture_say_so) {
    wrp_graph *graph;
    REFUSED(wrp_capture_end(stream, &graph, &err), WRP_BAD_STATE, "not capturing");
    REFUSED(wrp_capture_pause(stream, &err), WRP_BAD_STATE, "not capturing");
    REFUSED(wrp_capture_resume(stream, &err), WRP_BAD_STATE, "not capturing");
    REFUSED(wrp_capture_bind(stream, "x", INTS(1), &err), WRP_BAD_STATE, "not capturing");
    wrp_capture_abort(stream);
    expect_device_captures_again();
}

TEST(capture, nesting_is_refused_and_the_first_capture_goes_on) {
    wrp_view value = INTS(0);
    wrp_graph *inner;
    begin();
    OK(add(value, 1));
    REFUSED(wrp_capture_begin(stream, NULL, &err), WRP_BAD_STATE, "do not nest");
    OK(wrp_capture_pause(stream, &err));
    REFUSED(wrp_capture(stream, NULL, count_down, &value, &inner, &err), WRP_BAD_STATE, "do not nest");
    OK(wrp_capture_resume(stream, &err));
    OK(add(value, 2));
    OK(wrp_graph_launch(end(), NULL, &err));
    cr_assert_eq(peek(value, 0), 3);
}

TEST(capture, the_end_reports_the_first_failure_even_if_it_was_ignored) {
    wrp_view value = INTS(0);
    begin();
    OK(add(value, 1));
    cr_assert_neq(wrp_fill_byte(stream, wrp_view_bytes(value.buffer, 2, 4), 0, NULL), WRP_OK);
    REFUSED(add(value, 1), WRP_BAD_STATE, "already failed");
    expect_failed_end(WRP_INVALID_ARGUMENT, "byte fill: dst: it needs 4 bytes at offset 2");
    cr_assert_eq(peek(value, 0), 0);
    expect_device_captures_again();
}

TEST(capture, what_cannot_be_recorded_fails_it_and_works_while_paused) {
    wrp_view value = INTS(7);
    int32_t read = 0;
    begin();
    OK(add(value, 1));
    wrp_graph *earlier = end();

    begin();
    REFUSED(wrp_read(stream, value, &read, sizeof read, &err), WRP_UNSUPPORTED, "read to the host");
    expect_failed_end(WRP_UNSUPPORTED, "read to the host");
    begin();
    REFUSED(wrp_stream_synchronize(stream, &err), WRP_UNSUPPORTED, "waiting");
    expect_failed_end(WRP_UNSUPPORTED, "waiting");

    begin();
    OK(wrp_capture_pause(stream, &err));
    OK(wrp_graph_launch(earlier, NULL, &err));
    OK(wrp_read(stream, value, &read, sizeof read, &err));
    end();
    cr_assert_eq(read, 8);
}

TEST(capture, a_failure_while_paused_leaves_the_capture_sound) {
    wrp_view value = INTS(0);
    wrp_buffer *temporary;
    begin();
    OK(wrp_alloc(stream, 4, 0, &temporary, &err));
    OK(wrp_capture_pause(stream, &err));
    cr_assert_eq(wrp_capture_query(stream), WRP_CAPTURE_PAUSED);
    REFUSED(wrp_copy(stream, wrp_view_of(temporary, WRP_I32), value, &err), WRP_BAD_STATE, "no contents until");
    OK(wrp_capture_resume(stream, &err));
    OK(add(value, 4));
    wrp_buffer_release(temporary);
    OK(wrp_graph_launch(end(), NULL, &err));
    cr_assert_eq(peek(value, 0), 4);
}

/* Without this, the work after it would run at once and be missing from the graph. */
TEST(capture, an_unbalanced_pause_or_resume_fails_it) {
    begin();
    REFUSED(wrp_capture_resume(stream, &err), WRP_BAD_STATE, "not paused");
    expect_failed_end(WRP_BAD_STATE, "not paused");
    begin();
    OK(wrp_capture_pause(stream, &err));
    REFUSED(wrp_capture_pause(stream, &err), WRP_BAD_STATE, "paused already");
    expect_failed_end(WRP_BAD_STATE, "paused already");
}

typedef enum misdeed {
    RETURN_FAILURE,
    HIDE_FAILURE,
    END_IT,
    STAY_PAUSED,
    ABORT_IT,
    BEGIN_ONE
} misdeed;

static wrp_status misbehave(wrp_stream *on, void *user, wrp_error *error) {
    wrp_graph *graph;
    switch (*(misdeed *)user) {
    case RETURN_FAILURE: return WRP_RUN_FAILED;
    case HIDE_FAILURE: cr_assert_neq(wrp_fill(on, (wrp_view){0}, NULL, 0, error), WRP_OK); break;
    case END_IT: cr_assert_neq(wrp_capture_end(on, &graph, error), WRP_OK); break;
    case STAY_PAUSED: return wrp_capture_pause(on, error);
    case ABORT_IT: wrp_capture_abort(on); break;
    case BEGIN_ONE: return wrp_capture_begin(on, NULL, error);
    }
    return WRP_OK;
}

static const struct {
    wrp_status status;
    const char *words;
} consequences[] = {[RETURN_FAILURE] = {WRP_RUN_FAILED, "a body returned 'run failed'"},
                    [HIDE_FAILURE] = {WRP_INVALID_ARGUMENT, "the pattern is empty"},
                    [END_IT] = {WRP_BAD_STATE, "cannot end inside a body"},
                    [STAY_PAUSED] = {WRP_BAD_STATE, "left the capture paused"},
                    [ABORT_IT] = {WRP_ABORTED, "was aborted"}};

TEST(capture, a_body_that_misbehaves_fails_it) {
    wrp_view flag = INTS(1);
    for (misdeed deed = RETURN_FAILURE; deed <= ABORT_IT; deed++) {
        begin();
        REFUSED(wrp_if(stream, flag, NULL, misbehave, &deed, &err), consequences[deed].status,
                consequences[deed].words);
        if (deed != ABORT_IT) expect_failed_end(consequences[deed].status, consequences[deed].words);
        cr_assert_eq(wrp_capture_query(stream), WRP_CAPTURE_NONE);
    }
    expect_device_captures_again();
}

TEST(capture, a_callback_that_misbehaves_leaves_no_graph_on_either_kind_of_device) {
    for (uint64_t flags = 0; flags <= WRP_DEVICE_NO_CAPTURE; flags++) {
        reopen_device((wrp_device_options){.flags = flags});
        for (misdeed deed = RETURN_FAILURE; deed <= ABORT_IT; deed++) {
            wrp_graph *graph;
            if (deed == STAY_PAUSED) continue;
            REFUSED(wrp_capture(stream, NULL, misbehave, &deed, &graph, &err), consequences[deed].status,
                    consequences[deed].words);
            cr_assert_null(graph);
            cr_assert_eq(wrp_capture_query(stream), WRP_CAPTURE_NONE);
        }
    }
}

TEST(capture, an_eager_body_may_not_leave_a_capture_open) {
    REFUSED(wrp_if(stream, INTS(1), misbehave, NULL, &(misdeed){BEGIN_ONE}, &err), WRP_BAD_STATE, "did not end it");
    expect_device_captures_again();
}

static wrp_status count_down_and_bind(wrp_stream *on, void *view, wrp_error *error) {
    wrp_status status = count_down(on, view, error);
    return status == WRP_OK ? wrp_capture_bind(on, "value", *(wrp_view *)view, error) : status;
}

TEST(capture, a_graph_replays_exactly_when_its_device_supports_capture) {
    for (uint64_t flags = 0; flags <= WRP_DEVICE_NO_CAPTURE; flags++) {
        reopen_device((wrp_device_options){.flags = flags});
        wrp_view value = INTS(10);
        wrp_graph *graph;
        OK(wrp_capture(stream, NULL, count_down_and_bind, &value, &graph, &err));
        cr_assert_eq(wrp_device_supports_capture(device), !flags);
        cr_assert_eq(wrp_graph_replays(graph), wrp_device_supports_capture(device));
        cr_assert_eq(get_int(graph, "value"), flags ? 9 : 10);
        for (int i = 0; i < 3; i++) OK(wrp_graph_launch(graph, NULL, &err));
        cr_assert_eq(get_int(graph, "value"), flags ? 9 : 7);
        if (flags) REFUSED(wrp_graph_save(graph, in_scratch("g"), NULL, &err), WRP_UNSUPPORTED, "nothing was recorded");
        wrp_graph_release(graph);
    }
    wrp_graph *loaded;
    REFUSED(wrp_capture_begin(stream, NULL, &err), WRP_UNSUPPORTED, "without capture support");
    REFUSED(wrp_graph_load(device, CORPUS "memory_ops/graph", &loaded, &err), WRP_UNSUPPORTED,
            "without capture support");
}

static wrp_status nest(wrp_stream *on, void *user, wrp_error *error) {
    return wrp_if(on, *(wrp_view *)user, nest, NULL, user, error);
}

TEST(capture, limits_are_named) {
    wrp_view flag = INTS(1);
    begin();
    REFUSED(nest(stream, &flag, &err), WRP_OVER_LIMIT, "the limit nesting is 1024");
    wrp_capture_abort(stream);
    reopen_with_limits((wrp_limits){.operations = 2});
    flag = INTS(1);
    begin();
    REFUSED(wrp_do_while(stream, flag, count_down, &flag, &err), WRP_OVER_LIMIT, "the limit operations is 2");
    wrp_capture_abort(stream);
}

TEST(capture, a_condition_is_one_i32) {
    wrp_view two = INTS(1, 1);
    REFUSED(wrp_if(stream, two, NULL, NULL, NULL, &err), WRP_INVALID_ARGUMENT, "one i32, not 8 bytes of i32");
    REFUSED(wrp_while(stream, wrp_view_bytes(two.buffer, 0, 4), NULL, NULL, &err), WRP_INVALID_ARGUMENT, "of u8");
    REFUSED(wrp_do_while(stream, (wrp_view){0}, NULL, NULL, &err), WRP_INVALID_ARGUMENT, "one i32");
}

TEST(capture, a_loop_may_take_two_to_the_24_turns_and_no_more) {
    wrp_view left = INTS(1 << 24);
    begin();
    OK(wrp_while(stream, left, count_down, &left, &err));
    wrp_graph *graph = end();
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(add(left, (1 << 24) + 1));
    REFUSED(wrp_graph_launch(graph, NULL, &err), WRP_RUNAWAY_LOOP, "op 0 (while): runaway loop");
    cr_assert_eq(peek(left, 0), 1);
}
