/* What generated workloads have found, each reduced and given its answer by hand. */
#include "common.h"

WRP_KERNEL(count_columns, 1, (wrp_array, x), (wrp_array, out)) {
    I32(out, 0) = x.shape[1];
}

/* Reversing the axis that is not empty once moved the view past the end of its buffer. */
WRP_WORKLOAD(slice_of_an_empty_view) {
    wrp_view nothing = WRP_SHAPED(wrp_case_input(t, "nothing", WRP_I32, 0), 0, 5),
             out = wrp_case_output(t, "out", WRP_I32, 1);
    WRP_RUN(t, count_columns, (1), wrp_view_slice(nothing, 1, 4, 3, -2), out);
    WRP_EXPECT(t, 0, out, int32_t, 3);
}

/* Its lengths are an empty buffer. A compact transpose would clear dst_starts and set dst_cols to -1. */
WRP_WORKLOAD(padded_transpose_of_no_columns) {
    wrp_view starts = WRP_VALUES(t, wrp_case_input(t, "dst_starts", WRP_I32, 1), int32_t, 1);
    wrp_view cols = WRP_VALUES(t, wrp_case_input(t, "dst_cols", WRP_I32, 2), int32_t, 7, 8);
    wrp_case_options(t, WRP_CASE_IDLE);
    WRP_CALL(t, bsr_transpose, .row_count = 1, .src_starts = zeroed(t, wrp_case_input(t, "src_starts", WRP_I32, 2)),
             .src_cols = wrp_case_input(t, "src_cols", WRP_I32, 2), .dst_starts = starts,
             .dst_lengths = wrp_case_output(t, "dst_lengths", WRP_I32, 0), .dst_cols = cols,
             .origin = wrp_case_output(t, "origin", WRP_I32, 2));
    WRP_EXPECT(t, 0, starts, int32_t, 1);
    WRP_EXPECT(t, 0, cols, int32_t, 7, 8);
}
