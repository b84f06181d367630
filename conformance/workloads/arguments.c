/* Values, arrays and structs as kernel arguments. Every argument byte reaches an output. */
#include "common.h"

typedef struct bytes_3 {
    uint8_t at[3];
} bytes_3;

typedef struct shorts_3 {
    int16_t at[3];
} shorts_3;

typedef struct floats_3 {
    float at[3];
} floats_3;

/* The order needs padding of every width. */
WRP_KERNEL(store_scalars, 1, (int8_t, a), (double, b), (uint8_t, c), (int16_t, d), (float, e), (uint8_t, f),
           (int64_t, g), (wrp_array, out), (uint16_t, h), (uint32_t, i), (int8_t, j)) {
    const double values[] = {a, b, c, d, e, f, (double)g, h, i, j};
    F64(out, tid[0]) = values[tid[0]];
}

WRP_WORKLOAD(scalars_of_every_width) {
    wrp_view out = wrp_case_output(t, "out", WRP_F64, 10);
    WRP_RUN(t, store_scalars, (10), WRP_VALUE(int8_t, -113), 1 + 0x1p-50, WRP_VALUE(uint8_t, 241),
            WRP_VALUE(int16_t, -30011), 0.375F, WRP_VALUE(uint8_t, 1), INT64_C(-4503599627370507), out,
            WRP_VALUE(uint16_t, 60013), 4000000009U, WRP_VALUE(int8_t, -7));
    WRP_EXPECT(t, 0, out, double, -113, 1 + 0x1p-50, 241, -30011, 0.375, 1, -4503599627370507.0, 60013, 4000000009.0,
               -7);
}

/* Sizes that say nothing of alignment: 3, 6 and 12 bytes, each after something smaller. */
WRP_KERNEL(store_vectors, 1, (uint8_t, a), (bytes_3, b), (uint8_t, c), (shorts_3, d), (floats_3, e), (float, f),
           (floats_3, g), (wrp_array, out)) {
    const float values[] = {a, b.at[tid[0]], c, d.at[tid[0]], e.at[tid[0]], f, g.at[tid[0]]};
    for (int k = 0; k < 7; k++) F32(out, tid[0], k) = values[k];
}

WRP_WORKLOAD(vectors_at_odd_offsets) {
    wrp_view out = wrp_case_output(t, "out", WRP_F32, 21);
    WRP_RUN(t, store_vectors, (3), WRP_VALUE(uint8_t, 1), WRP_VALUE(bytes_3, {2, 3, 4}), WRP_VALUE(uint8_t, 5),
            WRP_VALUE(shorts_3, {6, 7, 8}), WRP_VALUE(floats_3, {9, 10, 11}), 12.0F, WRP_VALUE(floats_3, {13, 14, 15}),
            WRP_SHAPED(out, 3, 7));
    WRP_EXPECT(t, 0, part(out, 14, 7), float, 1, 4, 5, 8, 11, 12, 15);
}

typedef struct wide {
    _Alignas(64) int32_t table[512];
} wide;

WRP_KERNEL(look_up, 1, (uint8_t, lead), (wide, big), (wrp_array, x), (wrp_array, out)) {
    I32(out, tid[0]) = big.table[tid[0]] * I32(x, tid[0]) + lead;
}

WRP_WORKLOAD(large_overaligned_value) {
    wide big;
    for (size_t i = 0; i < 512; i++) big.table[i] = (int32_t)(wrp_case_random(t) % 1000);
    wrp_view x = wrp_case_input(t, "x", WRP_I32, 512), out = wrp_case_output(t, "out", WRP_I32, 512);
    WRP_RUN(t, look_up, (512), WRP_VALUE(uint8_t, 9), WRP_ARG_OF(big), x, out);
}

WRP_KERNEL(store_descriptor, 1, (wrp_array, array), (wrp_array, out)) {
    const int32_t facts[] = {array.data != NULL, array.grad != NULL, array.rank,       array.flags,
                             array.shape[0],     array.shape[1],     array.strides[0], array.strides[1]};
    I32(out, tid[0]) = facts[tid[0]];
}

WRP_WORKLOAD(array_descriptors) {
    wrp_view x = wrp_case_input(t, "x", WRP_F32, 12), grad = wrp_case_state(t, "grad", WRP_F32, 12);
    wrp_view out = WRP_SHAPED(wrp_case_output(t, "out", WRP_I32, 32), 4, 8);
    wrp_view flagged = wrp_view_transpose(WRP_SHAPED(wrp_view_with_grad(x, grad), 3, 4), 0, 1);
    flagged.flags = WRP_VIEW_RETAIN_GRAD;
    const wrp_view arrays[] = {flagged, WRP_NULL_ARRAY, part(x, 12, 0), wrp_case_input(t, "empty", WRP_F64, 0)};
    for (int i = 0; i < 4; i++) WRP_RUN(t, store_descriptor, (8), arrays[i], wrp_view_select(out, 0, i));
    WRP_EXPECT(t, 0, out, int32_t, 1, 1, 2, 1, 4, 3, 4, 16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 4, 0, 0, 0, 1, 0,
               0, 0, 8, 0);
}

WRP_KERNEL(copy_sheet, 2, (wrp_array, from), (wrp_array, to)) {
    I32(to, tid[0], tid[1]) = I32(from, tid[0], tid[1]);
}

WRP_WORKLOAD(strided_arrays) {
    wrp_view x = WRP_SHAPED(
        WRP_VALUES(t, wrp_case_input(t, "x", WRP_I32, 6), int32_t, 1, 2, 3, 4, 5, 6, 9, 8, 7, 6, 5, 4), 2, 3);
    wrp_view turned = wrp_case_output(t, "turned", WRP_I32, 6), mirrored = wrp_case_output(t, "mirrored", WRP_I32, 6);
    wrp_view spread = wrp_case_output(t, "spread", WRP_I32, 6), window = wrp_case_output(t, "window", WRP_I32, 48);
    WRP_RUN(t, copy_sheet, (3, 2), wrp_view_transpose(x, 0, 1), WRP_SHAPED(turned, 3, 2));
    WRP_RUN(t, copy_sheet, (2, 3), wrp_view_slice(x, 1, 2, 3, -1), WRP_SHAPED(mirrored, 2, 3));
    WRP_RUN(t, copy_sheet, (2, 3), wrp_view_slice(x, 1, 1, 3, 0), WRP_SHAPED(spread, 2, 3));
    WRP_RUN(t, copy_sheet, (2, 3), x,
            wrp_view_slice(wrp_view_slice(WRP_SHAPED(window, 6, 8), 0, 4, 2, -3), 1, 1, 3, 3));
    WRP_EXPECT(t, 0, turned, int32_t, 1, 4, 2, 5, 3, 6);
    WRP_EXPECT(t, 0, mirrored, int32_t, 3, 2, 1, 6, 5, 4);
    WRP_EXPECT(t, 0, spread, int32_t, 2, 2, 2, 5, 5, 5);
    WRP_EXPECT(t, 0, entry(window, 15), int32_t, 6);
}

WRP_KERNEL(route, 1, (wrp_indexed_array, from), (wrp_indexed_array, to)) {
    WRP_INDEXED_AT(int32_t, to, tid[0]) = WRP_INDEXED_AT(int32_t, from, tid[0]) + 100 * from.shape[0];
}

WRP_WORKLOAD(indexed_gather_and_scatter) {
    wrp_view x = WRP_VALUES(t, wrp_case_table(t, "x", WRP_I32, 4), int32_t, 10, 11, 12, 13);
    wrp_view y = zeroed(t, wrp_case_state(t, "y", WRP_I32, 4));
    wrp_view lists = WRP_VALUES(t, wrp_case_input(t, "lists", WRP_I32, 4), int32_t, 3, 0, 1, 2, 2, 2, 0, 3);
    wrp_view take = part(lists, 0, 2), put = part(lists, 2, 2);
    WRP_RUN(t, route, (2), wrp_arg_indexed(x, &take), wrp_arg_indexed(y, &put));
    WRP_EXPECT(t, 0, y, int32_t, 0, 213, 210, 0);
    WRP_EXPECT(t, 1, y, int32_t, 212, 213, 210, 212);
}

WRP_KERNEL(gather_4, 4, (wrp_indexed_array, from), (wrp_array, to)) {
    F32(to, tid[0], tid[1], tid[2], tid[3]) = WRP_INDEXED_AT(float, from, tid[0], tid[1], tid[2], tid[3]);
}

WRP_WORKLOAD(indexed_on_some_axes) {
    wrp_view x = wrp_case_input(t, "x", WRP_F32, 360), out = wrp_case_output(t, "out", WRP_F32, 48);
    wrp_view picks = wrp_case_range(t, wrp_case_input(t, "picks", WRP_I32, 7), 0, 3);
    wrp_view lists[] = {part(picks, 0, 2), WRP_NULL_ARRAY, part(picks, 2, 2), part(picks, 4, 3)};
    WRP_RUN(t, gather_4, (2, 4, 2, 3), wrp_arg_indexed(WRP_SHAPED(x, 3, 4, 5, 6), lists), WRP_SHAPED(out, 2, 4, 2, 3));
}

typedef struct channel {
    uint8_t on;
    wrp_array samples;
    float gain;
} channel;

typedef struct bus {
    int16_t bias;
    channel left;
    wrp_array unused;
    wrp_handle nothing;
    channel right;
    uint8_t last;
} bus;

typedef struct desk {
    uint8_t first;
    bus main;
    wrp_indexed_array out;
} desk;

WRP_KERNEL(mix, 1, (int8_t, lead), (desk, d), (int8_t, trail)) {
    bus b = d.main;
    float left = F32(b.left.samples, tid[0]) * b.left.gain * (float)b.left.on;
    float right = F32(b.right.samples, tid[0]) * b.right.gain * (float)b.right.on;
    int absent = !b.unused.data && !b.nothing;
    F32(wrp_gradient(b.left.samples, b.unused), tid[0]) = right;
    WRP_INDEXED_AT(float, d.out, tid[0]) = left + right + (float)(b.bias + b.last + d.first + lead + trail + absent);
}

WRP_WORKLOAD(nested_structs) {
    wrp_view a = WRP_VALUES(t, wrp_case_input(t, "a", WRP_F32, 2), float, 4, 8, 1, 2);
    wrp_view b = WRP_VALUES(t, wrp_case_input(t, "b", WRP_F32, 3), float, 0, 1, 2, 5, 6, 7);
    wrp_view grad = wrp_case_output(t, "grad", WRP_F32, 2), out = wrp_case_output(t, "out", WRP_F32, 2);
    wrp_view order = WRP_VALUES(t, wrp_case_table(t, "order", WRP_I32, 2), int32_t, 1, 0);
    /* One statement, so that the temporaries of every level are alive. */
    WRP_RUN(t, mix, (2), WRP_VALUE(int8_t, 10),
            WRP_STRUCT(WRP_VALUE(uint8_t, 20),
                       WRP_STRUCT(WRP_VALUE(int16_t, 1000),
                                  WRP_STRUCT(WRP_VALUE(uint8_t, 1), wrp_view_with_grad(a, grad), 0.5F), WRP_NULL_ARRAY,
                                  wrp_arg_handle(NULL), WRP_STRUCT(WRP_VALUE(uint8_t, 3), part(b, 1, 2), -1.0F),
                                  WRP_VALUE(uint8_t, 30)),
                       wrp_arg_indexed(out, &order)),
            WRP_VALUE(int8_t, 40));
    WRP_EXPECT(t, 0, out, float, 1099, 1100);
    WRP_EXPECT(t, 0, grad, float, -3, -6);
}
