/* Capture state, and bindings that move. */
#include "common.h"

typedef struct smoother {
    wrp_view x, y, left;
} smoother;

/* A little of everything, for workloads whose point is how it is captured or launched. */
static smoother smooth(wrp_case *t) {
    smoother s = {.x = wrp_case_input(t, "x", WRP_F32, 20)};
    s.y = wrp_case_state(t, "y", WRP_F32, 20);
    s.left = WRP_VALUES(t, wrp_case_input(t, "left", WRP_I32, 1), int32_t, 3, 0, 7, 1, 2, 5);
    wrp_view scaled = wrp_case_alloc(t, "scaled", WRP_F32, 20, 0);
    wrp_case_copy(t, part(scaled, 0, 10), part(s.x, 10, 10));
    WRP_WHILE (t, s.left) {
        WRP_RUN(t, blend, (20), 0.5F, scaled, s.y);
        WRP_RUN(t, blend, (15), 0.25F, part(s.x, 5, 15), part(s.y, 2, 15));
        WRP_RUN(t, add_integer, (1), s.left, -1);
    }
    wrp_case_fill(t, part(s.y, 18, 2), &(float){1.5F}, sizeof(float));
    wrp_case_release(t, scaled);
    return s;
}

WRP_WORKLOAD(callback_form) {
    wrp_case_options(t, WRP_CASE_CALLBACK);
    smooth(t);
}

WRP_WORKLOAD(after_aborts_and_failures) {
    wrp_case_options(t, WRP_CASE_AFTER_FAILURES);
    smooth(t);
}

WRP_WORKLOAD(beside_other_threads_and_devices) {
    wrp_case_options(t, WRP_CASE_BUSY_PROCESS);
    smooth(t);
}

WRP_WORKLOAD(device_without_capture) {
    wrp_case_options(t, WRP_CASE_NO_CAPTURE);
    smooth(t);
}

WRP_WORKLOAD(after_damaged_copies_of_its_file) {
    wrp_case_options(t, WRP_CASE_DAMAGED_FILES);
    smooth(t);
}

WRP_WORKLOAD(after_a_sibling_with_other_values) {
    wrp_case_options(t, WRP_CASE_SIBLING);
    WRP_RUN(t, blend, (9), 0.5F, wrp_case_input(t, "x", WRP_F32, 9), wrp_case_state(t, "y", WRP_F32, 9));
}

WRP_WORKLOAD(in_a_disturbed_process) {
    wrp_case_options(t, WRP_CASE_REUSED_MEMORY | WRP_CASE_LARGER_WORK);
    wrp_case_load_later(t, "modules/same_names.c");
    smooth(t);
    WRP_CALL(t, radix_sort, .keys = wrp_case_input(t, "keys", WRP_I32, 20),
             .values = wrp_case_input(t, "values", WRP_I32, 20), .count = 10);
}

WRP_WORKLOAD(warmed_up_and_three_steps_in_a_row) {
    wrp_case_options(t, WRP_CASE_WARMED_UP);
    wrp_case_rounds(t, 40, 3);
    wrp_view count = wrp_case_rebind(t, zeroed(t, wrp_case_state(t, "count", WRP_I32, 1)));
    WRP_RUN(t, add_integer, (1), count, 1);
    WRP_EXPECT(t, 0, count, int32_t, 4);
    WRP_EXPECT(t, 9, count, int32_t, 31);
}

WRP_WORKLOAD(paused_work_happens_once) {
    wrp_view count = zeroed(t, wrp_case_state(t, "count", WRP_I32, 1));
    WRP_RUN(t, add_integer, (1), count, 1);
    WRP_PAUSED (t) WRP_RUN(t, add_integer, (1), count, 100);
    WRP_RUN(t, add_integer, (1), count, 10);
    WRP_EXPECT(t, 0, count, int32_t, 111);
    WRP_EXPECT(t, 2, count, int32_t, 133);
}

WRP_WORKLOAD(paused_inside_a_body) {
    wrp_view left = WRP_VALUES(t, wrp_case_input(t, "left", WRP_I32, 1), int32_t, 2, 1, 4);
    wrp_view setup = WRP_VALUES(t, wrp_case_table(t, "setup", WRP_I32, 2), int32_t, 3, 0);
    wrp_view out = wrp_case_output(t, "out", WRP_I32, 2);
    WRP_DO_WHILE (t, left) {
        WRP_PAUSED (t)
            WRP_WHILE (t, entry(setup, 0)) {
                WRP_RUN(t, add_integer, (1), entry(setup, 0), -1);
                WRP_RUN(t, add_integer, (1), entry(setup, 1), 5);
            }
        WRP_RUN(t, add_integer, (1), left, -1);
        wrp_case_copy(t, out, setup);
    }
    WRP_EXPECT(t, 2, out, int32_t, 0, 15);
}

WRP_WORKLOAD(rebound_input) {
    wrp_case_rebind(t, smooth(t).x);
}

WRP_WORKLOAD(rebound_state) {
    wrp_view y = wrp_case_rebind(t, smooth(t).y);
    wrp_case_bind(t, "also y", y);
}

WRP_WORKLOAD(rebound_loop_counter) {
    wrp_case_rebind(t, smooth(t).left);
}

WRP_KERNEL(gather_into_gradient, 1, (wrp_indexed_array, x)) {
    wrp_array grad = x.array;
    grad.data = grad.grad;
    F32(grad, tid[0]) = WRP_INDEXED_AT(float, x, tid[0]);
}

WRP_WORKLOAD(rebound_gradient_and_indices) {
    wrp_view x = wrp_case_rebind(t, wrp_case_input(t, "x", WRP_F32, 8));
    wrp_view grad = wrp_case_rebind(t, wrp_case_output(t, "grad", WRP_F32, 8));
    wrp_view list = part(wrp_case_rebind(t, wrp_case_range(t, wrp_case_input(t, "list", WRP_I32, 9), 0, 8)), 3, 6);
    WRP_RUN(t, gather_into_gradient, (6), wrp_arg_indexed(wrp_view_with_grad(x, grad), &list));
}
