/* Modules that are saved as source, and compiled by whichever device loads them. */
#include "common.h"

#define PORTABLE "modules/portable/kernels.c"

static void count_down_squares(wrp_case *t) {
    wrp_view left = GIVEN(t, "left", 1, 3, 0, 2, 1), total = KEPT(t, "total", 1, 0);
    wrp_case_source_module(t, PORTABLE);
    WRP_WHILE (t, left) {
        WRP_RUN(t, add_square, (1), left, total);
        WRP_RUN(t, add_integer, (1), left, 1);
    }
    WRP_EXPECT(t, 0, total, int32_t, 14);
    WRP_EXPECT(t, 3, total, int32_t, 20);
}

WRP_WORKLOAD(loop) {
    wrp_case_options(t, WRP_CASE_DAMAGED_FILES | WRP_CASE_FROM_MEMORY);
    count_down_squares(t);
}

WRP_WORKLOAD(loop_saved_on_the_cpu) {
    wrp_case_options(t, WRP_CASE_SAVED_ON_CPU);
    count_down_squares(t);
}

/* The square of 1 + 2^-12 rounds to 1 + 2^-11, so only a fused multiply and add would leave 2^-24. */
WRP_WORKLOAD(floats_round_alike_on_every_device) {
    wrp_case_options(t, WRP_CASE_SAVED_ON_CPU);
    wrp_view factors = WRP_VALUES(t, wrp_case_input(t, "factors", WRP_F32, 2), float, 1 + 0x1p-12F, -4);
    wrp_view out = wrp_case_output(t, "out", WRP_F32, 4);
    wrp_case_source_module(t, PORTABLE);
    WRP_RUN(t, square_and_add, (2, 2), WRP_STRUCT(factors, -1 - 0x1p-11F), WRP_SHAPED(out, 2, 2));
    WRP_EXPECT(t, 0, part(out, 0, 2), float, 0, 15 - 0x1p-11F);
    WRP_EXPECT(t, 0, entry(out, 3), float, 2);
}

WRP_WORKLOAD(backward_and_array_operations_saved_on_the_cpu) {
    wrp_case_options(t, WRP_CASE_SAVED_ON_CPU | WRP_CASE_WARMED_UP);
    wrp_view x = wrp_case_rebind(t, GIVEN(t, "x", 3, 1, 2, 3)), y = blank(t, "y", WRP_I32, 3);
    wrp_view slopes = wrp_case_output(t, "slopes", WRP_I32, 3), sums = wrp_case_alloc(t, "sums", WRP_I32, 3, 0);
    wrp_case_source_module(t, PORTABLE);
    WRP_RUN(t, add_square, (3), x, y);
    WRP_CALL(t, scan, .dst = sums, .src = y, .flags = WRP_SCAN_INCLUSIVE);
    wrp_case_fill_byte(t, slopes, 0);
    WRP_RUN_BACKWARD(t, add_square, (3), x, y, slopes, sums);
    WRP_EXPECT(t, 0, slopes, int32_t, 2, 20, 84);
}

WRP_WORKLOAD(beside_a_native_module_and_in_a_loaded_child) {
    wrp_view x = GIVEN(t, "x", 2, 1, 2);
    WRP_RUN(t, add_integer, (2), x, 100);
    wrp_case_source_module(t, PORTABLE);
    WRP_RUN(t, add_integer, (1), x, 30);
    WRP_LOADED_CHILD(t, "inner") WRP_RUN(t, add_integer, (2), x, 5);
    WRP_EXPECT(t, 0, x, int32_t, 66, 97);
}
