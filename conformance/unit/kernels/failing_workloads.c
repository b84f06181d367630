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
    output(t);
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

WRP_WORKLOAD(is_sound) {
    WRP_RUN(t, store, (1), output(t), 0, 7);
}
