#include "numbers.h"

WRP_WORKLOAD(known_runs) {
    wrp_view x =
        WRP_VALUES(t, wrp_case_input(t, "x", WRP_I32, 5), int32_t, 1, 2, 3, 4, 5, 7, 7, -1, 7, 7, 0, 0, 0, 0, 0);
    wrp_view values = wrp_case_state(t, "values", WRP_I32, 5), lengths = wrp_case_state(t, "lengths", WRP_I32, 5);
    wrp_view count = wrp_case_output(t, "count", WRP_I32, 1);
    WRP_CALL(t, runlength_encode, .input = x, .run_values = values, .run_lengths = lengths, .run_count = count);
    WRP_EXPECT(t, 1, values, int32_t, 7, -1, 7, 4, 5);
    WRP_EXPECT(t, 1, lengths, int32_t, 2, 1, 2, 1, 1);
    WRP_EXPECT(t, 2, count, int32_t, 1);
}

WRP_WORKLOAD(sizes) {
    static const int64_t counts[] = {0, 1, 2, 65, 100003};
    for (int i = 0; i < 5; i++) {
        wrp_view x = wrp_case_range(t, wrp_case_input(t, numbered("x", i).text, WRP_I32, counts[i]), 0, 1.2);
        wrp_view out = wrp_case_output(t, numbered("out", i).text, WRP_I32, 2 * counts[i] + 1);
        WRP_CALL(t, runlength_encode, .input = x, .run_values = part(out, 1, counts[i]),
                 .run_lengths = part(out, 1 + counts[i], counts[i]), .run_count = entry(out, 0));
    }
}

WRP_WORKLOAD(in_place) {
    wrp_view x = wrp_case_range(t, wrp_case_input(t, "x", WRP_I32, 99), 0, 2),
             out = wrp_case_output(t, "out", WRP_I32, 100);
    WRP_CALL(t, runlength_encode, .input = x, .run_values = x, .run_lengths = part(out, 1, 99),
             .run_count = entry(out, 0));
}

/* What is written later stays. */
WRP_WORKLOAD(outputs_that_overlap_each_other) {
    wrp_case_options(t, WRP_CASE_BEYOND_WARP);
    wrp_view x = wrp_case_range(t, wrp_case_input(t, "x", WRP_I32, 300), 0, 2),
             out = wrp_case_output(t, "out", WRP_I32, 1600);
    const int64_t places[][3] = {{1, 2, 0}, {310, 620, 315}, {930, 1240, 1245}};
    for (int i = 0; i < 3; i++)
        WRP_CALL(t, runlength_encode, .input = x, .run_values = part(out, places[i][0], 300),
                 .run_lengths = part(out, places[i][1], 300), .run_count = entry(out, places[i][2]));
}
