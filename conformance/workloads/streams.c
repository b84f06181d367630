/* Work on several streams. Each round on the CPU has another order, and each wait is also left out in turn. */
#include "common.h"

static void follow(wrp_case *t, unsigned waiting, unsigned leading, unsigned event) {
    wrp_case_stream(t, leading);
    wrp_case_event_record(t, event);
    wrp_case_stream(t, waiting);
    wrp_case_event_wait(t, event);
}

static void append(wrp_case *t, wrp_view to, wrp_view digit) {
    WRP_RUN(t, append_digit, (to.shape[0]), wrp_arg_read_only(wrp_arg_array(digit)), to);
}

/* Both branches only read x. */
WRP_WORKLOAD(diamond) {
    wrp_view x = GIVEN(t, "x", 2, 1, 2, 3, 4), left = blank(t, "left", WRP_I32, 2),
             right = blank(t, "right", WRP_I32, 2);
    WRP_RUN(t, add_integer, (2), x, 1);
    follow(t, 1, 0, 0);
    append(t, right, x);
    append(t, right, x);
    wrp_case_stream(t, 0);
    append(t, left, x);
    follow(t, 0, 1, 1);
    append(t, left, right);
    WRP_EXPECT(t, 0, left, int32_t, 42, 63);
    WRP_EXPECT(t, 1, left, int32_t, 84, 105);
}

/* The work passes from stream to stream, always by the same event. */
WRP_WORKLOAD(relay) {
    wrp_case_rounds(t, 8, 1);
    wrp_view digits = GIVEN(t, "digits", 6, 1, 2, 3, 4, 5, 6), number = blank(t, "number", WRP_I32, 1);
    for (unsigned i = 0; i < 6; i++) {
        follow(t, (i + 1) % 3, i % 3, 0);
        append(t, number, entry(digits, i));
    }
    WRP_EXPECT(t, 0, number, int32_t, 123456);
}

/* A wait goes by what had been issued at the record, so the second launch of stream 1 runs beside the copy. */
WRP_WORKLOAD(wait_long_after_the_record) {
    wrp_case_rounds(t, 8, 1);
    wrp_view x = GIVEN(t, "x", 2, 1, 2), y = wrp_case_output(t, "y", WRP_I32, 1);
    follow(t, 1, 0, 0);
    WRP_RUN(t, add_integer, (1), entry(x, 0), 10);
    wrp_case_event_record(t, 1);
    WRP_RUN(t, add_integer, (1), entry(x, 1), 20);
    wrp_case_stream(t, 0);
    wrp_case_event_wait(t, 1);
    wrp_case_copy(t, y, entry(x, 0));
    follow(t, 0, 1, 2);
    append(t, y, entry(x, 1));
    WRP_EXPECT(t, 0, y, int32_t, 132);
}

/* Sorts and scans side by side must not share scratch. */
WRP_WORKLOAD(parts_of_one_block_on_four_streams) {
    enum {
        COUNT = 300
    };
    wrp_case_rounds(t, 6, 2);
    wrp_view keys = wrp_case_input(t, "keys", WRP_I32, 8LL * COUNT),
             values = wrp_case_input(t, "values", WRP_I32, 8LL * COUNT);
    wrp_view ones = wrp_case_range(t, wrp_case_input(t, "ones", WRP_I32, COUNT), 1, 1);
    wrp_view totals = wrp_case_output(t, "totals", WRP_I32, 4LL * COUNT);
    for (unsigned stream = 1; stream < 4; stream++) follow(t, stream, 0, 0);
    for (int64_t i = 0; i < 4; i++) {
        wrp_view own = part(totals, i * COUNT, COUNT);
        wrp_case_stream(t, (unsigned)i);
        WRP_CALL(t, radix_sort, .keys = part(keys, 2 * i * COUNT, 2LL * COUNT),
                 .values = part(values, 2 * i * COUNT, 2LL * COUNT), .count = COUNT);
        WRP_CALL(t, scan, .dst = own, .src = ones);
        wrp_case_copy(t, own, wrp_view_slice(own, 0, COUNT - 1, COUNT, -1));
    }
    for (unsigned stream = 1; stream < 4; stream++) follow(t, 0, stream, stream);
    WRP_EXPECT(t, 0, part(totals, 3 * COUNT - 2, 4), int32_t, 1, 0, 299, 298);
}

/* The loop is on stream 1, and its body has stream 0 as a branch, while that has other work outside. */
WRP_WORKLOAD(forks_inside_bodies) {
    wrp_view left = GIVEN(t, "left", 1, 3, 0, 1, 2), flag = GIVEN(t, "flag", 1, 1, 1, 0, 0);
    wrp_view trail = blank(t, "trail", WRP_I32, 1), turns = blank(t, "turns", WRP_I32, 1),
             side = blank(t, "side", WRP_I32, 2);
    follow(t, 1, 0, 0);
    WRP_WHILE (t, left) {
        follow(t, 0, 1, 1);
        append(t, trail, left);
        wrp_case_stream(t, 1);
        WRP_RUN(t, add_integer, (1), turns, 1);
        follow(t, 1, 0, 2);
        WRP_RUN(t, add_integer, (1), left, -1);
    }
    wrp_case_stream(t, 0);
    WRP_IF (t, flag) {
        follow(t, 2, 0, 3);
        WRP_RUN(t, add_integer, (1), entry(side, 0), 5);
        follow(t, 0, 2, 4);
    }
    WRP_ELSE (t) WRP_RUN(t, add_integer, (1), entry(side, 1), 7);
    follow(t, 0, 1, 0);
    append(t, trail, turns);
    WRP_EXPECT(t, 0, trail, int32_t, 3213);
    WRP_EXPECT(t, 0, side, int32_t, 5, 0);
    WRP_EXPECT(t, 3, trail, int32_t, 212);
    WRP_EXPECT(t, 3, side, int32_t, 0, 7);
}

WRP_WORKLOAD(temporary_handed_to_another_stream) {
    wrp_view x = GIVEN(t, "x", 2, 1, 2), y = blank(t, "y", WRP_I32, 2);
    follow(t, 1, 0, 0);
    wrp_view passing = wrp_case_alloc(t, "passing", WRP_I32, 2, 0);
    append(t, passing, x);
    follow(t, 2, 1, 1);
    append(t, passing, x);
    wrp_case_copy(t, y, passing);
    wrp_case_release(t, passing);
    follow(t, 0, 2, 2);
    WRP_EXPECT(t, 0, y, int32_t, 11, 22);
}

/* All work before the failure has been waited for, and none after it may start. */
WRP_WORKLOAD(failure_between_two_forks) {
    wrp_view x = blank(t, "x", WRP_I32, 3), list = GIVEN(t, "list", 1, 0, 1);
    follow(t, 1, 0, 0);
    WRP_RUN(t, add_integer, (1), entry(x, 0), 1);
    follow(t, 0, 1, 1);
    WRP_CALL(t, array_copy, .dst = entry(x, 1), .dst_indices = {list}, .src = entry(x, 0));
    follow(t, 1, 0, 0);
    WRP_RUN(t, add_integer, (1), entry(x, 2), 3);
    follow(t, 0, 1, 1);
    WRP_EXPECT(t, 0, x, int32_t, 1, 1, 3);
    WRP_EXPECT(t, 1, x, int32_t, 1, 0, 0);
    wrp_case_expect_failure(t, 1, WRP_RUN_FAILED);
    wrp_case_expect_failure(t, 3, WRP_RUN_FAILED);
}

/* One of the captures that fail first has a stream that nothing waits for. */
WRP_WORKLOAD(after_an_unjoined_capture) {
    wrp_case_options(t, WRP_CASE_AFTER_FAILURES | WRP_CASE_BUSY_PROCESS);
    wrp_view x = KEPT(t, "x", 1, 0);
    follow(t, 1, 0, 0);
    WRP_RUN(t, add_integer, (1), x, 2);
    follow(t, 0, 1, 0);
    WRP_EXPECT(t, 3, x, int32_t, 8);
}

WRP_WORKLOAD(loop_with_only_events_ends_at_once) {
    wrp_view x = GIVEN(t, "x", 1, 1);
    wrp_case_loop_turns(t, 3);
    WRP_WHILE (t, x) {
        follow(t, 1, 0, 0);
        follow(t, 0, 1, 0);
    }
    WRP_RUN(t, add_integer, (1), x, 1);
    WRP_EXPECT(t, 0, x, int32_t, 2);
}
