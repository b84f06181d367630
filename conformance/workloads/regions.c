/* How buffers, views and memory from elsewhere become regions. */
#include "common.h"

WRP_KERNEL(flip_sign, 1, (wrp_array, bits)) {
    WRP_AT(uint32_t, bits, tid[0]) ^= 0x80000000U;
}

WRP_WORKLOAD(views_alias) {
    wrp_view base = wrp_case_input(t, "base", WRP_F32, 60);
    WRP_RUN(t, blend, (12), 2.0F, part(base, 0, 12), part(base, 20, 12));
    WRP_RUN(t, blend, (6), 3.0F, part(base, 26, 6), wrp_view_select(WRP_SHAPED(base, 10, 6), 0, 7));
    WRP_RUN(t, flip_sign, (5), part(wrp_view_retype(base, WRP_U32, 1), 40, 5));
    WRP_RUN(t, blend, (10), 0.25F, part(base, 38, 10), part(base, 38, 10));
    wrp_case_bind(t, "second name", base);
}

WRP_WORKLOAD(unnamed_table) {
    wrp_view table = wrp_case_table(t, "table", WRP_F32, 100000), y = wrp_case_state(t, "y", WRP_F32, 100000);
    WRP_RUN(t, blend, (100000), 1.0F, table, y);
}

WRP_WORKLOAD(unnamed_state) {
    wrp_view x = wrp_case_input(t, "x", WRP_F32, 9), hidden = wrp_case_table(t, "hidden", WRP_F32, 9);
    wrp_case_table(t, "never used", WRP_I16, 3);
    WRP_RUN(t, blend, (9), 1.0F, x, hidden);
    wrp_case_copy(t, wrp_case_output(t, "y", WRP_F32, 9), hidden);
}

WRP_WORKLOAD(foreign_cleared_and_added_to) {
    wrp_view x = wrp_case_input(t, "x", WRP_F32, 16),
             theirs = wrp_case_foreign(t, wrp_case_state(t, "theirs", WRP_F32, 16));
    wrp_case_fill_byte(t, part(theirs, 4, 8), 0);
    WRP_RUN(t, blend, (16), 1.0F, x, theirs);
    wrp_case_bind(t, "theirs", theirs);
}

/* Each span is written from the one before, which it overlaps, so any split shows. */
static void chain_spans(wrp_case *t, wrp_view block, const int64_t (*spans)[2], int count) {
    wrp_view total = wrp_case_state(t, "total", WRP_F32, 64);
    for (int i = 0; i < count; i++) {
        wrp_view span = wrp_case_wrap(t, part(block, spans[i][0], spans[i][1]));
        WRP_RUN(t, blend, (spans[i][1]), 1.0F, span, total);
        WRP_RUN(t, scale, (spans[i][1]), 0.75F, total, span);
    }
}

static wrp_view foreign_block(wrp_case *t) {
    return wrp_case_foreign(t, wrp_case_input(t, "theirs", WRP_F32, 64));
}

WRP_WORKLOAD(foreign_span_grows) {
    chain_spans(t, foreign_block(t), (const int64_t[][2]){{8, 4}, {8, 16}, {8, 40}}, 3);
}

WRP_WORKLOAD(foreign_span_grows_backwards) {
    chain_spans(t, foreign_block(t), (const int64_t[][2]){{40, 10}, {33, 10}, {1, 35}, {10, 2}}, 4);
}

WRP_WORKLOAD(foreign_spans_joined_by_a_third) {
    chain_spans(t, foreign_block(t), (const int64_t[][2]){{50, 10}, {0, 10}, {25, 5}, {9, 42}, {0, 10}}, 5);
}

WRP_WORKLOAD(foreign_spans_that_only_touch) {
    chain_spans(t, foreign_block(t), (const int64_t[][2]){{16, 16}, {0, 16}, {32, 16}}, 3);
}

WRP_WORKLOAD(foreign_spans_in_random_order) {
    int64_t spans[24][2];
    for (int i = 0; i < 24; i++) {
        spans[i][0] = (int64_t)(wrp_case_random(t) % 58);
        spans[i][1] = 1 + (int64_t)(wrp_case_random(t) % 5);
    }
    chain_spans(t, foreign_block(t), (const int64_t(*)[2])spans, 24);
}

WRP_WORKLOAD(wrapped_alias_of_a_buffer) {
    chain_spans(t, wrp_case_input(t, "ours", WRP_F32, 64), (const int64_t[][2]){{20, 8}, {24, 40}, {3, 2}}, 3);
}

WRP_KERNEL(store_misalignment, 1, (wrp_array, values), (wrp_array, out)) {
    I32(out, 0) = (int32_t)((uintptr_t)values.data % sizeof(double));
    F64(values, 0) += 1;
}

/* The region starts at an odd address, and its doubles must still be aligned after a load. */
WRP_WORKLOAD(foreign_region_at_an_odd_address) {
    wrp_view block = wrp_case_foreign(t, wrp_case_input(t, "theirs", WRP_F64, 6)),
             out = wrp_case_output(t, "out", WRP_I32, 1);
    wrp_case_fill_byte(t, wrp_case_wrap(t, part(wrp_view_retype(block, WRP_U8, 1), 3, 15)), 0x11);
    WRP_RUN(t, store_misalignment, (1), wrp_case_wrap(t, part(block, 2, 3)), out);
    wrp_case_fill_byte(t, wrp_case_wrap(t, part(wrp_view_retype(block, WRP_U8, 1), 39, 2)), 0x22);
    WRP_EXPECT(t, 0, out, int32_t, 0);
}

/* The loop's operations appear twice in the stream, and must be moved once. */
WRP_WORKLOAD(merged_inside_a_do_while) {
    wrp_view block =
        wrp_case_foreign(t, WRP_VALUES(t, wrp_case_input(t, "theirs", WRP_I32, 4), int32_t, 0, 0, 3, 0, 7, 7, 1, 7));
    wrp_view back = wrp_case_wrap(t, part(block, 1, 3)), front = wrp_case_wrap(t, part(block, 0, 2));
    WRP_DO_WHILE (t, entry(back, 1)) {
        WRP_RUN(t, add_integer, (1), entry(back, 1), -1);
        WRP_RUN(t, add_integer, (1), entry(back, 0), 10);
    }
    WRP_RUN(t, add_integer, (2), front, 1);
    WRP_EXPECT(t, 0, block, int32_t, 1, 31, 0, 0);
}
