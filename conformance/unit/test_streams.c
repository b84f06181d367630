/* The rules of streams and events in a capture and in a file, and the orders that the CPU takes. */
#include "conformance/unit/branches.h"
#include "conformance/unit/wire.h"

static void put(wrp_stream *on, wrp_view cell, int32_t value) {
    OK(wrp_write(on, cell, &value, sizeof value, &err));
}

static void expect_failed_end(wrp_status status, const char *words) {
    wrp_graph *graph;
    REFUSED(wrp_capture_end(stream, &graph, &err), status, words);
}

TEST(streams, an_unjoined_stream_fails_the_capture) {
    wrp_view x = INTS(0);
    begin();
    wrp_stream *side = fork_stream();
    put(side, x, 1);
    order(side, stream);
    put(side, x, 2);
    expect_failed_end(WRP_BAD_STATE, "op 8 (write): its stream 1 is unjoined");
    wrp_stream_release(side);
    cr_assert_eq(peek(x, 0), 0);
}

static wrp_status wait_in_body(wrp_stream *on, void *event, wrp_error *error) {
    return wrp_event_wait(on, event, error);
}

static wrp_status leave_a_branch_open(wrp_stream *on, void *cell, wrp_error *error) {
    (void)on, (void)error;
    wrp_stream *side = fork_stream();
    put(side, *(wrp_view *)cell, 1);
    wrp_stream_release(side);
    return WRP_OK;
}

TEST(streams, a_wait_stays_within_the_scope_of_its_record) {
    wrp_view x = INTS(1);
    wrp_event *event;
    OK(wrp_event_create(device, &event, &err));
    OK(wrp_event_wait(stream, event, &err));
    begin();
    REFUSED(wrp_event_wait(stream, event, &err), WRP_BAD_STATE, "not last recorded in this capture");
    expect_failed_end(WRP_BAD_STATE, "not last recorded");

    begin();
    OK(wrp_event_record(stream, event, &err));
    REFUSED(wrp_if(stream, x, wait_in_body, NULL, event, &err), WRP_BAD_STATE, "not last recorded in this body");
    expect_failed_end(WRP_BAD_STATE, "in this body");
    REFUSED(wrp_event_wait(stream, event, &err), WRP_BAD_STATE, "was last recorded in a capture");
    begin();
    REFUSED(wrp_event_wait(stream, event, &err), WRP_BAD_STATE, "not last recorded");
    wrp_capture_abort(stream);
    wrp_event_release(event);

    begin();
    OK(wrp_if(stream, x, leave_a_branch_open, NULL, &x, &err));
    expect_failed_end(WRP_BAD_STATE, "is unjoined");
}

static wrp_status leave_a_child_unjoined(wrp_stream *on, void *child, wrp_error *error) {
    (void)on;
    wrp_stream *side = fork_stream();
    wrp_status status = wrp_graph_launch(child, side, error);
    wrp_stream_release(side);
    return status;
}

TEST(streams, a_child_in_a_body_must_be_joined_if_it_has_work) {
    wrp_view x = INTS(1);
    begin();
    wrp_graph *empty = end();
    begin();
    put(stream, x, 0);
    wrp_graph *working = end();
    begin();
    OK(wrp_if(stream, x, leave_a_child_unjoined, NULL, working, &err));
    expect_failed_end(WRP_BAD_STATE, "is unjoined");
    begin();
    OK(wrp_do_while(stream, x, leave_a_child_unjoined, empty, &err));
    OK(wrp_graph_launch(end(), stream, &err));
    cr_assert_eq(peek(x, 0), 1);
}

TEST(streams, work_on_a_stream_that_has_not_joined_fails_the_capture) {
    wrp_view x = INTS(0);
    wrp_stream *side;
    OK(wrp_stream_create(device, &side, &err));
    begin();
    REFUSED(wrp_fill_byte(side, x, 1, &err), WRP_UNSUPPORTED, "has not joined the capture");
    expect_failed_end(WRP_UNSUPPORTED, "has not joined");
    wrp_stream_release(side);
    cr_assert_eq(peek(x, 0), 0);
}

TEST(streams, a_graph_does_not_span_devices) {
    wrp_device *other;
    wrp_event *event;
    OK(wrp_device_open(NULL, &other, &err));
    OK(wrp_event_create(other, &event, &err));
    begin();
    REFUSED(wrp_event_wait(stream, event, &err), WRP_UNSUPPORTED, "graphs that span devices are not supported");
    expect_failed_end(WRP_UNSUPPORTED, "span devices");
    wrp_event_release(event);
    wrp_device_release(other);
}

TEST(streams, a_scope_has_at_most_256) {
    wrp_stream *last;
    wrp_event *event;
    OK(wrp_stream_create(device, &last, &err));
    OK(wrp_event_create(device, &event, &err));
    begin();
    for (int i = 1; i < 256; i++) wrp_stream_release(fork_stream());
    OK(wrp_event_record(stream, event, &err));
    REFUSED(wrp_event_wait(last, event, &err), WRP_OVER_LIMIT, "at most 256 streams");
    wrp_capture_abort(stream);
    wrp_event_release(event);
    wrp_stream_release(last);
}

/* Three branches race to write one cell, so it shows which came last. */
TEST(streams, the_cpu_takes_every_order_that_the_events_allow_and_no_other) {
    wrp_view last = INTS(0), chain = INTS(0), copy = INTS(0);
    begin();
    put(stream, chain, 5);
    wrp_stream *first = fork_stream(), *second = fork_stream();
    put(stream, last, 1);
    put(first, last, 2);
    launch_on(first, "add", 1, wrp_arg_array(chain), wrp_arg_i32(2));
    put(second, last, 3);
    join_stream(first);
    join_stream(second);
    OK(wrp_copy(stream, copy, chain, &err));
    wrp_graph *graph = end();
    unsigned winners = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        wrp_graph_set_order(graph, seed);
        OK(wrp_graph_launch(graph, NULL, &err));
        cr_assert_eq(peek(copy, 0), 7);
        if (seed < 2) cr_assert_eq(peek(last, 0), seed ? 1 : 3);
        winners |= 1U << peek(last, 0);
    }
    cr_assert_eq(winners, 2 | 4 | 8);
}

TEST(streams, many_orders_put_the_end_of_a_long_branch_before_the_start_of_another) {
    wrp_view last = INTS(0), other = INTS(0);
    begin();
    wrp_stream *side = fork_stream();
    put(stream, last, 1);
    for (int i = 0; i < 20; i++) put(side, other, i);
    put(side, last, 0);
    join_stream(side);
    wrp_graph *graph = end();
    int reversed = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        wrp_graph_set_order(graph, seed);
        OK(wrp_graph_launch(graph, NULL, &err));
        reversed += peek(last, 0);
        cr_assert(reversed, "order 1 is that of the calls");
    }
    cr_assert(reversed > 15 && reversed < 85, "%d of 100", reversed);
}

#define STREAM(number) 130, 16, number, 0
#define RECORD(event) 131, 16, event, 0
#define WAIT(event) 132, 16, event, 0
#define WORK MEMSET(1, 0, 1, 4)

static wrp_bytes file_with(wrp_bytes records) {
    return wrpx_file_of(JOIN(WORDS(2, 0, 0, 0, 0, 0, 0), NO_ADDITIONS), WORDS(1, REGION(1, 4), 0), records);
}

TEST(streams, a_file_is_held_to_the_same_rules) {
    put_file(in_scratch("crafted.wrp"),
             file_with(WORDS(7, RECORD(0), STREAM(9), WAIT(0), WORK, RECORD(1), STREAM(0), WAIT(1))));
    EXITS(0, "op0 -> op2;\n", "$WRP inspect --dot $T/crafted.wrp");
    const struct {
        wrp_bytes records;
        const char *words;
    } cases[] = {{WORDS(4, RECORD(0), STREAM(9), WAIT(0), WORK), "(memset) at byte 296: its stream 9 is unjoined"},
                 {WORDS(1, WAIT(0)), "it names event 0, and its scope has recorded 0 so far"},
                 {WORDS(2, RECORD(0), RECORD(0)), "it names event 0, and its scope has recorded 1 so far"},
                 {WORDS(2, RECORD(0), CONTROL(7, 1, 16, 1, 0, 0), WAIT(0)), "op 2 (event_wait)"},
                 {WORDS(1, CONTROL(133, 0, 0, 0, 32, 1), WORK), "a graph has a second body"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(open_bytes(file_with(cases[i].records)), WRP_MALFORMED, cases[i].words);
    REFUSED(open_bytes(extended(small_file(WORDS(1, RECORD(0))))), WRP_UNSUPPORTED,
            "(event_record) is unknown to format 1");
    REFUSED(open_bytes(small_file(WORDS(1, 26, 8))), WRP_UNSUPPORTED, "work on a volume, which is not supported");
}
