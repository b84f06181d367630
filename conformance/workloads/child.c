/* Graphs that are launched inside a capture. */
#include "common.h"

static void append(wrp_case *t, wrp_view number, wrp_view digits, int64_t which) {
    WRP_RUN(t, append_digit, (1), entry(digits, which), number);
}

static wrp_view some_digits(wrp_case *t) {
    return GIVEN(t, "digits", 3, 1, 2, 3, 4, 5, 6);
}

static void launch_twice(wrp_case *t, bool is_loaded) {
    wrp_view digits = some_digits(t), number = blank(t, "number", WRP_I32, 1), count = KEPT(t, "count", 1, 100);
    append(t, number, digits, 0);
    for (wrp_case_child_(t, "inner", is_loaded); wrp_case_inside_(t);) {
        append(t, number, digits, 1);
        WRP_RUN(t, add_integer, (1), count, 1);
    }
    append(t, number, digits, 2);
    wrp_case_child_again(t, "inner");
    WRP_EXPECT(t, 0, number, int32_t, 1232);
    WRP_EXPECT(t, 1, number, int32_t, 4565);
    WRP_EXPECT(t, 1, count, int32_t, 104);
}

WRP_WORKLOAD(live_and_launched_twice) {
    launch_twice(t, false);
}

/* The parent works on the child's own memory, by wrp_graph_view. */
WRP_WORKLOAD(loaded_and_launched_twice) {
    launch_twice(t, true);
}

/* The middle one finds its blocks in use, so it is rebound to them. */
WRP_WORKLOAD(nested_three_deep) {
    wrp_case_options(t, WRP_CASE_WARMED_UP | WRP_CASE_DAMAGED_FILES);
    wrp_view digits = some_digits(t), number = blank(t, "number", WRP_I32, 1);
    WRP_CHILD(t, "outer") {
        append(t, number, digits, 0);
        WRP_LOADED_CHILD(t, "middle") {
            WRP_CHILD(t, "inner") append(t, number, digits, 2);
            append(t, number, digits, 1);
            wrp_case_child_again(t, "inner");
        }
    }
    wrp_case_child_again(t, "middle");
    WRP_EXPECT(t, 0, number, int32_t, 1323323);
}

WRP_WORKLOAD(as_the_bodies_of_conditions) {
    wrp_view digits = some_digits(t), number = blank(t, "number", WRP_I32, 1);
    wrp_view left = GIVEN(t, "left", 1, 2, 0, 3, 1), flag = GIVEN(t, "flag", 1, 1, 0, 0, 1);
    WRP_WHILE (t, left) {
        WRP_LOADED_CHILD(t, "turn") {
            append(t, number, left, 0);
            WRP_RUN(t, add_integer, (1), left, -1);
        }
    }
    WRP_IF (t, flag) WRP_CHILD(t, "then") append(t, number, digits, 2);
    WRP_ELSE (t) {
        append(t, number, digits, 0);
        wrp_case_child_again(t, "then");
    }
    WRP_EXPECT(t, 0, number, int32_t, 213);
    WRP_EXPECT(t, 1, number, int32_t, 46);
    WRP_EXPECT(t, 2, number, int32_t, 32113);
}

/* A temporary is zero again at each launch of the child. */
WRP_WORKLOAD(with_temporaries_and_a_loop_of_its_own) {
    wrp_case_options(t, WRP_CASE_REUSED_MEMORY);
    wrp_view trips = wrp_case_rebind(t, GIVEN(t, "trips", 1, 2, 3)), total = blank(t, "total", WRP_I32, 1);
    WRP_LOADED_CHILD(t, "count") {
        wrp_view left = wrp_case_alloc(t, "left", WRP_I32, 1, 0), turns = wrp_case_alloc(t, "turns", WRP_I32, 1, 0);
        wrp_case_copy(t, left, trips);
        WRP_WHILE (t, left) {
            WRP_RUN(t, add_integer, (1), turns, 1);
            WRP_RUN(t, add_integer, (1), left, -1);
        }
        wrp_case_release(t, left);
        append(t, total, turns, 0);
    }
    WRP_RUN(t, add_integer, (1), trips, 2);
    wrp_case_child_again(t, "count");
    WRP_EXPECT(t, 0, total, int32_t, 24);
    WRP_EXPECT(t, 1, total, int32_t, 35);
}

WRP_WORKLOAD(failure_inside_stops_the_parent) {
    wrp_view x = blank(t, "x", WRP_I32, 3), flag = GIVEN(t, "flag", 1, 0, 1, 0, 0);
    wrp_case_loop_turns(t, 3);
    WRP_CHILD(t, "runs away") {
        WRP_WHILE (t, flag) WRP_RUN(t, add_integer, (1), entry(x, 0), 1);
        WRP_RUN(t, add_integer, (1), entry(x, 1), 5);
    }
    WRP_RUN(t, add_integer, (1), entry(x, 2), 7);
    wrp_case_expect_failure(t, 1, WRP_RUNAWAY_LOOP);
    WRP_EXPECT(t, 1, x, int32_t, 3, 0, 0);
    WRP_EXPECT(t, 2, x, int32_t, 0, 5, 7);
}

/* The child has a branch of its own, and is launched from each of the two streams that it uses. */
WRP_WORKLOAD(with_streams_inside_and_outside) {
    wrp_view digits = some_digits(t), numbers = blank(t, "numbers", WRP_I32, 2);
    WRP_CHILD(t, "forked") {
        wrp_case_event_record(t, 0);
        append(t, entry(numbers, 0), digits, 0);
        wrp_case_stream(t, 1);
        wrp_case_event_wait(t, 0);
        append(t, entry(numbers, 1), digits, 1);
        wrp_case_event_record(t, 1);
        wrp_case_stream(t, 0);
        wrp_case_event_wait(t, 1);
    }
    wrp_case_event_record(t, 2);
    wrp_case_stream(t, 1);
    wrp_case_event_wait(t, 2);
    wrp_case_child_again(t, "forked");
    wrp_case_event_record(t, 3);
    wrp_case_stream(t, 0);
    wrp_case_event_wait(t, 3);
    WRP_EXPECT(t, 0, numbers, int32_t, 11, 22);
}

WRP_WORKLOAD(loop_with_only_an_empty_child_ends_at_once) {
    wrp_view x = GIVEN(t, "x", 1, 1);
    wrp_case_loop_turns(t, 3);
    WRP_WHILE (t, x) WRP_CHILD(t, "empty") {
        }
    WRP_RUN(t, add_integer, (1), x, 1);
    WRP_EXPECT(t, 0, x, int32_t, 2);
}
