/* Workloads whose kernel goes wrong only in Warp's process, which the test marks with $IN_WARP. */
#include "wrp_workload.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SOUND,
    OTHER_BYTES,
    OWN_BYTES,
    CRASH,
    EXIT,
    HANG,
    COMPLAINT
};

/* It goes wrong once `when` is not 0. */
WRP_KERNEL(store, 1, (int32_t, fault), (wrp_array, when), (wrp_array, out)) {
    if (!getenv("IN_WARP") || !WRP_AT(int32_t, when, 0)) fault = SOUND;
    WRP_AT(int32_t, out, 0) = fault == OTHER_BYTES ? 8 : fault == OWN_BYTES ? getpid() : 7;
    if (fault == CRASH) raise(SIGSEGV);
    if (fault == EXIT) _exit(0);
    if (fault == COMPLAINT) (void)!write(STDERR_FILENO, "left out\n", 9);
    if (fault == HANG) pause();
}

static void store_in(wrp_case *t, int32_t fault, wrp_view out) {
    WRP_RUN(t, store, (1), fault, WRP_VALUES(t, wrp_case_input(t, "when", WRP_I32, 1), int32_t, 0, 0, 0, 1), out);
}

static void goes_wrong(wrp_case *t, int32_t fault) {
    store_in(t, fault, wrp_case_output(t, "out", WRP_I32, 1));
}

WRP_WORKLOAD(is_sound) {
    goes_wrong(t, SOUND);
}

WRP_WORKLOAD(other_bytes) {
    goes_wrong(t, OTHER_BYTES);
}

WRP_WORKLOAD(other_bytes_with_no_binding) {
    store_in(t, OTHER_BYTES, wrp_view_slice(wrp_case_table(t, "table", WRP_I32, 3), 0, 2, 1, 1));
}

WRP_WORKLOAD(other_bytes_in_a_temporary) {
    store_in(t, OTHER_BYTES, wrp_case_alloc(t, "temporary", WRP_I32, 1, 0));
}

WRP_WORKLOAD(other_bytes_from_the_untouched_file) {
    goes_wrong(t, OWN_BYTES);
}

WRP_WORKLOAD(crashes) {
    goes_wrong(t, CRASH);
}

WRP_WORKLOAD(exits_with_success) {
    goes_wrong(t, EXIT);
}

WRP_WORKLOAD(hangs) {
    goes_wrong(t, HANG);
}

WRP_WORKLOAD(complains_and_goes_on) {
    goes_wrong(t, COMPLAINT);
}

/* Round 1 runs away, and the turns that it took must still be counted in the rounds after it. */
static void run_away_once(wrp_case *t) {
    wrp_view endless = WRP_VALUES(t, wrp_case_input(t, "endless", WRP_I32, 1), int32_t, 0, 1, 0, 0);
    wrp_view turns = WRP_VALUES(t, wrp_case_table(t, "turns", WRP_I32, 2), int32_t, 1, 0);
    wrp_case_loop_turns(t, 3);
    WRP_WHILE (t, endless) WRP_CALL(t, scan, .dst = turns, .src = turns, .flags = WRP_SCAN_INCLUSIVE);
    wrp_case_expect_failure(t, 1, WRP_RUNAWAY_LOOP);
}

WRP_WORKLOAD(round_that_cannot_be_asked) {
    run_away_once(t);
    goes_wrong(t, SOUND);
}

WRP_WORKLOAD(other_bytes_after_such_a_round) {
    run_away_once(t);
    goes_wrong(t, OTHER_BYTES);
}

WRP_WORKLOAD(saved_as_wrpx) {
    wrp_case_options(t, WRP_CASE_SHARED_LIBRARY);
    goes_wrong(t, SOUND);
}

WRP_WORKLOAD(not_in_the_format_that_it_says) {
    wrp_case_options(t, WRP_CASE_BEYOND_WARP);
    wrp_case_expect_warp_fault(t, "not in the format", "this is no fault of Warp's");
    goes_wrong(t, SOUND);
}

WRP_WORKLOAD(listed_and_wrong) {
    wrp_case_expect_warp_fault(t, "want 7, got 8", "it cannot count");
    goes_wrong(t, OTHER_BYTES);
}

WRP_WORKLOAD(listed_and_right) {
    wrp_case_expect_warp_fault(t, "want 7, got 8", "it cannot count");
    goes_wrong(t, SOUND);
}

WRP_WORKLOAD(listed_and_wrong_in_another_way) {
    wrp_case_expect_warp_fault(t, "want 7, got 8", "it cannot count");
    goes_wrong(t, CRASH);
}
