/* Where Warp 1.17 is itself wrong. Each of these fails as soon as Warp gets it right. They run in `warp-loaded` alone,
 * since the long loop would take the model minutes. */
#include "../workloads/common.h"

WRP_WORKLOAD(empty_binding) {
    wrp_case_options(t, WRP_CASE_EMPTY_BINDINGS);
    wrp_case_expect_warp_fault(t, "Warp cannot get 'nothing'",
                               "it saves and loads a name for an empty array, but can neither set nor get it");
    wrp_case_input(t, "nothing", WRP_I32, 0);
    wrp_case_fill_byte(t, wrp_case_output(t, "out", WRP_I32, 1), 1);
}

WRP_WORKLOAD(loop_of_exactly_the_most_turns) {
    wrp_case_expect_warp_fault(t, "round 0: want status 'ok', got 'runaway loop'",
                               "it fails a loop after its 2^24th turn, without reading the condition again");
    /* A scan in place adds the first to the second, in less time than a launch takes. */
    wrp_view pair = WRP_VALUES(t, wrp_case_state(t, "pair", WRP_I32, 2), int32_t, -1, 1 << 24);
    WRP_WHILE (t, entry(pair, 1)) WRP_CALL(t, scan, .dst = pair, .src = pair, .flags = WRP_SCAN_INCLUSIVE);
    WRP_EXPECT(t, 0, pair, int32_t, -1, 0);
}
