#include "numbers.h"

static const wrp_type types[] = {WRP_I32, WRP_I64, WRP_F32, WRP_F64};

WRP_WORKLOAD(known_totals) {
    wrp_view x = WRP_VALUES(t, wrp_case_input(t, "x", WRP_I32, 4), int32_t, 3, -1, 4, 1, INT32_MAX, 1, 1, -2);
    wrp_view with = wrp_case_output(t, "with", WRP_I32, 4), without = wrp_case_output(t, "without", WRP_I32, 4);
    WRP_CALL(t, scan, .dst = with, .src = x, .flags = WRP_SCAN_INCLUSIVE);
    WRP_CALL(t, scan, .dst = without, .src = x);
    WRP_EXPECT(t, 0, with, int32_t, 3, 2, 6, 7);
    WRP_EXPECT(t, 0, without, int32_t, 0, 3, 2, 6);
    WRP_EXPECT(t, 1, with, int32_t, INT32_MAX, INT32_MIN, INT32_MIN + 1, INT32_MAX);
}

/* Each 1 is lost against 2^24, as it would not be in a wider total or in pairs. The total starts at +0. */
WRP_WORKLOAD(floats_round_at_each_step) {
    wrp_view x =
        WRP_VALUES(t, wrp_case_input(t, "x", WRP_F32, 5), float, -0.0F, 0x1p24F, 1, 1, -0x1p24F, 1, 2, 3, 4, 5);
    WRP_CALL(t, scan, .dst = x, .src = x, .flags = WRP_SCAN_INCLUSIVE);
    WRP_EXPECT(t, 0, x, float, 0, 0x1p24F, 0x1p24F, 0x1p24F, 0);
}

static void scan_every_type(wrp_case *t, int64_t count, uint64_t rarity) {
    for (int i = 0; i < 4; i++) {
        wrp_view x = awkward_input(t, numbered("x", 10 * count + i).text, types[i], count, rarity);
        wrp_view y = wrp_case_output(t, numbered("y", 10 * count + i).text, types[i], 2 * count);
        WRP_CALL(t, scan, .dst = part(y, 0, count), .src = x, .flags = WRP_SCAN_INCLUSIVE);
        WRP_CALL(t, scan, .dst = part(y, count, count), .src = x);
    }
}

WRP_WORKLOAD(small_sizes) {
    static const int64_t counts[] = {0, 1, 2, 7, 33, 1023};
    for (int i = 0; i < 6; i++) scan_every_type(t, counts[i], NEVER);
}

WRP_WORKLOAD(large) {
    scan_every_type(t, 70001, NEVER);
}

WRP_WORKLOAD(nan_infinity_and_negative_zero) {
    for (int64_t count = 3; count < 12; count++) scan_every_type(t, count, 2);
}

WRP_WORKLOAD(lanes_and_strides) {
    for (int i = 0; i < 4; i++) {
        wrp_view x = wrp_view_retype(awkward_input(t, numbered("x", i).text, types[i], 120, NEVER), types[i], 3);
        wrp_view y = wrp_view_retype(wrp_case_output(t, numbered("y", i).text, types[i], 300), types[i], 3);
        WRP_CALL(t, scan, .dst = wrp_view_slice(y, 0, 2, 20, 3), .src = wrp_view_slice(x, 0, 1, 20, 2),
                 .flags = WRP_SCAN_INCLUSIVE);
        WRP_CALL(t, scan, .dst = part(y, 70, 9), .src = wrp_view_slice(x, 0, 5, 9, 0));
        WRP_CALL(t, scan, .dst = wrp_view_slice(y, 0, 80, 9, 0), .src = part(x, 0, 9));
        WRP_CALL(t, scan, .dst = WRP_SHAPED(part(y, 88, 12), 3, 4), .src = WRP_SHAPED(part(x, 4, 12), 2, 6));
    }
}

WRP_WORKLOAD(in_place_and_overlapping) {
    for (int i = 0; i < 4; i++) {
        wrp_view x = awkward_input(t, numbered("x", i).text, types[i], 90, NEVER);
        WRP_CALL(t, scan, .dst = part(x, 0, 20), .src = part(x, 0, 20));
        WRP_CALL(t, scan, .dst = part(x, 22, 20), .src = part(x, 21, 20), .flags = WRP_SCAN_INCLUSIVE);
        WRP_CALL(t, scan, .dst = wrp_view_retype(part(x, 50, 30), types[i], 2),
                 .src = wrp_view_retype(part(x, 53, 30), types[i], 2));
    }
}

/* Every partial sum of these is exact, so even a GPU, which adds in another order, must give the same bits. */
static wrp_view whole_numbers(wrp_case *t, const char *stem, int i, int64_t count, uint32_t lanes) {
    return wrp_view_retype(small_integers(t, numbered(stem, i).text, types[i], count * lanes), types[i], lanes);
}

WRP_WORKLOAD(long_and_exact_in_any_order) {
    static const int64_t shapes[][2] = {{64, 1}, {65, 1}, {40001, 1}, {700, 3}, {70, 64}, {70, 65}};
    for (int i = 0; i < 4; i++) {
        for (int k = 0; k < 6; k++) {
            int64_t count = shapes[k][0];
            uint32_t lanes = (uint32_t)shapes[k][1];
            wrp_view x = whole_numbers(t, numbered("x", k).text, i, count, lanes);
            wrp_view y = wrp_case_output(t, numbered("y", 10 * k + i).text, types[i], 3 * count * lanes);
            y = wrp_view_retype(y, types[i], lanes);
            WRP_CALL(t, scan, .dst = wrp_view_slice(y, 0, 1, count, 2), .src = x);
            WRP_CALL(t, scan, .dst = part(y, 2 * count, count), .src = x, .flags = WRP_SCAN_INCLUSIVE);
        }
    }
}

/* In place, two fields of one record, and then five ways in which a result feeds a later step. */
WRP_WORKLOAD(long_and_overlapping) {
    for (int i = 0; i < 4; i++) {
        wrp_view x = whole_numbers(t, "x", i, 1500, 1), pairs = wrp_view_retype(part(x, 1000, 500), types[i], 2);
        WRP_CALL(t, scan, .dst = part(x, 0, 100), .src = part(x, 0, 100));
        WRP_CALL(t, scan, .dst = wrp_view_slice(x, 0, 101, 100, 2), .src = wrp_view_slice(x, 0, 100, 100, 2));
        WRP_CALL(t, scan, .dst = part(x, 390, 100), .src = part(x, 300, 100), .flags = WRP_SCAN_INCLUSIVE);
        WRP_CALL(t, scan, .dst = wrp_view_slice(x, 0, 500, 70, 2), .src = part(x, 500, 70));
        WRP_CALL(t, scan, .dst = wrp_view_slice(x, 0, 700, 100, 0), .src = part(x, 710, 100));
        WRP_CALL(t, scan, .dst = part(pairs, 0, 100), .src = wrp_view_retype(part(x, 999, 200), types[i], 2));
        wrp_view records = wrp_view_retype(whole_numbers(t, "records", i, 604, 1), types[i], 2);
        wrp_view shifted = wrp_view_retype(part(wrp_view_retype(records, types[i], 1), 3, 600), types[i], 2);
        WRP_CALL(t, scan, .dst = wrp_view_slice(records, 0, 0, 100, 2), .src = wrp_view_slice(shifted, 0, 0, 100, 2));
    }
}

WRP_WORKLOAD(long_run_of_negative_zeros) {
    wrp_view x = wrp_case_output(t, "x", WRP_F32, 200), total = wrp_case_output(t, "total", WRP_F32, 2);
    wrp_case_fill(t, x, &(float){-0.0F}, sizeof(float));
    WRP_CALL(t, reduce, .out = entry(total, 0), .a = x);
    WRP_CALL(t, reduce, .out = entry(total, 1), .a = x, .b = zeroed(t, wrp_case_table(t, "zeros", WRP_F32, 200)));
    WRP_CALL(t, scan, .dst = x, .src = x, .flags = WRP_SCAN_INCLUSIVE);
    WRP_EXPECT(t, 0, entry(x, 199), uint32_t, 0);
    WRP_EXPECT(t, 0, total, uint32_t, 0, 0);
}
