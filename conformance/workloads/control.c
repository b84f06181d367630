/* If, while and do-while. Conditions change from round to round. */
#include "common.h"

#define COUNTER(t, name, ...) WRP_VALUES(t, wrp_case_input(t, name, WRP_I32, 1), int32_t, __VA_ARGS__)

static wrp_view tally(wrp_case *t, int64_t count) {
    wrp_view view = wrp_case_output(t, "tally", WRP_I32, count);
    wrp_case_fill_byte(t, view, 0);
    return view;
}

static void add(wrp_case *t, wrp_view target, int32_t amount) {
    WRP_RUN(t, add_integer, (1), target, amount);
}

WRP_WORKLOAD(if_else) {
    wrp_view flag = COUNTER(t, "flag", 1, 0, -5, 256, INT32_MIN, 0), taken = tally(t, 3);
    WRP_IF (t, flag) add(t, entry(taken, 0), 1);
    WRP_ELSE (t) add(t, entry(taken, 1), 1);
    add(t, entry(taken, 2), 1);
    for (unsigned round = 0; round < 6; round++)
        WRP_EXPECT(t, round, taken, int32_t, round % 4 != 1, round % 4 == 1, 1);
}

WRP_WORKLOAD(if_with_one_body_or_none) {
    wrp_view flag = COUNTER(t, "flag", 0, 1), taken = tally(t, 2);
    WRP_IF (t, flag) add(t, entry(taken, 0), 1);
    WRP_IF (t, flag) {
    }
    WRP_ELSE (t) add(t, entry(taken, 1), 1);
    WRP_IF (t, flag) {
    }
    WRP_EXPECT(t, 0, taken, int32_t, 0, 1);
    WRP_EXPECT(t, 1, taken, int32_t, 1, 0);
}

WRP_WORKLOAD(branch_flips_its_condition) {
    wrp_view flag = COUNTER(t, "flag", 1, 0), taken = tally(t, 2);
    WRP_IF (t, flag) {
        add(t, flag, -1);
        add(t, entry(taken, 0), 1);
    }
    WRP_ELSE (t) {
        add(t, flag, 1);
        add(t, entry(taken, 1), 1);
    }
    WRP_EXPECT(t, 0, taken, int32_t, 1, 0);
}

WRP_WORKLOAD(neighbouring_conditions) {
    wrp_view flags = WRP_VALUES(t, wrp_case_input(t, "flags", WRP_I32, 3), int32_t, -1, 0, -1, 0, 0x1000000, 0);
    wrp_view taken = tally(t, 3);
    for (int i = 0; i < 3; i++)
        WRP_IF (t, entry(flags, i)) add(t, entry(taken, i), 1);
    WRP_EXPECT(t, 0, taken, int32_t, 1, 0, 1);
    WRP_EXPECT(t, 1, taken, int32_t, 0, 1, 0);
}

WRP_WORKLOAD(while_counts_down) {
    wrp_view left = COUNTER(t, "left", 5, 0, 1, 300), turns = tally(t, 1);
    wrp_view x = wrp_case_input(t, "x", WRP_F32, 12), y = wrp_case_state(t, "y", WRP_F32, 12);
    WRP_WHILE (t, left) {
        WRP_RUN(t, blend, (12), 1.0F, x, y);
        add(t, left, -1);
        add(t, turns, 1);
    }
    WRP_EXPECT(t, 1, turns, int32_t, 0);
    WRP_EXPECT(t, 3, turns, int32_t, 300);
}

WRP_KERNEL(count_down_to_zero, 1, (wrp_array, left)) {
    if (I32(left, 0)) I32(left, 0)--;
}

WRP_WORKLOAD(do_while_runs_at_least_once) {
    wrp_view left = COUNTER(t, "left", 0, 1, 2, 9), turns = tally(t, 1);
    WRP_DO_WHILE (t, left) {
        WRP_RUN(t, count_down_to_zero, (1), left);
        add(t, turns, 1);
    }
    for (unsigned round = 0; round < 3; round++) WRP_EXPECT(t, round, turns, int32_t, round < 2 ? 1 : 2);
}

WRP_WORKLOAD(nested_loops) {
    wrp_view outer = COUNTER(t, "outer", 3, 0, 1, 6), middle = zeroed(t, wrp_case_table(t, "middle", WRP_I32, 1));
    wrp_view inner = zeroed(t, wrp_case_table(t, "inner", WRP_I32, 1)), turns = tally(t, 3);
    WRP_DO_WHILE (t, outer) {
        wrp_case_copy(t, middle, outer);
        WRP_WHILE (t, middle) {
            wrp_case_write(t, inner, &(int32_t){2}, sizeof(int32_t));
            WRP_DO_WHILE (t, inner) {
                add(t, inner, -1);
                add(t, entry(turns, 2), 1);
            }
            add(t, middle, -1);
            add(t, entry(turns, 1), 1);
        }
        WRP_RUN(t, count_down_to_zero, (1), outer);
        add(t, entry(turns, 0), 1);
    }
    WRP_EXPECT(t, 0, turns, int32_t, 3, 6, 12);
    WRP_EXPECT(t, 1, turns, int32_t, 1, 0, 0);
}

WRP_KERNEL(collatz_decide, 1, (wrp_array, value), (wrp_array, flags)) {
    I32(flags, 0) = I32(value, 0) != 1;
    I32(flags, 1) = I32(value, 0) % 2;
}

WRP_KERNEL(collatz_move, 1, (wrp_array, value), (int32_t, rise)) {
    I32(value, 0) = rise ? 3 * I32(value, 0) + 1 : I32(value, 0) / 2;
}

WRP_WORKLOAD(if_inside_while) {
    wrp_view value = COUNTER(t, "value", 27, 1, 6, 97), steps = tally(t, 1),
             flags = wrp_case_alloc(t, "flags", WRP_I32, 2, 0);
    WRP_RUN(t, collatz_decide, (1), value, flags);
    WRP_WHILE (t, entry(flags, 0)) {
        WRP_IF (t, entry(flags, 1)) WRP_RUN(t, collatz_move, (1), value, 1);
        WRP_ELSE (t) WRP_RUN(t, collatz_move, (1), value, 0);
        add(t, steps, 1);
        WRP_RUN(t, collatz_decide, (1), value, flags);
    }
    WRP_EXPECT(t, 0, steps, int32_t, 111);
    WRP_EXPECT(t, 2, steps, int32_t, 8);
}

static void descend(wrp_case *t, wrp_view left, wrp_view reached, int levels) {
    WRP_IF (t, left) {
        add(t, left, -1);
        if (levels > 1) descend(t, left, reached, levels - 1);
        add(t, reached, 1);
    }
}

WRP_WORKLOAD(deepest_nesting) {
    wrp_view left = COUNTER(t, "left", 5000, 0, 1, 500), reached = tally(t, 1);
    descend(t, left, reached, 1024);
    WRP_EXPECT(t, 0, reached, int32_t, 1024);
    WRP_EXPECT(t, 3, reached, int32_t, 500);
}

/* Each level has both branches, and work before, between and after. A loop at the bottom can run away. */
static void branch_out(wrp_case *t, wrp_view left, wrp_view loop, wrp_view seen, int levels) {
    WRP_IF (t, left) {
        add(t, left, -1);
        if (levels > 1) branch_out(t, left, loop, seen, levels - 1);
        add(t, entry(seen, 0), levels);
    }
    WRP_ELSE (t) {
        add(t, left, 1);
        WRP_WHILE (t, loop) {
            add(t, loop, -1);
            WRP_IF (t, loop) add(t, entry(seen, 1), 1);
        }
        add(t, entry(seen, 2), levels);
    }
}

WRP_WORKLOAD(loops_and_failures_deep_in_branches) {
    wrp_case_loop_turns(t, 5);
    wrp_view left = COUNTER(t, "left", 12, 11, 3, 20, 0), loop = COUNTER(t, "loop", 3, 6, 9, 9, 0), seen = tally(t, 4);
    branch_out(t, left, loop, seen, 14);
    add(t, entry(seen, 3), 1);
    WRP_EXPECT(t, 0, seen, int32_t, 102, 2, 2, 1);
    WRP_EXPECT(t, 1, seen, int32_t, 0, 5, 0, 0);
    WRP_EXPECT(t, 3, seen, int32_t, 105, 0, 0, 1);
    wrp_case_expect_failure(t, 1, WRP_RUNAWAY_LOOP);
    wrp_case_expect_failure(t, 2, WRP_RUNAWAY_LOOP);
}

/* The operation fails in the third turn, and nothing after it runs: not the rest of the body, the loop or the launch.
 */
WRP_WORKLOAD(failure_in_the_middle_of_a_loop) {
    wrp_view left = COUNTER(t, "left", 2, 5, 1, 3), done = tally(t, 3), keys = wrp_case_input(t, "keys", WRP_I32, 8);
    wrp_view bounds = WRP_VALUES(t, wrp_case_input(t, "bounds", WRP_I32, 2), int32_t, 0, 2);
    WRP_WHILE (t, left) {
        add(t, entry(bounds, 1), 1);
        add(t, entry(done, 0), 1);
        WRP_IF (t, left)
            WRP_CALL(t, segmented_sort, .keys = keys, .values = keys, .count = 4, .starts = entry(bounds, 0),
                     .ends = entry(bounds, 1));
        add(t, entry(done, 1), 1);
        add(t, left, -1);
    }
    add(t, entry(done, 2), 1);
    WRP_EXPECT(t, 0, done, int32_t, 2, 2, 1);
    WRP_EXPECT(t, 1, done, int32_t, 3, 2, 0);
    wrp_case_expect_failure(t, 1, WRP_RUN_FAILED);
    wrp_case_expect_failure(t, 3, WRP_RUN_FAILED);
}

WRP_WORKLOAD(branch_that_only_allocates) {
    wrp_view flag = COUNTER(t, "flag", 1, 0), after = tally(t, 1);
    WRP_IF (t, flag) wrp_case_release(t, wrp_case_alloc(t, "unused", WRP_I32, 1, WRP_ALLOC_UNINITIALIZED));
    add(t, after, 1);
}

WRP_WORKLOAD(empty_loops_end_at_once) {
    wrp_view flag = COUNTER(t, "flag", 1, 0), after = tally(t, 1);
    WRP_WHILE (t, flag) {
    }
    WRP_DO_WHILE (t, flag) {
    }
    WRP_WHILE (t, flag) wrp_case_fill_byte(t, part(after, 0, 0), 1);
    add(t, after, 1);
    WRP_EXPECT(t, 0, after, int32_t, 1);
}

WRP_WORKLOAD(allocation_inside_bodies) {
    wrp_view left = COUNTER(t, "left", 3, 0, 1, 2), x = wrp_case_input(t, "x", WRP_F32, 7),
             y = wrp_case_state(t, "y", WRP_F32, 7);
    WRP_WHILE (t, left) {
        wrp_view sum = wrp_case_alloc(t, "sum", WRP_F32, 7, 0);
        WRP_RUN(t, blend, (7), 1.0F, x, sum);
        WRP_RUN(t, blend, (7), 1.0F, sum, y);
        wrp_case_release(t, sum);
        add(t, left, -1);
    }
}

/* The limit itself is allowed. One more stops the whole launch, and the next launch is sound. */
WRP_WORKLOAD(runaway_loop) {
    wrp_case_loop_turns(t, 10);
    wrp_view left = COUNTER(t, "left", 10, 11, -1, 2), turns = tally(t, 2);
    WRP_WHILE (t, left) {
        add(t, left, -1);
        add(t, entry(turns, 0), 1);
    }
    add(t, entry(turns, 1), 1);
    WRP_EXPECT(t, 0, turns, int32_t, 10, 1);
    WRP_EXPECT(t, 1, turns, int32_t, 10, 0);
    WRP_EXPECT(t, 3, turns, int32_t, 2, 1);
    wrp_case_expect_failure(t, 1, WRP_RUNAWAY_LOOP);
    wrp_case_expect_failure(t, 2, WRP_RUNAWAY_LOOP);
}

WRP_WORKLOAD(turns_count_afresh_at_each_entry) {
    wrp_case_loop_turns(t, 4);
    wrp_view outer = COUNTER(t, "outer", 4), each = COUNTER(t, "each", 4, 5, 1, 0), turns = tally(t, 1);
    wrp_view inner = wrp_case_alloc(t, "inner", WRP_I32, 1, WRP_ALLOC_UNINITIALIZED);
    WRP_WHILE (t, outer) {
        wrp_case_copy(t, inner, each);
        WRP_WHILE (t, inner) {
            add(t, inner, -1);
            add(t, turns, 1);
        }
        add(t, outer, -1);
    }
    WRP_EXPECT(t, 0, turns, int32_t, 16);
    WRP_EXPECT(t, 1, turns, int32_t, 4);
    wrp_case_expect_failure(t, 1, WRP_RUNAWAY_LOOP);
}
