/* Workloads that go wrong at a known place. The reference has its own build of each kernel, so one that differs in the
 * engine's build acts like a fault of the engine. */
#include "wrp_workload.h"

#ifndef __CUDACC__
#include <signal.h>
#include <unistd.h>
#endif

#if defined(WRP_KERNELS_ONLY) || defined(__CUDACC__)
#define IN_ENGINE 1
#else
#define IN_ENGINE 0
#endif

#define I32(array, index) WRP_AT(int32_t, array, index)

WRP_KERNEL(add, 1, (wrp_array, x), (int32_t, amount)) {
    I32(x, tid[0]) += amount;
}

WRP_KERNEL(add_array, 1, (wrp_array, y), (wrp_array, x)) {
    I32(y, tid[0]) += I32(x, tid[0]);
}

/* When the clock shows `when`, the engine's elements from 2 on are 100 too large. */
WRP_KERNEL(slip, 1, (wrp_array, x), (wrp_array, clock), (int32_t, when)) {
    I32(x, tid[0]) = 7 + (IN_ENGINE && I32(clock, 0) == when && tid[0] >= 2 ? 100 : 0);
}

static wrp_view constant(wrp_case *t, const char *name, int64_t count, int32_t value) {
    return wrp_case_range(t, wrp_case_input(t, name, WRP_I32, count), value, value);
}

/* The clock is 8 in round 1, the outer loop's second turn, and the inner one's first. The wrong values are gone by the
 * end of the turn, and only their sum is left. */
WRP_WORKLOAD(deep_in_bodies) {
    wrp_view outer = constant(t, "outer", 1, 2), inner = constant(t, "inner", 1, 0), never = constant(t, "never", 1, 0);
    wrp_view clock = WRP_VALUES(t, wrp_case_input(t, "clock", WRP_I32, 1), int32_t, 50, 4);
    wrp_view passing = wrp_case_range(t, wrp_case_table(t, "passing", WRP_I32, 5), 0, 0),
             sum = constant(t, "sum", 5, 0);
    wrp_case_fill_byte(t, sum, 0);
    WRP_WHILE (t, outer) {
        WRP_RUN(t, add, (1), inner, 3);
        WRP_DO_WHILE (t, inner) {
            WRP_IF (t, never) wrp_case_fill_byte(t, sum, 1);
            WRP_ELSE (t) {
                WRP_RUN(t, add, (1), clock, 1);
                WRP_RUN(t, slip, (5), passing, clock, 8);
            }
            WRP_RUN(t, add_array, (5), sum, passing);
            wrp_case_fill_byte(t, passing, 0);
            WRP_RUN(t, add, (1), inner, -1);
        }
        WRP_RUN(t, add, (1), outer, -1);
    }
}

/* It has many more steps than a log has room for. */
WRP_WORKLOAD(late_in_a_long_loop) {
    wrp_view left = constant(t, "left", 1, 3000), x = constant(t, "x", 4, 0), sum = constant(t, "sum", 4, 0);
    WRP_WHILE (t, left) {
        WRP_RUN(t, slip, (4), x, left, 1000);
        WRP_RUN(t, add_array, (4), sum, x);
        WRP_RUN(t, add, (1), left, -1);
    }
}

WRP_WORKLOAD(in_the_second_of_three_steps) {
    wrp_view clock = constant(t, "clock", 1, 0), x = constant(t, "x", 3, 0), sum = constant(t, "sum", 3, 0);
    wrp_case_rounds(t, 4, 3);
    WRP_RUN(t, add, (1), clock, 1);
    WRP_RUN(t, slip, (3), x, clock, 2);
    WRP_RUN(t, add_array, (3), sum, x);
}

/* Scratch differs from the reference's before anything is wrong. */
WRP_WORKLOAD(in_a_temporary_after_a_sort) {
    wrp_view keys = wrp_case_input(t, "keys", WRP_I32, 8), clock = constant(t, "clock", 1, 0);
    WRP_CALL(t, radix_sort, .keys = keys, .values = keys, .count = 4);
    wrp_view early = wrp_case_alloc(t, "early", WRP_I32, 3, WRP_ALLOC_UNINITIALIZED);
    wrp_case_release(t, early);
    wrp_view late = wrp_case_alloc(t, "late", WRP_I32, 3, 0);
    WRP_RUN(t, slip, (3), late, clock, 0);
    wrp_case_copy(t, wrp_case_output(t, "out", WRP_I32, 3), late);
}

WRP_KERNEL(drift, 1, (wrp_array, y), (float, by)) {
    WRP_AT(float, y, tid[0]) = 8 + (IN_ENGINE ? by : 0);
}

static wrp_view drifting(wrp_case *t, const char *name, float by) {
    wrp_view y = wrp_case_output(t, name, WRP_F32, 2);
    WRP_RUN(t, drift, (2), y, by);
    return y;
}

/* 0.25 + 8 / 32 is 0.5. */
static wrp_view tolerant(wrp_case *t, wrp_view view) {
    return wrp_case_tolerance(t, view, 0.25, 0x1p-5, "it drifts");
}

WRP_WORKLOAD(within_its_tolerance) {
    wrp_view y = tolerant(t, drifting(t, "y", -0.5F));
    WRP_EXPECT(t, 0, y, float, 8.25F, 7.75F);
}

WRP_WORKLOAD(beyond_its_tolerance) {
    tolerant(t, drifting(t, "y", 0.500001F));
}

WRP_WORKLOAD(no_number_within_a_tolerance) {
    tolerant(t, drifting(t, "y", NAN));
}

WRP_WORKLOAD(beside_a_tolerance) {
    tolerant(t, drifting(t, "y", 0.125F));
    drifting(t, "exact", 0.125F);
}

WRP_WORKLOAD(changes_less_than_its_tolerance) {
    WRP_RUN(t, drift, (2), tolerant(t, wrp_case_range(t, wrp_case_input(t, "y", WRP_F32, 2), 7.75, 8.25)), 0.0F);
}

WRP_WORKLOAD(answer_beyond_its_tolerance) {
    wrp_view y = tolerant(t, drifting(t, "y", 0));
    WRP_EXPECT(t, 0, y, float, 8, 9);
}

/* The reference takes any size of argument that fits, and the engine also holds it to its alignment. */
WRP_WORKLOAD(is_refused) {
    wrp_view x = constant(t, "x", 4, 0);
    WRP_RUN(t, add, (1), x, 1);
    WRP_IF (t, wrp_view_slice(x, 0, 0, 1, 1)) WRP_RUN(t, add, (1), x, wrp_arg_value("abcd", 4, 1));
}

#ifndef __CUDACC__
enum {
    CRASH = 1,
    HANG
};

WRP_KERNEL(misbehave, 1, (wrp_array, how)) {
    if (IN_ENGINE && I32(how, 0) == CRASH) raise(SIGKILL);
    if (IN_ENGINE && I32(how, 0) == HANG) pause();
    I32(how, 0) = -1;
}

WRP_WORKLOAD(crashes) {
    WRP_RUN(t, misbehave, (1), WRP_VALUES(t, wrp_case_input(t, "how", WRP_I32, 1), int32_t, 0, 0, CRASH));
}

WRP_WORKLOAD(hangs) {
    WRP_RUN(t, misbehave, (1), WRP_VALUES(t, wrp_case_input(t, "how", WRP_I32, 1), int32_t, 0, HANG));
}

WRP_WORKLOAD(has_another_size_each_time) {
    WRP_RUN(t, add, (1), constant(t, "x", 1 + getpid() % 4093, 0), 1);
}

WRP_WORKLOAD(takes_its_process_number) {
    WRP_RUN(t, add, (1), constant(t, "x", 1, 0), (int32_t)getpid());
}
#endif
