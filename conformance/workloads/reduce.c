#include "numbers.h"

WRP_WORKLOAD(known_totals) {
    wrp_view x = WRP_VALUES(t, wrp_case_input(t, "x", WRP_F32, 4), float, 1, 2, 3, 4, 0x1p24F, 1, 1, -0x1p24F);
    wrp_view out = wrp_case_output(t, "out", WRP_F32, 5);
    WRP_CALL(t, reduce, .out = entry(out, 0), .a = x);
    WRP_CALL(t, reduce, .out = part(out, 1, 2), .a = wrp_view_retype(x, WRP_F32, 2));
    WRP_CALL(t, reduce, .out = entry(out, 3), .a = part(x, 0, 2), .b = part(x, 2, 2));
    WRP_CALL(t, reduce, .out = entry(out, 4), .a = part(x, 0, 0));
    WRP_EXPECT(t, 0, out, float, 10, 4, 6, 11, 0);
    WRP_EXPECT(t, 1, entry(out, 0), float, 0);
}

/* (1 + 2^-12)^2 loses its last term when rounded, and would keep it in a fused multiply-add. */
WRP_WORKLOAD(products_are_rounded) {
    wrp_view a = WRP_VALUES(t, wrp_case_input(t, "a", WRP_F32, 2), float, -1, 1 + 0x1p-12F, 2, 3);
    wrp_view b = WRP_VALUES(t, wrp_case_table(t, "b", WRP_F32, 2), float, 1, 1 + 0x1p-12F),
             out = wrp_case_output(t, "out", WRP_F32, 1);
    WRP_CALL(t, reduce, .out = out, .a = a, .b = b);
    WRP_EXPECT(t, 0, out, float, 0x1p-11F);
}

static void reduce_both_types(wrp_case *t, int64_t count, uint32_t lanes, uint64_t rarity) {
    for (wrp_type type = WRP_F32; type <= WRP_F64; type++) {
        int64_t number = (count * 10 + lanes) * 10 + type;
        wrp_view a =
            wrp_view_retype(awkward_input(t, numbered("a", number).text, type, count * lanes, rarity), type, lanes);
        wrp_view b =
            wrp_view_retype(awkward_input(t, numbered("b", number).text, type, count * lanes, rarity), type, lanes);
        wrp_view out = wrp_case_output(t, numbered("out", number).text, type, lanes + 2);
        WRP_CALL(t, reduce, .out = part(out, 0, lanes), .a = a);
        WRP_CALL(t, reduce, .out = entry(out, lanes), .a = a, .b = b);
        WRP_CALL(t, reduce, .out = entry(out, lanes + 1), .a = wrp_view_slice(a, 0, 0, (count + 2) / 3, 3),
                 .b = wrp_view_slice(b, 0, 0, (count + 2) / 3, 0));
    }
}

WRP_WORKLOAD(sizes_lanes_and_strides) {
    static const int64_t counts[] = {0, 1, 2, 37, 1025};
    for (int i = 0; i < 5; i++)
        for (uint32_t lanes = 1; lanes < 10; lanes += 2) reduce_both_types(t, counts[i], lanes, NEVER);
}

WRP_WORKLOAD(large) {
    reduce_both_types(t, 100003, 1, NEVER);
}

WRP_WORKLOAD(nan_infinity_and_negative_zero) {
    for (int64_t count = 1; count < 7; count++)
        for (uint32_t lanes = 1; lanes < 8; lanes++) reduce_both_types(t, count, lanes, 3);
}

/* Scalar i is a NaN with the payload i + 1. The answers are those of Warp 1.17. */
WRP_WORKLOAD(which_nan_survives) {
    uint32_t singles[15];
    uint64_t doubles[15];
    for (uint32_t i = 0; i < 15; i++) singles[i] = 0x7fc00001 + i, doubles[i] = 0x7ff8000000000001U + i;
    wrp_view x = wrp_case_values(t, wrp_case_input(t, "x", WRP_F32, 15), singles, sizeof singles);
    wrp_view y = wrp_case_values(t, wrp_case_input(t, "y", WRP_F64, 15), doubles, sizeof doubles);
    wrp_view sums = wrp_case_output(t, "sums", WRP_F32, 9), wide = wrp_case_output(t, "wide", WRP_F64, 4);
    wrp_view threes = wrp_view_retype(part(x, 0, 9), WRP_F32, 3), fours = wrp_view_retype(part(x, 0, 12), WRP_F32, 4),
             fives = wrp_view_retype(x, WRP_F32, 5);
    WRP_CALL(t, reduce, .out = part(sums, 0, 3), .a = threes);
    WRP_CALL(t, reduce, .out = part(sums, 3, 4), .a = fours);
    WRP_CALL(t, reduce, .out = entry(sums, 7), .a = fours, .b = fours);
    WRP_CALL(t, reduce, .out = entry(sums, 8), .a = fives, .b = fives);
    WRP_CALL(t, reduce, .out = wide, .a = wrp_view_retype(part(y, 0, 12), WRP_F64, 4));
    WRP_EXPECT(t, 0, sums, uint32_t, singles[0], singles[1], singles[2], singles[8], singles[9], singles[10],
               singles[11], singles[11], singles[0]);
    WRP_EXPECT(t, 0, wide, uint64_t, doubles[0], doubles[1], doubles[10], doubles[11]);
}

/* The output is cleared first, and read back as it grows: 1, then 1 + 1, then 2 + 4. */
WRP_WORKLOAD(output_inside_an_input) {
    wrp_view x = WRP_VALUES(t, wrp_case_input(t, "x", WRP_F64, 3), double, 1, 100, 4, 2, 5, 7),
             y = wrp_case_input(t, "y", WRP_F32, 30);
    WRP_CALL(t, reduce, .out = entry(x, 1), .a = x);
    WRP_CALL(t, reduce, .out = part(y, 4, 3), .a = wrp_view_retype(part(y, 0, 15), WRP_F32, 3));
    WRP_CALL(t, reduce, .out = entry(y, 22), .a = part(y, 20, 10), .b = part(y, 15, 10));
    WRP_EXPECT(t, 0, x, double, 1, 6, 4);
}

/* Every partial sum is exact, so even a GPU, which adds in another order, must give the same bits. */
WRP_WORKLOAD(long_and_exact_in_any_order) {
    static const int64_t shapes[][2] = {{64, 1}, {65, 1}, {22, 3}, {90001, 1}, {700, 3}, {70, 64}, {70, 65}};
    for (int k = 0; k < 14; k++) {
        wrp_type type = k % 2 ? WRP_F64 : WRP_F32;
        int64_t count = shapes[k / 2][0];
        uint32_t lanes = (uint32_t)shapes[k / 2][1];
        wrp_view x = wrp_view_retype(small_integers(t, numbered("x", k).text, type, 2 * count * lanes), type, lanes);
        wrp_view out = wrp_case_output(t, numbered("out", k).text, type, lanes + 1);
        WRP_CALL(t, reduce, .out = part(out, 0, lanes), .a = wrp_view_slice(x, 0, 1, count, 2));
        WRP_CALL(t, reduce, .out = entry(out, lanes), .a = part(x, 0, count), .b = wrp_view_slice(x, 0, 0, count, 2));
    }
}

WRP_WORKLOAD(output_inside_a_long_input) {
    wrp_view x = small_integers(t, "x", WRP_F32, 900);
    WRP_CALL(t, reduce, .out = part(x, 150, 3), .a = wrp_view_retype(part(x, 0, 300), WRP_F32, 3));
    WRP_CALL(t, reduce, .out = entry(x, 800), .a = part(x, 300, 300), .b = part(x, 600, 300));
}
