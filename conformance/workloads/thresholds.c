/* Counts past 8 and 16 bits, and work that only looks redundant. Generated workloads meet these too rarely for a batch
 * of some hundreds. */
#include "numbers.h"

WRP_WORKLOAD(three_hundred_regions) {
    for (int32_t i = 0; i < 300; i++)
        WRP_RUN(t, add_integer, (1), wrp_case_state(t, numbered("s", i).text, WRP_I32, 1), i);
}

WRP_WORKLOAD(sort_of_70000_pairs_and_of_few_bits) {
    wrp_view keys = wrp_case_input(t, "keys", WRP_I32, 140000), few = wrp_case_input(t, "few", WRP_I32, 10000);
    WRP_CALL(t, radix_sort, .keys = keys, .values = wrp_case_input(t, "values", WRP_I32, 140000), .count = 70000);
    WRP_CALL(t, radix_sort, .keys = few, .values = few, .count = 5000, .high_bit = 5);
}

WRP_WORKLOAD(segments_of_over_1024_pairs) {
    wrp_view offsets = WRP_VALUES(t, wrp_case_input(t, "offsets", WRP_I32, 4), int32_t, 0, 1000, 2100, 3000);
    WRP_CALL(t, segmented_sort, .keys = wrp_case_input(t, "keys", WRP_I32, 6000),
             .values = wrp_case_input(t, "values", WRP_I32, 6000), .count = 3000, .starts = part(offsets, 0, 3),
             .ends = part(offsets, 1, 3));
}

WRP_WORKLOAD(one_run_of_70000) {
    wrp_view input = zeroed(t, wrp_case_input(t, "input", WRP_I32, 70000)),
             lengths = wrp_case_output(t, "lengths", WRP_I32, 70000);
    WRP_CALL(t, runlength_encode, .input = input, .run_values = input, .run_lengths = lengths,
             .run_count = wrp_case_output(t, "count", WRP_I32, 1));
    WRP_EXPECT(t, 0, entry(lengths, 0), int32_t, 70000);
}

WRP_WORKLOAD(fills_that_are_nearly_zero) {
    wrp_view singles = wrp_case_output(t, "singles", WRP_F32, 2), doubles = wrp_case_output(t, "doubles", WRP_F64, 2);
    wrp_case_fill(t, singles, &(float){-0.0F}, sizeof(float));
    wrp_case_fill(t, doubles, &(double){-0.0}, sizeof(double));
    WRP_EXPECT(t, 0, singles, uint32_t, 1U << 31, 1U << 31);
    WRP_EXPECT(t, 0, doubles, uint64_t, 1ULL << 63, 1ULL << 63);
}

/* Each is issued twice alike, with a change to what it reads or wrote in between. */
WRP_WORKLOAD(repeats_that_matter) {
    wrp_view x = zeroed(t, wrp_case_input(t, "x", WRP_I32, 1)), out = wrp_case_output(t, "out", WRP_I32, 5);
    for (int kind = 0; kind < 5; kind++) {
        wrp_view y = entry(out, kind);
        for (int again = 0; again < 2; again++) {
            if (again) WRP_RUN(t, add_integer, (1), kind < 2 ? x : y, 1);
            if (kind == 0) wrp_case_copy(t, y, x);
            if (kind == 1) WRP_CALL(t, scan, .dst = y, .src = x, .flags = WRP_SCAN_INCLUSIVE);
            if (kind == 2) wrp_case_fill_byte(t, y, 0);
            if (kind == 3) wrp_case_fill(t, y, &(int32_t){7}, sizeof(int32_t));
            if (kind == 4) wrp_case_write(t, y, &(int32_t){9}, sizeof(int32_t));
        }
    }
    WRP_EXPECT(t, 0, out, int32_t, 1, 2, 0, 7, 9);
}
