/* Backward launches: adjoints, gradient pointers and the flag that retains a gradient. */
#include "common.h"

WRP_KERNEL(square, 1, (float, gain), (wrp_array, x), (wrp_array, y)) {
    F32(y, tid[0]) = gain * F32(x, tid[0]) * F32(x, tid[0]);
}

WRP_BACKWARD(square, 1, (float, gain), (wrp_array, x), (wrp_array, y)) {
    wrp_array x_grad = wrp_gradient(x, adj_x), y_grad = wrp_gradient(y, adj_y);
    F32(x_grad, tid[0]) += 2 * gain * F32(x, tid[0]) * F32(y_grad, tid[0]) + adj_gain;
    if (!(y.flags & WRP_ARRAY_RETAIN_GRAD)) F32(y_grad, tid[0]) = 0;
}

typedef struct variable {
    wrp_view value, grad;
} variable;

static void declare(wrp_case *t, variable *x, variable *y) {
    x->value = WRP_VALUES(t, wrp_case_input(t, "x", WRP_F32, 2), float, 1, -2, 3, 4);
    x->grad = zeroed(t, wrp_case_state(t, "x_grad", WRP_F32, 2));
    y->value = wrp_case_output(t, "y", WRP_F32, 2);
    y->grad = WRP_VALUES(t, wrp_case_input(t, "y_grad", WRP_F32, 2), float, 1, 10, 2, 2);
    WRP_RUN(t, square, (2), 3.0F, x->value, y->value);
}

WRP_WORKLOAD(explicit_adjoints) {
    variable x, y;
    declare(t, &x, &y);
    WRP_RUN_BACKWARD(t, square, (2), 3.0F, x.value, y.value, 0.5F, x.grad, y.grad);
    WRP_EXPECT(t, 0, x.grad, float, 6.5F, -119.5F);
    WRP_EXPECT(t, 0, y.grad, float, 0, 0);
}

WRP_WORKLOAD(gradient_pointers) {
    variable x, y;
    declare(t, &x, &y);
    WRP_RUN_BACKWARD(t, square, (2), 3.0F, wrp_view_with_grad(x.value, x.grad), wrp_view_with_grad(y.value, y.grad),
                     0.0F, WRP_NULL_ARRAY, WRP_NULL_ARRAY);
    WRP_EXPECT(t, 1, x.grad, float, 42, -72);
}

WRP_WORKLOAD(retained_gradient) {
    variable x, y;
    declare(t, &x, &y);
    y.value.flags = WRP_VIEW_RETAIN_GRAD;
    WRP_RUN_BACKWARD(t, square, (2), 3.0F, x.value, y.value, 0.0F, x.grad, y.grad);
    WRP_EXPECT(t, 0, y.grad, float, 1, 10);
}

WRP_WORKLOAD(gradients_in_one_arena) {
    wrp_view arena = wrp_case_input(t, "arena", WRP_F32, 64);
    wrp_view x = wrp_view_with_grad(part(arena, 3, 14), part(arena, 33, 14));
    wrp_view y = wrp_view_with_grad(part(arena, 50, 14), part(arena, 18, 14));
    x = wrp_view_slice(x, 0, 13, 7, -2);
    y = wrp_view_slice(y, 0, 1, 7, 2);
    WRP_RUN(t, square, (7), 0.5F, x, y);
    WRP_RUN_BACKWARD(t, square, (7), 0.5F, x, y, 0.0F, WRP_NULL_ARRAY, WRP_NULL_ARRAY);
}

WRP_KERNEL(pick, 1, (wrp_indexed_array, x), (uint8_t, gain), (wrp_array, y)) {
    F32(y, tid[0]) = (float)gain * WRP_INDEXED_AT(float, x, tid[0]);
}

WRP_BACKWARD(pick, 1, (wrp_indexed_array, x), (uint8_t, gain), (wrp_array, y)) {
    WRP_ATOMIC_ADD(F32(adj_x.array, x.indices[0][tid[0]]), (float)(gain + adj_gain) * F32(adj_y, tid[0]));
}

/* The adjoint of an indexed array is shorter than the array, and the adjoints after it must not move up. */
WRP_WORKLOAD(indexed_argument_first) {
    variable x, y;
    declare(t, &x, &y);
    wrp_view list = WRP_VALUES(t, wrp_case_input(t, "list", WRP_I32, 2), int32_t, 1, 0, 1, 1);
    WRP_RUN(t, pick, (2), wrp_arg_indexed(x.value, &list), WRP_VALUE(uint8_t, 2), y.value);
    WRP_RUN_BACKWARD(t, pick, (2), wrp_arg_indexed(x.value, &list), WRP_VALUE(uint8_t, 2), y.value, x.grad,
                     WRP_VALUE(uint8_t, 5), y.grad);
    WRP_EXPECT(t, 0, x.grad, float, 70, 7);
}

typedef struct weighted {
    float weight;
    wrp_array values;
} weighted;

WRP_KERNEL(weigh, 2, (weighted, x), (wrp_array, y)) {
    F32(y, tid[0], tid[1]) = x.weight * F32(x.values, tid[0], tid[1]);
}

WRP_BACKWARD(weigh, 2, (weighted, x), (wrp_array, y)) {
    F32(adj_x.values, tid[0], tid[1]) += x.weight * F32(adj_y, tid[0], tid[1]);
}

WRP_WORKLOAD(struct_adjoint_at_rank_2) {
    wrp_view x = WRP_SHAPED(wrp_case_input(t, "x", WRP_F32, 15), 3, 5),
             y = WRP_SHAPED(wrp_case_output(t, "y", WRP_F32, 15), 3, 5);
    wrp_view x_grad = WRP_SHAPED(wrp_case_state(t, "x_grad", WRP_F32, 15), 3, 5);
    WRP_RUN(t, weigh, (3, 5), WRP_STRUCT(1.5F, x), y);
    WRP_RUN_BACKWARD(t, weigh, (3, 5), WRP_STRUCT(1.5F, x), y, WRP_STRUCT(0.0F, x_grad), y);
}
