/* Workloads that the oracle must fail, each for its own reason, and one after them that it must still pass. */
#include "wrp_workload.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

WRP_KERNEL(store, 1, (wrp_array, out), (int32_t, index), (int32_t, value)) {
    WRP_AT(int32_t, out, index) = value;
}

enum {
    CRASH,
    HANG,
    QUIT
};

WRP_KERNEL(misbehave, 1, (int32_t, how)) {
    if (how == CRASH) raise(SIGKILL);
    if (how == HANG) pause();
    if (how == QUIT) _exit(0);
}

WRP_KERNEL(store_address, 1, (wrp_array, out)) {
    WRP_AT(uint64_t, out, 0) = (uintptr_t)out.data;
}

WRP_KERNEL(ignore, 1, (uint64_t, value)) {}

static wrp_view output(wrp_case *t) {
    return wrp_case_output(t, "out", WRP_I32, 4);
}

WRP_WORKLOAD(crashes) {
    output(t);
    WRP_RUN(t, misbehave, (1), CRASH);
}

WRP_WORKLOAD(hangs) {
    output(t);
    WRP_RUN(t, misbehave, (1), HANG);
}

WRP_WORKLOAD(exits_with_success) {
    output(t);
    WRP_RUN(t, misbehave, (1), QUIT);
}

WRP_WORKLOAD(writes_past_the_end) {
    WRP_RUN(t, store, (1), output(t), 4, 7);
}

WRP_WORKLOAD(writes_before_the_start) {
    WRP_RUN(t, store, (1), output(t), -1, 7);
}

WRP_WORKLOAD(misses_its_known_answer) {
    wrp_view out = output(t);
    WRP_RUN(t, store, (1), out, 2, 7);
    WRP_EXPECT(t, 6, wrp_view_slice(out, 0, 2, 1, 1), int32_t, 8);
}

WRP_WORKLOAD(counts_on_the_host) {
    static int32_t steps;
    WRP_RUN(t, store, (1), output(t), 3, steps++);
}

WRP_WORKLOAD(stores_an_address) {
    WRP_RUN(t, store_address, (1), wrp_case_output(t, "out", WRP_U64, 1));
}

WRP_WORKLOAD(saves_an_address) {
    wrp_case_fill_byte(t, output(t), 0);
    WRP_RUN(t, ignore, (1), (uint64_t)(uintptr_t)t);
}

WRP_WORKLOAD(runs_away) {
    wrp_view flag = WRP_VALUES(t, wrp_case_input(t, "flag", WRP_I32, 1), int32_t, 1);
    wrp_case_loop_turns(t, 5);
    WRP_WHILE (t, flag) WRP_RUN(t, store, (1), flag, 0, 1);
}

WRP_WORKLOAD(passes_a_wrong_argument) {
    WRP_RUN(t, store, (1), output(t), 0, 7.0);
}

WRP_KERNEL(add_next, 1, (wrp_array, x), (int32_t, next), (float, more), (wrp_array, y)) {
    WRP_AT(float, y, 0) = WRP_AT(float, x, next) + more;
}

WRP_WORKLOAD(reads_past_the_end) {
    wrp_view x = wrp_case_input(t, "x", WRP_F32, 4);
    WRP_RUN(t, add_next, (1), x, 4, 0.0F, wrp_case_output(t, "out", WRP_F32, 1));
}

WRP_WORKLOAD(reads_what_it_never_wrote) {
    wrp_view out = output(t);
    wrp_case_copy(t, out, wrp_case_alloc(t, "raw", WRP_I32, 4, WRP_ALLOC_UNINITIALIZED));
}

WRP_WORKLOAD(adds_a_host_count_to_poison) {
    static float steps;
    wrp_view out = wrp_case_output(t, "out", WRP_F32, 1);
    WRP_RUN(t, add_next, (1), out, 0, ++steps, out);
}

WRP_WORKLOAD(does_nothing) {
    output(t);
}

WRP_WORKLOAD(reads_sort_scratch) {
    wrp_view keys = wrp_case_input(t, "keys", WRP_I32, 8), values = wrp_case_input(t, "values", WRP_I32, 8);
    WRP_CALL(t, radix_sort, .keys = keys, .values = values, .count = 4);
    wrp_case_copy(t, output(t), wrp_view_slice(keys, 0, 4, 4, 1));
}

WRP_WORKLOAD(copies_scratch_over_scratch) {
    wrp_view keys = wrp_case_input(t, "keys", WRP_I32, 8), values = wrp_case_input(t, "values", WRP_I32, 8);
    WRP_CALL(t, radix_sort, .keys = keys, .values = values, .count = 4);
    wrp_case_copy(t, wrp_view_slice(values, 0, 4, 4, 1), wrp_view_slice(keys, 0, 4, 4, 1));
}

WRP_WORKLOAD(changes_only_scratch) {
    wrp_view keys = wrp_case_range(t, wrp_case_input(t, "keys", WRP_I32, 8), 1, 1);
    WRP_CALL(t, radix_sort, .keys = keys, .values = keys, .count = 4);
}

/* The mask must end with the scratch, and lift where something else is written. */
static void count_near_scratch(wrp_case *t, int32_t index) {
    static int32_t steps;
    wrp_view keys = wrp_case_input(t, "keys", WRP_I32, 9), values = wrp_case_input(t, "values", WRP_I32, 8);
    WRP_CALL(t, radix_sort, .keys = keys, .values = values, .count = 4);
    WRP_RUN(t, store, (1), keys, index, steps++);
}

WRP_WORKLOAD(differs_just_past_scratch) {
    count_near_scratch(t, 8);
}

WRP_WORKLOAD(differs_in_rewritten_scratch) {
    count_near_scratch(t, 5);
}

WRP_WORKLOAD(is_saved_when_it_must_not_be) {
    wrp_case_expect_unsaveable(t, "anything");
    wrp_case_fill_byte(t, output(t), 0);
}

WRP_WORKLOAD(cannot_be_saved_and_says_so) {
    wrp_case_expect_unsaveable(t, "handle");
    wrp_case_fill_byte(t, wrp_case_handles(t, wrp_case_output(t, "handles", WRP_U64, 1), NULL), 1);
}

WRP_WORKLOAD(never_takes_a_branch) {
    wrp_view flag = WRP_VALUES(t, wrp_case_input(t, "flag", WRP_I32, 1), int32_t, 1, 2);
    WRP_IF (t, flag) wrp_case_fill_byte(t, flag, 3);
    WRP_ELSE (t) wrp_case_fill_byte(t, flag, 4);
}

WRP_WORKLOAD(is_sound) {
    WRP_RUN(t, store, (1), output(t), 0, 7);
}
