/* Launch shapes, and how kernels are found. */
#include "common.h"

WRP_WORKLOAD(rank_1) {
    wrp_view x = WRP_VALUES(t, wrp_case_input(t, "x", WRP_F32, 3), float, 1, 2, 3, 4, 5, 6);
    wrp_view y = WRP_VALUES(t, wrp_case_state(t, "y", WRP_F32, 3), float, 8, 0, -8);
    WRP_RUN(t, blend, (3), 2.0F, x, y);
    WRP_EXPECT(t, 0, y, float, 6, 4, 2);
    WRP_EXPECT(t, 1, y, float, 11, 12, 13);
}

WRP_KERNEL(grid_2, 2, (wrp_array, base), (wrp_array, out)) {
    I32(out, tid[0], tid[1]) = I32(base, 0) + 10 * tid[0] + tid[1];
}

WRP_KERNEL(grid_3, 3, (wrp_array, base), (wrp_array, out)) {
    I32(out, tid[0], tid[1], tid[2]) = I32(base, 0) + 100 * tid[0] + 10 * tid[1] + tid[2];
}

WRP_KERNEL(grid_4, 4, (wrp_array, base), (wrp_array, out)) {
    I32(out, tid[0], tid[1], tid[2], tid[3]) = I32(base, 0) + 1000 * tid[0] + 100 * tid[1] + 10 * tid[2] + tid[3];
}

static wrp_view grid_base(wrp_case *t) {
    return WRP_VALUES(t, wrp_case_input(t, "base", WRP_I32, 1), int32_t, 0, 50000, -70000);
}

WRP_WORKLOAD(rank_2) {
    wrp_view out = wrp_case_output(t, "out", WRP_I32, 6), base = grid_base(t);
    WRP_RUN(t, grid_2, (2, 3), base, WRP_SHAPED(out, 2, 3));
    WRP_EXPECT(t, 0, out, int32_t, 0, 1, 2, 10, 11, 12);
}

WRP_WORKLOAD(rank_3) {
    wrp_view out = wrp_case_output(t, "out", WRP_I32, 60), base = grid_base(t);
    WRP_RUN(t, grid_3, (3, 4, 5), base, WRP_SHAPED(out, 3, 4, 5));
    WRP_EXPECT(t, 0, part(out, 18, 4), int32_t, 33, 34, 100, 101);
}

WRP_WORKLOAD(rank_4) {
    wrp_view out = wrp_case_output(t, "out", WRP_I32, 210), base = grid_base(t);
    WRP_RUN(t, grid_4, (2, 3, 7, 5), base, WRP_SHAPED(out, 2, 3, 7, 5));
    WRP_EXPECT(t, 1, part(out, 104, 2), int32_t, 50264, 51000);
}

WRP_WORKLOAD(axes_of_one) {
    wrp_view out = wrp_case_output(t, "out", WRP_I32, 6), base = grid_base(t);
    WRP_RUN(t, grid_4, (1, 3, 1, 2), base, WRP_SHAPED(out, 1, 3, 1, 2));
    WRP_EXPECT(t, 0, out, int32_t, 0, 1, 100, 101, 200, 201);
}

WRP_KERNEL(count_visits, 2, (wrp_array, visits)) {
    WRP_ATOMIC_ADD(I32(visits, tid[0], tid[1]), 1);
}

WRP_WORKLOAD(repeated_threads) {
    wrp_view visits = zeroed(t, wrp_case_state(t, "visits", WRP_I32, 6));
    wrp_arg arg = wrp_arg_array(WRP_SHAPED(visits, 2, 3));
    wrp_case_launch(t, &WRP_SIZED(wrp_launch_desc, .kernel = "count_visits", .rank = 2, .extents = {2, 3}, .repeat = 5,
                                  .args = &arg, .arg_count = 1));
    WRP_EXPECT(t, 1, visits, int32_t, 10, 10, 10, 10, 10, 10);
}

/* The narrowing is what is tested. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
WRP_KERNEL(add_wider_amounts, 1, (wrp_array, x), (wrp_array, y), (wrp_array, n)) {
    WRP_ATOMIC_ADD(F32(y, tid[0]), 0.1 * F32(x, tid[0]));
    WRP_ATOMIC_ADD(I32(n, tid[0]), -0.5F);
}
#pragma GCC diagnostic pop

/* As with +=, the sum is made in the wider type and rounded once. */
WRP_WORKLOAD(atomic_add_of_another_type) {
    wrp_view x = wrp_case_input(t, "x", WRP_F32, 200), y = wrp_case_state(t, "y", WRP_F32, 200);
    wrp_view n = wrp_case_range(t, wrp_case_input(t, "n", WRP_I32, 200), 5, 5);
    WRP_RUN(t, add_wider_amounts, (200), x, y, n);
    WRP_EXPECT(t, 0, entry(n, 0), int32_t, 4);
}

WRP_KERNEL(idle, 1) {}

WRP_WORKLOAD(no_threads_and_no_parameters) {
    wrp_view x = wrp_case_input(t, "x", WRP_F32, 5), y = wrp_case_state(t, "y", WRP_F32, 5);
    WRP_RUN(t, blend, (0), 9.0F, x, y);
    WRP_RUN(t, idle, (3));
    WRP_RUN(t, blend, (5), 1.0F, x, y);
}

WRP_WORKLOAD(scalars_differ_between_launches) {
    wrp_view x = wrp_case_input(t, "x", WRP_F32, 33), y = wrp_case_state(t, "y", WRP_F32, 33);
    for (int i = 0; i < 300; i++) WRP_RUN(t, blend, (33 - i % 7), 0.01F * (float)i, x, y);
}

static void use_both_modules(wrp_case *t) {
    wrp_view x = WRP_VALUES(t, wrp_case_input(t, "x", WRP_F32, 1), float, 3, 5);
    wrp_view y = wrp_case_output(t, "y", WRP_F32, 3);
    WRP_RUN(t, scale, (1), 2.0F, x, entry(y, 0));
    wrp_case_module(t, "modules/same_names.c");
    WRP_RUN(t, scale, (1), 2.0F, x, entry(y, 1));
    wrp_case_module(t, NULL);
    WRP_RUN(t, scale, (1), 4.0F, x, entry(y, 2));
    WRP_EXPECT(t, 0, y, float, 6, 106, 12);
}

WRP_WORKLOAD(one_name_in_two_modules) {
    use_both_modules(t);
}

WRP_WORKLOAD(shared_libraries) {
    wrp_case_options(t, WRP_CASE_SHARED_LIBRARY);
    use_both_modules(t);
}

WRP_WORKLOAD(modules_from_memory) {
    wrp_case_options(t, WRP_CASE_FROM_MEMORY);
    use_both_modules(t);
}

WRP_WORKLOAD(shared_libraries_from_memory) {
    wrp_case_options(t, WRP_CASE_SHARED_LIBRARY | WRP_CASE_FROM_MEMORY);
    use_both_modules(t);
}

WRP_WORKLOAD(cubins) {
    wrp_case_options(t, WRP_CASE_CUBIN);
    use_both_modules(t);
}

WRP_WORKLOAD(few_small_blocks) {
    wrp_view visits = zeroed(t, wrp_case_state(t, "visits", WRP_I32, 3000));
    wrp_arg arg = wrp_arg_array(WRP_SHAPED(visits, 30, 100));
    wrp_case_launch(t,
                    &WRP_SIZED(wrp_launch_desc, .kernel = "count_visits", .rank = 2, .extents = {30, 100}, .repeat = 3,
                               .args = &arg, .arg_count = 1, .block_size = 48, .max_blocks = 5, .shared_size = 60000));
    WRP_EXPECT(t, 0, entry(visits, 2999), int32_t, 3);
}
