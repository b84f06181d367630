/* Radix sort and segmented sort. */
#include "numbers.h"

WRP_WORKLOAD(floats_in_the_order_of_their_bits) {
    wrp_view bits = WRP_VALUES(t, wrp_case_input(t, "keys", WRP_U32, 16), uint32_t, 0x7fc00000, 0, 0x3f800000,
                               0xff800000, 0x80000000, 0xffc00000, 0x7f800000, 0, 9, 9, 9, 9, 9, 9, 9, 9);
    wrp_view values = WRP_VALUES(t, wrp_case_input(t, "values", WRP_I32, 16), int32_t, 0, 1, 2, 3, 4, 5, 6, 7, 9, 9, 9,
                                 9, 9, 9, 9, 9);
    WRP_CALL(t, radix_sort, .keys = wrp_view_retype(bits, WRP_F32, 1), .values = values, .count = 8);
    WRP_EXPECT(t, 0, part(values, 0, 8), int32_t, 5, 3, 4, 1, 7, 2, 6, 0);
}

WRP_WORKLOAD(only_the_chosen_bits_count) {
    wrp_view keys =
        WRP_VALUES(t, wrp_case_input(t, "keys", WRP_I32, 8), int32_t, 0x125, 0x319, 0x020, 0x211, 0, 0, 0, 0);
    wrp_view values = wrp_case_input(t, "values", WRP_F64, 8);
    WRP_CALL(t, radix_sort, .keys = keys, .values = values, .count = 4, .low_bit = 4, .high_bit = 8);
    WRP_EXPECT(t, 0, part(keys, 0, 4), int32_t, 0x319, 0x211, 0x125, 0x020);
}

static void sort_every_type(wrp_case *t, int64_t count, uint64_t low_bit, uint64_t bits_left_out) {
    for (wrp_type type = WRP_I32; type <= WRP_F64; type++) {
        for (int64_t value_size = 4; value_size <= 8; value_size += 4) {
            int64_t number = ((count * 40 + (int64_t)low_bit) * 10 + type) * 10 + value_size;
            wrp_view keys = awkward_input(t, numbered("keys", number).text, type, 2 * count + 1, 9);
            wrp_view values = wrp_case_range(
                t,
                wrp_case_input(t, numbered("values", number).text, value_size == 4 ? WRP_U32 : WRP_I64, 2 * count + 1),
                0, 4e9);
            WRP_CALL(t, radix_sort, .keys = part(keys, 1, 2 * count), .values = values, .count = (uint64_t)count,
                     .low_bit = low_bit, .high_bit = 8 * (uint64_t)keys.strides[0] - bits_left_out);
        }
    }
}

WRP_WORKLOAD(every_key_type_and_size) {
    static const int64_t counts[] = {0, 1, 2, 24, 25, 257, 4095, 4096};
    for (int i = 0; i < 8; i++) sort_every_type(t, counts[i], 0, 0);
}

WRP_WORKLOAD(bit_ranges) {
    static const uint64_t ranges[][2] = {{0, 31}, {1, 0}, {5, 14}, {16, 16}, {31, 0}, {7, 1}};
    for (int i = 0; i < 6; i++) {
        sort_every_type(t, 19, ranges[i][0], ranges[i][1]);
        sort_every_type(t, 300, ranges[i][0], ranges[i][1]);
    }
    sort_every_type(t, 4100, 3, 6);
}

WRP_WORKLOAD(large_then_small) {
    wrp_view keys = awkward_input(t, "keys", WRP_F32, 200006, 50),
             values = wrp_case_range(t, wrp_case_input(t, "values", WRP_I32, 200006), 0, 2e9);
    WRP_CALL(t, radix_sort, .keys = keys, .values = values, .count = 100003);
    WRP_CALL(t, radix_sort, .keys = part(values, 0, 100), .values = part(keys, 0, 100), .count = 50);
}

WRP_WORKLOAD(few_distinct_keys) {
    wrp_view keys = wrp_case_range(t, wrp_case_input(t, "keys", WRP_I64, 1000), -1, 2),
             same = wrp_case_range(t, wrp_case_input(t, "same", WRP_U32, 1000), 7, 7);
    WRP_CALL(t, radix_sort, .keys = keys, .values = wrp_case_input(t, "values", WRP_F32, 1000), .count = 500);
    WRP_CALL(t, radix_sort, .keys = same, .values = wrp_case_input(t, "more", WRP_F64, 1000), .count = 500);
}

WRP_WORKLOAD(keys_as_their_own_values_and_both_in_one_buffer) {
    wrp_view keys = wrp_case_input(t, "keys", WRP_I32, 200), both = wrp_case_input(t, "both", WRP_F32, 400);
    WRP_CALL(t, radix_sort, .keys = keys, .values = keys, .count = 100);
    WRP_CALL(t, radix_sort, .keys = part(both, 200, 200), .values = part(both, 0, 200), .count = 100);
}

WRP_WORKLOAD(values_in_the_scratch_of_the_keys) {
    wrp_view both = wrp_case_input(t, "both", WRP_I32, 30),
             flag = WRP_VALUES(t, wrp_case_input(t, "flag", WRP_I32, 1), int32_t, 1, 0, 1, 1);
    wrp_view bounds = WRP_VALUES(t, wrp_case_table(t, "bounds", WRP_I32, 2), int32_t, 0, 10);
    wrp_case_fill_byte(t, entry(both, 0), 0);
    WRP_IF (t, flag) WRP_CALL(t, radix_sort, .keys = both, .values = part(both, 10, 20), .count = 10);
    WRP_CALL(t, segmented_sort, .keys = both, .values = part(both, 10, 20), .count = 10, .starts = entry(bounds, 0),
             .ends = entry(bounds, 1));
    for (unsigned round = 0; round < 4; round++) wrp_case_expect_failure(t, round, WRP_RUN_FAILED);
}

WRP_WORKLOAD(keys_and_wider_values_at_one_address) {
    wrp_view both = wrp_case_input(t, "both", WRP_I64, 20);
    wrp_case_fill_byte(t, entry(both, 0), 0);
    WRP_CALL(t, radix_sort, .keys = wrp_view_retype(both, WRP_I32, 1), .values = both, .count = 10);
    for (unsigned round = 0; round < 4; round++) wrp_case_expect_failure(t, round, WRP_RUN_FAILED);
}

/* Entries in no segment stay as they are, in both halves. */
WRP_WORKLOAD(known_segments) {
    wrp_view keys =
        WRP_VALUES(t, wrp_case_input(t, "keys", WRP_I32, 12), int32_t, 5, -4, 9, 3, 3, 1, 0, 0, 77, 0, 0, 0);
    wrp_view values =
        WRP_VALUES(t, wrp_case_input(t, "values", WRP_I32, 12), int32_t, 0, 1, 2, 3, 4, 5, 0, 0, 0, 0, 0, 0);
    wrp_view starts = WRP_VALUES(t, wrp_case_input(t, "starts", WRP_I32, 3), int32_t, 3, 0, 99, 0, 1, 4);
    wrp_view ends = WRP_VALUES(t, wrp_case_input(t, "ends", WRP_I32, 3), int32_t, 6, 2, -99, 4, 6, 4);
    WRP_CALL(t, segmented_sort, .keys = keys, .values = values, .count = 6, .starts = starts, .ends = ends);
    WRP_EXPECT(t, 0, part(values, 0, 6), int32_t, 1, 0, 2, 5, 3, 4);
    WRP_EXPECT(t, 0, entry(keys, 8), int32_t, 77);
    WRP_EXPECT(t, 1, part(keys, 0, 6), int32_t, -4, 1, 3, 3, 5, 9);
}

static void sort_segments(wrp_case *t, int64_t count, int64_t segments) {
    wrp_view bounds = wrp_case_range(t, wrp_case_input(t, numbered("bounds", count).text, WRP_I32, segments + 1), 0,
                                     1 + (double)count / (double)(segments + 1));
    WRP_CALL(t, scan, .dst = bounds, .src = bounds, .flags = WRP_SCAN_INCLUSIVE);
    for (int i = 0; i < 2; i++)
        WRP_CALL(t, segmented_sort,
                 .keys = awkward_input(t, numbered("keys", 2 * count + i).text, i ? WRP_F32 : WRP_I32, 2 * count, 9),
                 .values = wrp_case_input(t, numbered("values", 2 * count + i).text, WRP_F32, 2 * count),
                 .count = (uint64_t)count, .starts = part(bounds, 0, segments), .ends = part(bounds, 1, segments));
}

WRP_WORKLOAD(segments_of_every_size) {
    sort_segments(t, 0, 2);
    sort_segments(t, 1, 0);
    sort_segments(t, 4, 1);
    sort_segments(t, 3000, 299);
    sort_segments(t, 20000, 199);
    sort_segments(t, 60000, 3);
}

/* Random bounds: segments nest, overlap, are reversed, and leave gaps. */
WRP_WORKLOAD(segments_in_any_order) {
    for (int64_t segments = 1; segments < 30; segments += 1 + segments) {
        wrp_view bounds =
            wrp_case_range(t, wrp_case_input(t, numbered("bounds", segments).text, WRP_I32, 2 * segments + 1), 0, 701);
        WRP_CALL(t, segmented_sort, .keys = awkward_input(t, numbered("keys", segments).text, WRP_F32, 1400, 9),
                 .values = wrp_case_input(t, numbered("values", segments).text, WRP_I32, 1400), .count = 700,
                 .starts = part(bounds, 0, segments), .ends = part(bounds, segments, segments));
    }
}

WRP_WORKLOAD(segment_out_of_bounds) {
    wrp_view keys = wrp_case_input(t, "keys", WRP_I32, 20), values = wrp_case_input(t, "values", WRP_I32, 20);
    wrp_view bounds =
        WRP_VALUES(t, wrp_case_input(t, "bounds", WRP_I32, 3), int32_t, 0, 5, 11, -1, 5, 10, 0, 5, INT32_MAX, 0, 5, 10);
    WRP_CALL(t, segmented_sort, .keys = keys, .values = values, .count = 10, .starts = part(bounds, 0, 2),
             .ends = part(bounds, 1, 2));
    for (unsigned round = 0; round < 3; round++) wrp_case_expect_failure(t, round, WRP_RUN_FAILED);
}

/* Warp wants an entry to spare after `starts` when both lists are in one region. */
WRP_WORKLOAD(starts_at_the_end_of_a_shared_region) {
    wrp_case_options(t, WRP_CASE_BEYOND_WARP);
    wrp_view bounds = WRP_VALUES(t, wrp_case_input(t, "bounds", WRP_I32, 2), int32_t, 9, 2, 10, 0),
             keys = wrp_case_input(t, "keys", WRP_I32, 20);
    WRP_CALL(t, segmented_sort, .keys = keys, .values = wrp_case_input(t, "values", WRP_I32, 20), .count = 10,
             .starts = entry(bounds, 1), .ends = entry(bounds, 0));
}

/* The arrays of every operation that sorts or adds follow their bindings. */
WRP_WORKLOAD(rebound_operands) {
    wrp_view keys = wrp_case_rebind(t, wrp_case_range(t, wrp_case_input(t, "keys", WRP_I32, 600), 0, 40));
    wrp_view values = wrp_case_rebind(t, wrp_case_input(t, "values", WRP_I32, 600));
    wrp_view runs = wrp_case_rebind(t, wrp_case_output(t, "runs", WRP_I32, 602));
    wrp_case_fill_byte(t, runs, 0);
    WRP_CALL(t, radix_sort, .keys = keys, .values = values, .count = 300);
    WRP_CALL(t, runlength_encode, .input = part(keys, 0, 300), .run_values = part(runs, 301, 300),
             .run_lengths = part(runs, 1, 300), .run_count = entry(runs, 601));
    WRP_CALL(t, scan, .dst = part(runs, 0, 301), .src = part(runs, 0, 301), .flags = WRP_SCAN_INCLUSIVE);
    WRP_CALL(t, segmented_sort, .keys = values, .values = keys, .count = 300, .starts = part(runs, 0, 300),
             .ends = part(runs, 1, 300));
}

/* On CUDA, the executable is then updated around the many nodes that CUB makes of a large sort. */
WRP_WORKLOAD(large_sort_in_a_loop_with_rebound_kernels) {
    wrp_view left = wrp_case_rebind(t, WRP_VALUES(t, wrp_case_input(t, "left", WRP_I32, 1), int32_t, 2, 1, 0, 3));
    wrp_view keys = wrp_case_rebind(t, wrp_case_input(t, "keys", WRP_I32, 40000));
    wrp_view values = wrp_case_input(t, "values", WRP_I32, 40000);
    WRP_WHILE (t, left) {
        WRP_RUN(t, add_integer, (9000), keys, 700);
        WRP_CALL(t, radix_sort, .keys = keys, .values = values, .count = 20000);
        WRP_RUN(t, add_integer, (1), left, -1);
    }
}
