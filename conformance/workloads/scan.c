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
