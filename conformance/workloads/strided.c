/* Copies, fills and bindings through views that are not contiguous, and copies back to the host. */
#include "numbers.h"

static wrp_view every(wrp_view view, int64_t first, int64_t count, int64_t step) {
    return wrp_view_slice(view, 0, first, count, step);
}

static wrp_view one_to_six(wrp_case *t, const char *label) {
    return GIVEN(t, label, 6, 1, 2, 3, 4, 5, 6);
}

WRP_WORKLOAD(column_copy) {
    wrp_view x = GIVEN(t, "x", 6, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), y = blank(t, "y", WRP_I32, 6);
    wrp_view packed = wrp_case_output(t, "packed", WRP_I32, 3), from = WRP_SHAPED(x, 3, 2), to = WRP_SHAPED(y, 3, 2);
    wrp_case_copy(t, wrp_view_select(to, 1, 0), wrp_view_select(from, 1, 1));
    wrp_case_copy(t, wrp_view_retype(packed, WRP_U8, 1), wrp_view_select(from, 1, 0));
    wrp_case_copy(t, wrp_view_select(to, 1, 1), packed);
    WRP_EXPECT(t, 0, packed, int32_t, 1, 3, 5);
    WRP_EXPECT(t, 0, y, int32_t, 2, 1, 4, 3, 6, 5);
    WRP_EXPECT(t, 1, y, int32_t, 8, 7, 10, 9, 12, 11);
}

WRP_WORKLOAD(transposed_reversed_and_broadcast) {
    wrp_view x = one_to_six(t, "x"), grid = WRP_SHAPED(x, 2, 3);
    wrp_view turned = wrp_case_output(t, "turned", WRP_I32, 6), backwards = wrp_case_output(t, "back", WRP_I32, 6);
    wrp_view repeated = wrp_case_output(t, "repeated", WRP_I32, 6), last = wrp_case_output(t, "last", WRP_I32, 1);
    wrp_case_copy(t, turned, wrp_view_transpose(grid, 0, 1));
    wrp_case_copy(t, wrp_view_slice(WRP_SHAPED(backwards, 2, 3), 1, 2, 3, -1), every(grid, 1, 2, -1));
    wrp_case_copy(t, repeated, every(grid, 1, 2, 0));
    wrp_case_copy(t, every(last, 0, 6, 0), every(x, 5, 6, -1));
    WRP_EXPECT(t, 0, turned, int32_t, 1, 4, 2, 5, 3, 6);
    WRP_EXPECT(t, 0, backwards, int32_t, 6, 5, 4, 3, 2, 1);
    WRP_EXPECT(t, 0, repeated, int32_t, 4, 5, 6, 4, 5, 6);
    WRP_EXPECT(t, 0, last, int32_t, 1);
}

WRP_WORKLOAD(overlaps_are_read_first) {
    wrp_view x = one_to_six(t, "x"), y = one_to_six(t, "y"), square = GIVEN(t, "square", 4, 1, 2, 3, 4);
    wrp_view list = GIVEN(t, "list", 3, 2, 0, 1), bytes = blank(t, "bytes", WRP_U8, 4);
    wrp_case_copy(t, x, every(x, 5, 6, -1));
    WRP_CALL(t, array_copy, .dst = part(y, 1, 5), .src = part(y, 0, 5));
    wrp_case_copy(t, wrp_view_transpose(WRP_SHAPED(square, 2, 2), 0, 1), square);
    WRP_CALL(t, array_copy, .dst = list, .dst_indices = {list}, .src = GIVEN(t, "far", 3, 70, 80, 90));
    /* Elements of two bytes, one byte apart. */
    wrp_view pairs = WRP_VALUES(t, wrp_case_input(t, "pairs", WRP_U8, 6), uint8_t, 1, 2, 3, 4, 5, 6);
    wrp_case_copy(t, with_axis(wrp_view_retype(bytes, WRP_U8, 2), 0, 3, 1), pairs);
    WRP_EXPECT(t, 0, x, int32_t, 6, 5, 4, 3, 2, 1);
    WRP_EXPECT(t, 0, y, int32_t, 1, 1, 2, 3, 4, 5);
    WRP_EXPECT(t, 0, square, int32_t, 1, 3, 2, 4);
    WRP_EXPECT(t, 0, list, int32_t, 80, 90, 70);
    WRP_EXPECT(t, 0, bytes, uint8_t, 1, 3, 5, 6);
}

WRP_WORKLOAD(fills) {
    wrp_view x = blank(t, "x", WRP_I32, 6), y = blank(t, "y", WRP_I16, 8), grid = WRP_SHAPED(x, 2, 3);
    wrp_case_fill_byte(t, wrp_view_select(grid, 1, 2), 0xff);
    wrp_case_fill(t, every(x, 4, 2, -4), &(int32_t){7}, sizeof(int32_t));
    wrp_case_fill(t, every(wrp_view_retype(y, WRP_I16, 2), 3, 2, -2), &(int16_t){9}, sizeof(int16_t));
    WRP_CALL(t, array_fill, .dst = every(y, 5, 3, -2), .indices = {GIVEN(t, "list", 1, 0, 2)},
             .value = {&(int16_t){4}, sizeof(int16_t)});
    WRP_EXPECT(t, 0, x, int32_t, 7, 0, -1, 0, 7, -1);
    WRP_EXPECT(t, 0, y, int16_t, 0, 0, 9, 9, 0, 4, 9, 9);
    WRP_EXPECT(t, 1, y, int16_t, 0, 4, 9, 9, 0, 0, 9, 9);
}

/* In the second round both rows go to row 1, where the later stays. */
WRP_WORKLOAD(gather_and_scatter) {
    wrp_view x = one_to_six(t, "x"), y = blank(t, "y", WRP_I32, 6);
    wrp_view rows = GIVEN(t, "rows", 2, 2, 0, 1, 1), columns = GIVEN(t, "columns", 2, 2, 2, 1, 0);
    WRP_CALL(t, array_copy, .dst = WRP_SHAPED(y, 3, 2), .dst_indices = {rows}, .src = WRP_SHAPED(x, 2, 3),
             .src_indices[1] = columns);
    WRP_EXPECT(t, 0, y, int32_t, 6, 6, 0, 0, 3, 3);
    WRP_EXPECT(t, 1, y, int32_t, 0, 0, 5, 4, 0, 0);
}

/* A bad index comes last, after sound ones. */
WRP_WORKLOAD(bad_indices_write_nothing) {
    wrp_view x = one_to_six(t, "x"), y = blank(t, "y", WRP_I32, 3), after = blank(t, "after", WRP_I32, 1);
    wrp_view to = GIVEN(t, "to", 2, 0, 3, 0, -1, 0, 2, 0, 2, 0, 2),
             from = GIVEN(t, "from", 2, 0, 5, 0, 5, 0, 6, 0, -1, 0, 5);
    WRP_CALL(t, array_copy, .dst = y, .dst_indices = {to}, .src = x, .src_indices = {from});
    WRP_RUN(t, add_integer, (1), after, 1);
    for (unsigned round = 0; round < 4; round++) {
        wrp_case_expect_failure(t, round, WRP_RUN_FAILED);
        WRP_EXPECT(t, round, y, int32_t, 0, 0, 0);
    }
    WRP_EXPECT(t, 4, y, int32_t, 1, 0, 6);
}

WRP_WORKLOAD(every_size_of_element_at_rank_4) {
    static const uint32_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 65};
    for (int64_t i = 0; i < 8; i++) {
        int64_t bytes = 2LL * 3 * 2 * 4 * sizes[i];
        wrp_view x = wrp_case_rebind(t, wrp_case_input(t, numbered("x", i).text, WRP_U8, bytes));
        wrp_view y = wrp_case_rebind(t, wrp_case_output(t, numbered("y", i).text, WRP_U8, bytes));
        wrp_view src = wrp_view_slice(WRP_SHAPED(wrp_view_retype(x, WRP_U8, sizes[i]), 2, 3, 2, 4), 3, 3, 2, -2);
        wrp_view dst = wrp_view_slice(WRP_SHAPED(wrp_view_retype(y, WRP_U8, sizes[i]), 2, 3, 2, 4), 3, 1, 2, 2);
        wrp_case_copy(t, wrp_view_slice(dst, 1, 2, 3, -1), wrp_view_transpose(src, 0, 2 + (int)i % 2));
    }
}

/* None of this is recorded, so Warp's format holds the graph. */
WRP_WORKLOAD(nothing_to_copy) {
    wrp_view x = one_to_six(t, "x"), none = wrp_case_input(t, "none", WRP_I32, 0);
    WRP_CALL(t, array_copy, .dst = x, .dst_indices = {none}, .src = part(x, 2, 0));
    wrp_case_copy(t, every(x, 0, 1, 2), every(x, 5, 1, -1));
    WRP_EXPECT(t, 0, x, int32_t, 6, 2, 3, 4, 5, 6);
}

WRP_WORKLOAD(copies_to_and_from_the_host) {
    wrp_view x = wrp_case_host(t, one_to_six(t, "x")), work = wrp_case_alloc(t, "work", WRP_I32, 6, 0);
    wrp_view all = wrp_case_host(t, wrp_case_output(t, "all", WRP_I32, 6));
    wrp_view odd = wrp_case_host(t, wrp_case_table(t, "odd", WRP_I32, 3));
    wrp_view staged = wrp_case_alloc(t, "staged", WRP_I32, 2, WRP_ALLOC_HOST);
    wrp_case_copy(t, work, x);
    WRP_RUN(t, add_integer, (6), work, 10);
    wrp_case_copy(t, all, work);
    wrp_case_copy(t, odd, every(work, 0, 3, 2));
    wrp_case_copy(t, entry(staged, 1), entry(work, 5));
    WRP_EXPECT(t, 0, all, int32_t, 11, 12, 13, 14, 15, 16);
    WRP_EXPECT(t, 0, odd, int32_t, 11, 13, 15);
    WRP_EXPECT(t, 0, staged, int32_t, 0, 16);
}

/* The modes get each binding after every round, and set it once. */
WRP_WORKLOAD(bindings_of_views) {
    wrp_view x = wrp_case_rebind(t, one_to_six(t, "x")), grid = WRP_SHAPED(x, 2, 3);
    wrp_view unnamed = wrp_case_table(t, "unnamed", WRP_I16, 24);
    wrp_case_bind(t, "column", wrp_view_select(grid, 1, 1));
    wrp_case_bind(t, "transposed", wrp_view_transpose(grid, 0, 1));
    wrp_case_bind(t, "middle", part(x, 1, 4));
    wrp_case_bind(t, "repeated", every(x, 3, 5, 0));
    wrp_case_bind(t, "rank 4",
                  wrp_view_slice(WRP_SHAPED(wrp_view_retype(unnamed, WRP_I16, 2), 2, 1, 2, 3), 3, 2, 2, -2));
    WRP_RUN(t, add_integer, (2), wrp_view_select(grid, 1, 1), 10);
    WRP_EXPECT(t, 0, x, int32_t, 1, 12, 3, 4, 15, 6);
}
