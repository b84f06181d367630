/* `wrp check` finds a missing event wait with no GPU, and names both operations. */
#include "conformance/unit/report.h"

#define RACING "conformance/unit/kernels/racing.c"

TEST(race_verdicts, each_workload_fails_for_its_own_reason) {
    /* The workload, the kind of failure, and two passages of the detail. */
    static const char *const cases[][4] = {
        {"misses_a_wait", "race", "race: operation 2 (fill_byte, at " RACING ":",
         "on stream 1 and operation 4 (launch add, at"},
        {"shares_an_argument_with_no_promise", "race", "operation 2 (launch add", "on stream 0 both use 'x'"},
        {"breaks_its_promise", "bad-workload", "kernel 'add' writes byte 8 of 'y'", "given read-only"},
        {"interleaves", "race", "operation 2 (fill_byte", "operation 4 (fill_byte"},
        {"races_from_inside_a_child_in_a_body", "race", "operation 2 (if", "operation 4 (copy"},
        {"races_through_a_pointer", "race", "operation 2 (launch add_through", "both use 'x'"},
        {"queries_during_an_update", "race", "operation 2 (hash_grid_update", "both use object 0"},
        {"leaves_a_stream_unjoined", "bad-workload", "operation 2 (fill_byte", "is not waited for by stream 0"},
        {"uses_a_stream_that_never_joined", "bad-workload", "operation 0 (fill_byte", "before that stream has waited"},
        {"waits_in_a_body_for_an_event_outside", "bad-workload", "operation 3.then.0 (event_wait",
         "not in the same body"},
    };
    EXITS(1, "4 passed, 10 failed, 30 skipped", "$WRP check " RACING " " CPU_MODES " --json $T/r.json");
    json_t *report = read_report("r.json");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *row = find_row(report, pool_format(&memory, "racing/%s", cases[i][0]), "reference");
        cr_assert_str_eq(text_of(row, "kind"), cases[i][1], "%s: %s", cases[i][0], text_of(row, "detail"));
        CONTAINS(text_of(row, "detail"), cases[i][2]);
        CONTAINS(text_of(row, "detail"), cases[i][3]);
    }
    json_decref(report);
}

TEST(race_verdicts, another_order_shows_what_the_search_cannot) {
    static const char *const workloads[] = {"racing_unseen/on_a_variable",
                                            "racing_unseen/through_a_pointer_that_a_kernel_stores"};
    EXITS(1, "4 passed, 4 failed",
          "$WRP check conformance/unit/kernels/racing_unseen.c " CPU_MODES " --json $T/r.json");
    json_t *report = read_report("r.json");
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        CONTAINS(text_of(find_row(report, workloads[i], "cpu-replay"), "detail"), "round 0: 'y'");
        CONTAINS(text_of(find_row(report, workloads[i], "cpu-loaded"), "detail"), "round 0: 'y'");
    }
    json_decref(report);
}
