/* Programs of the kind that people capture. */
#include "common.h"

#include <math.h>

/* ---- The wave equation on a square with fixed edges ---- */

enum {
    SIDE = 48,
    CELLS = SIDE * SIDE
};

WRP_KERNEL(wave_step, 2, (wrp_array, now), (wrp_array, before), (float, courant_squared)) {
    int i = tid[0] + 1, j = tid[1] + 1;
    float centre = F32(now, i, j);
    float laplacian = F32(now, i - 1, j) + F32(now, i + 1, j) + F32(now, i, j - 1) + F32(now, i, j + 1) - 4 * centre;
    F32(before, i, j) = 2 * centre - F32(before, i, j) + courant_squared * laplacian;
}

WRP_KERNEL(drop, 1, (wrp_array, places), (wrp_array, heights), (wrp_array, field)) {
    WRP_ATOMIC_ADD(F32(field, I32(places, tid[0], 0), I32(places, tid[0], 1)), F32(heights, tid[0]));
}

WRP_WORKLOAD(wave_solver) {
    wrp_view a = WRP_SHAPED(zeroed(t, wrp_case_state(t, "height", WRP_F32, CELLS)), SIDE, SIDE);
    wrp_view b = WRP_SHAPED(zeroed(t, wrp_case_table(t, "previous", WRP_F32, CELLS)), SIDE, SIDE);
    wrp_view place = WRP_VALUES(t, wrp_case_input(t, "place", WRP_I32, 2), int32_t, 24, 24, 5, 40, 30, 2, 46, 46);
    wrp_view height = WRP_VALUES(t, wrp_case_input(t, "drop", WRP_F32, 1), float, 1, -0.7F, 2.3F);
    WRP_RUN(t, drop, (1), WRP_SHAPED(place, 1, 2), height, a);
    for (int step = 0; step < 16; step++)
        WRP_RUN(t, wave_step, (SIDE - 2, SIDE - 2), step % 2 ? b : a, step % 2 ? a : b, 0.25F);
    /* The front moves a cell each step, and shrinks by the square of the Courant number: 16 cells on, it is 4^-16. */
    WRP_EXPECT(t, 0, part(wrp_view_select(a, 0, 24), 40, 2), float, 0x1p-32F, 0);
}

/* ---- Conjugate gradient on a tridiagonal system, until the residual is small ---- */

enum {
    UNKNOWNS = 64
};
enum {
    RR,
    PAP,
    RR_NEXT,
    SCALAR_COUNT
};

WRP_KERNEL(apply_matrix, 1, (wrp_array, x), (wrp_array, y)) {
    int i = tid[0];
    F64(y, i) = 2.5 * F64(x, i) - (i ? F64(x, i - 1) : 0) - (i + 1 < x.shape[0] ? F64(x, i + 1) : 0);
}

/* One thread, so that the order of additions is the same on every device. */
WRP_KERNEL(dot, 1, (wrp_array, a), (wrp_array, b), (wrp_array, out)) {
    double sum = 0;
    for (int i = 0; i < a.shape[0]; i++) sum += F64(a, i) * F64(b, i);
    F64(out, 0) = sum;
}

WRP_KERNEL(cg_advance, 1, (wrp_array, scalars), (wrp_array, p), (wrp_array, ap), (wrp_array, x), (wrp_array, r)) {
    double alpha = F64(scalars, RR) / F64(scalars, PAP);
    F64(x, tid[0]) += alpha * F64(p, tid[0]);
    F64(r, tid[0]) -= alpha * F64(ap, tid[0]);
}

WRP_KERNEL(cg_turn, 1, (wrp_array, scalars), (wrp_array, r), (wrp_array, p)) {
    F64(p, tid[0]) = F64(r, tid[0]) + F64(scalars, RR_NEXT) / F64(scalars, RR) * F64(p, tid[0]);
}

WRP_KERNEL(exceeds, 1, (wrp_array, value), (double, bound), (wrp_array, flag)) {
    I32(flag, 0) = F64(value, 0) > bound;
}

WRP_KERNEL(count_misses, 1, (wrp_array, got), (wrp_array, wanted), (wrp_array, misses)) {
    if (!(fabs(F64(got, tid[0]) - F64(wanted, tid[0])) < 1e-9)) WRP_ATOMIC_ADD(I32(misses, 0), 1);
}

WRP_WORKLOAD(conjugate_gradient) {
    wrp_view b = wrp_case_input(t, "b", WRP_F64, UNKNOWNS), x = wrp_case_output(t, "x", WRP_F64, UNKNOWNS);
    wrp_view turns = wrp_case_output(t, "turns", WRP_I32, 1), misses = wrp_case_output(t, "misses", WRP_I32, 1);
    wrp_view r = wrp_case_alloc(t, "r", WRP_F64, UNKNOWNS, WRP_ALLOC_UNINITIALIZED);
    wrp_view p = wrp_case_alloc(t, "p", WRP_F64, UNKNOWNS, WRP_ALLOC_UNINITIALIZED);
    wrp_view ap = wrp_case_alloc(t, "ap", WRP_F64, UNKNOWNS, WRP_ALLOC_UNINITIALIZED);
    wrp_view scalars = wrp_case_alloc(t, "scalars", WRP_F64, SCALAR_COUNT, 0),
             go_on = wrp_case_alloc(t, "go on", WRP_I32, 1, 0);
    wrp_case_fill_byte(t, x, 0);
    wrp_case_fill_byte(t, turns, 0);
    wrp_case_fill_byte(t, misses, 0);
    wrp_case_copy(t, r, b);
    wrp_case_copy(t, p, b);
    WRP_RUN(t, dot, (1), r, r, entry(scalars, RR));
    WRP_RUN(t, exceeds, (1), entry(scalars, RR), 1e-22, go_on);
    WRP_WHILE (t, go_on) {
        WRP_RUN(t, apply_matrix, (UNKNOWNS), p, ap);
        WRP_RUN(t, dot, (1), p, ap, entry(scalars, PAP));
        WRP_RUN(t, cg_advance, (UNKNOWNS), scalars, p, ap, x, r);
        WRP_RUN(t, dot, (1), r, r, entry(scalars, RR_NEXT));
        WRP_RUN(t, cg_turn, (UNKNOWNS), scalars, r, p);
        wrp_case_copy(t, entry(scalars, RR), entry(scalars, RR_NEXT));
        WRP_RUN(t, exceeds, (1), entry(scalars, RR), 1e-22, go_on);
        WRP_RUN(t, add_integer, (1), turns, 1);
    }
    WRP_RUN(t, apply_matrix, (UNKNOWNS), x, ap);
    WRP_RUN(t, count_misses, (UNKNOWNS), ap, b, misses);
    for (unsigned round = 0; round < 4; round++) WRP_EXPECT(t, round, misses, int32_t, 0);
}

/* ---- A training step of a network with one hidden layer, with momentum ---- */

/* One thread for each sample, so that no two add to one gradient of x. */
WRP_KERNEL(dense, 1, (wrp_array, x), (wrp_array, weights), (int32_t, rectify), (wrp_array, y)) {
    for (int j = 0; j < weights.shape[1]; j++) {
        float sum = 0;
        for (int k = 0; k < weights.shape[0]; k++) sum += F32(x, tid[0], k) * F32(weights, k, j);
        F32(y, tid[0], j) = rectify && sum < 0 ? 0 : sum;
    }
}

WRP_BACKWARD(dense, 1, (wrp_array, x), (wrp_array, weights), (int32_t, rectify), (wrp_array, y)) {
    wrp_array x_grad = wrp_gradient(x, adj_x), weights_grad = wrp_gradient(weights, adj_weights);
    for (int j = 0; j < weights.shape[1]; j++) {
        float flow = rectify && F32(y, tid[0], j) <= 0 ? 0 : F32(wrp_gradient(y, adj_y), tid[0], j);
        for (int k = 0; k < weights.shape[0]; k++) {
            WRP_ATOMIC_ADD(F32(weights_grad, k, j), flow * F32(x, tid[0], k));
            if (x_grad.data) F32(x_grad, tid[0], k) += flow * F32(weights, k, j);
        }
    }
}

WRP_KERNEL(squared_error, 1, (wrp_array, y), (wrp_array, target), (wrp_array, loss)) {
    float error = F32(y, tid[0], 0) - F32(target, tid[0]);
    WRP_ATOMIC_ADD(F32(loss, 0), error * error);
}

WRP_BACKWARD(squared_error, 1, (wrp_array, y), (wrp_array, target), (wrp_array, loss)) {
    F32(wrp_gradient(y, adj_y), tid[0], 0) += 2 * (F32(y, tid[0], 0) - F32(target, tid[0])) * F32(adj_loss, 0);
}

WRP_KERNEL(descend, 1, (wrp_array, grad), (wrp_array, velocity), (float, rate), (wrp_array, weights)) {
    F32(velocity, tid[0]) = 0.5F * F32(velocity, tid[0]) + F32(grad, tid[0]);
    F32(weights, tid[0]) -= rate * F32(velocity, tid[0]);
}

/* With a batch of one, there is only one order. */
static wrp_view summed_over_batch(wrp_case *t, wrp_view view, int64_t batch, double absolute) {
    if (batch == 1) return view;
    return wrp_case_gpu_tolerance(t, view, absolute, 1e-5,
                                  "a batch's threads add to the gradients in any order, and the weights carry that on");
}

static wrp_view activation(wrp_case *t, const char *name, const char *grad_name, int64_t rows, int64_t columns) {
    wrp_view value = wrp_case_alloc(t, name, WRP_F32, rows * columns, WRP_ALLOC_UNINITIALIZED);
    wrp_view grad = summed_over_batch(t, wrp_case_alloc(t, grad_name, WRP_F32, rows * columns, 0), rows, 1e-5);
    return WRP_SHAPED(wrp_view_with_grad(summed_over_batch(t, value, rows, 1e-5), grad), rows, columns);
}

/* Both layers' weights are in one flat block. Returns the loss. */
static wrp_view train(wrp_case *t, wrp_view x, wrp_view target, wrp_view weights, int64_t hidden, float rate) {
    int64_t batch = x.shape[0], features = x.shape[1], count = weights.shape[0];
    wrp_view velocity = zeroed(t, wrp_case_table(t, "velocity", WRP_F32, count));
    wrp_view grad = wrp_case_output(t, "grad", WRP_F32, count), loss = wrp_case_output(t, "loss", WRP_F32, 1);
    wrp_view first = WRP_SHAPED(part(wrp_view_with_grad(weights, grad), 0, features * hidden), features, hidden);
    wrp_view second = WRP_SHAPED(part(wrp_view_with_grad(weights, grad), features * hidden, hidden), hidden, 1);
    wrp_view h = activation(t, "h", "h grad", batch, hidden), y = activation(t, "y", "y grad", batch, 1);
    wrp_view seed = wrp_case_alloc(t, "seed", WRP_F32, 1, WRP_ALLOC_UNINITIALIZED), none = WRP_NULL_ARRAY;
    summed_over_batch(t, weights, batch, 1e-6);
    summed_over_batch(t, velocity, batch, 1e-4);
    summed_over_batch(t, grad, batch, 1e-4);
    summed_over_batch(t, loss, batch, 0);
    wrp_case_fill_byte(t, grad, 0);
    wrp_case_fill_byte(t, loss, 0);
    WRP_RUN(t, dense, (batch), x, first, 1, h);
    WRP_RUN(t, dense, (batch), h, second, 0, y);
    WRP_RUN(t, squared_error, (batch), y, target, loss);
    wrp_case_write(t, seed, &(float){1}, sizeof(float));
    WRP_RUN_BACKWARD(t, squared_error, (batch), y, target, loss, none, none, seed);
    WRP_RUN_BACKWARD(t, dense, (batch), h, second, 0, y, none, none, 0, none);
    WRP_RUN_BACKWARD(t, dense, (batch), x, first, 1, h, none, none, 0, none);
    WRP_RUN(t, descend, (count), grad, velocity, rate, weights);
    return loss;
}

WRP_WORKLOAD(training_step) {
    enum {
        BATCH = 32,
        FEATURES = 8,
        HIDDEN = 16
    };
    wrp_view x = WRP_SHAPED(wrp_case_input(t, "x", WRP_F32, (int64_t)BATCH * FEATURES), BATCH, FEATURES);
    wrp_view target = wrp_case_input(t, "target", WRP_F32, BATCH);
    wrp_view weights = wrp_case_range(t, wrp_case_state(t, "weights", WRP_F32, (FEATURES + 1LL) * HIDDEN), -0.5, 0.5);
    train(t, x, target, weights, HIDDEN, 0.002F);
}

/* h = 2 * 3 and y = h * 0.5, against 1: the loss is 4, and the gradients are 4 * 0.5 * 2 and 4 * h. */
WRP_WORKLOAD(training_step_in_miniature) {
    wrp_view x = WRP_SHAPED(WRP_VALUES(t, wrp_case_input(t, "x", WRP_F32, 1), float, 2, 1), 1, 1);
    wrp_view target = WRP_VALUES(t, wrp_case_input(t, "target", WRP_F32, 1), float, 1);
    wrp_view weights = WRP_VALUES(t, wrp_case_state(t, "weights", WRP_F32, 2), float, 3, 0.5F);
    wrp_view loss = train(t, x, target, weights, 1, 0.125F);
    WRP_EXPECT(t, 0, loss, float, 4);
    WRP_EXPECT(t, 0, weights, float, 2.5F, -2.5F);
}

/* ---- Particles sorted into cells, and then each cell's sorted by height ---- */

enum {
    PARTICLES = 3000,
    ACROSS = 8
};

WRP_KERNEL(find_cells, 1, (wrp_array, positions), (wrp_array, cells), (wrp_array, ids)) {
    I32(cells, tid[0]) = (int32_t)F32(positions, tid[0], 0) * ACROSS + (int32_t)F32(positions, tid[0], 1);
    I32(ids, tid[0]) = tid[0];
}

WRP_KERNEL(gather_heights, 1, (wrp_array, positions), (wrp_array, ids), (wrp_array, heights)) {
    F32(heights, tid[0]) = F32(positions, I32(ids, tid[0]), 2);
}

WRP_KERNEL(count_disorder, 1, (wrp_array, positions), (wrp_array, cells), (wrp_array, ids), (wrp_array, faults)) {
    int i = tid[0], later = I32(cells, i + 1) - I32(cells, i);
    if (later < 0 || (!later && F32(positions, I32(ids, i + 1), 2) < F32(positions, I32(ids, i), 2)))
        WRP_ATOMIC_ADD(I32(faults, 0), 1);
}

WRP_WORKLOAD(particle_sort) {
    wrp_view positions = WRP_SHAPED(
        wrp_case_range(t, wrp_case_input(t, "positions", WRP_F32, 3LL * PARTICLES), 0, ACROSS - 0.01), PARTICLES, 3);
    wrp_view ids = wrp_case_output(t, "ids", WRP_I32, 2LL * PARTICLES),
             occupied = wrp_case_output(t, "occupied", WRP_I32, 1);
    wrp_view cells = wrp_case_alloc(t, "cells", WRP_I32, 2LL * PARTICLES, WRP_ALLOC_UNINITIALIZED);
    wrp_view heights = wrp_case_alloc(t, "heights", WRP_F32, 2LL * PARTICLES, WRP_ALLOC_UNINITIALIZED);
    wrp_view names = wrp_case_alloc(t, "names", WRP_I32, PARTICLES, WRP_ALLOC_UNINITIALIZED);
    wrp_view bounds = wrp_case_alloc(t, "bounds", WRP_I32, PARTICLES + 1, 0),
             faults = wrp_case_alloc(t, "faults", WRP_I32, 1, 0);
    WRP_RUN(t, find_cells, (PARTICLES), positions, cells, ids);
    WRP_CALL(t, radix_sort, .keys = cells, .values = ids, .count = PARTICLES, .high_bit = 6);
    WRP_CALL(t, runlength_encode, .input = part(cells, 0, PARTICLES), .run_values = names,
             .run_lengths = part(bounds, 1, PARTICLES), .run_count = occupied);
    WRP_CALL(t, scan, .dst = bounds, .src = bounds, .flags = WRP_SCAN_INCLUSIVE);
    WRP_RUN(t, gather_heights, (PARTICLES), positions, ids, heights);
    WRP_CALL(t, segmented_sort, .keys = heights, .values = ids, .count = PARTICLES,
             .starts = part(bounds, 0, PARTICLES), .ends = part(bounds, 1, PARTICLES));
    WRP_RUN(t, count_disorder, (PARTICLES - 1), positions, cells, ids, faults);
    WRP_EXPECT(t, 0, faults, int32_t, 0);
    WRP_EXPECT(t, 0, entry(bounds, PARTICLES), int32_t, PARTICLES);
}
