/* Fills through strided and indexed views. */
#include "numbers.h"

#define ELEMENT(type, ...) \
    { (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) }
#define FILL(t, ...) (wrp_case_options(t, WRP_CASE_BEYOND_WARP), WRP_CALL(t, array_fill, __VA_ARGS__))

WRP_WORKLOAD(known_column_and_slice) {
    wrp_view x = blank(t, "x", WRP_I32, 12), grid = WRP_SHAPED(x, 3, 4);
    FILL(t, .dst = wrp_view_select(grid, 1, 3), .value = ELEMENT(int32_t, 7));
    wrp_view corners = wrp_view_slice(wrp_view_slice(grid, 0, 0, 2, 2), 1, 0, 2, 2);
    FILL(t, .dst = wrp_view_transpose(corners, 0, 1), .value = ELEMENT(int32_t, -1));
    WRP_EXPECT(t, 0, x, int32_t, -1, 0, -1, 7, 0, 0, 0, 7, -1, 0, -1, 7);
}

/* The second list is longer than its axis. */
WRP_WORKLOAD(known_lists_that_change) {
    wrp_view x = blank(t, "x", WRP_I16, 18);
    wrp_view rows = GIVEN(t, "rows", 2, 2, 0, 1, 1), columns = GIVEN(t, "columns", 4, 1, 1, 1, 1, 2, 0, 2, 0);
    FILL(t, .dst = WRP_SHAPED(wrp_view_retype(x, WRP_I16, 2), 3, 3), .indices = {rows, columns},
         .value = ELEMENT(int16_t, 4, 5));
    WRP_EXPECT(t, 0, x, int16_t, 0, 0, 4, 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 5, 0, 0);
    WRP_EXPECT(t, 1, x, int16_t, 0, 0, 0, 0, 0, 0, 4, 5, 0, 0, 4, 5, 0, 0, 0, 0, 0, 0);
}

WRP_WORKLOAD(known_overlaps_go_to_the_later_element) {
    wrp_view x = blank(t, "x", WRP_U8, 6), y = blank(t, "y", WRP_U8, 5), z = blank(t, "z", WRP_U8, 6);
    wrp_bytes value = ELEMENT(uint8_t, 1, 2, 3);
    FILL(t, .dst = with_axis(wrp_view_retype(x, WRP_U8, 3), 0, 4, 1), .value = value);
    FILL(t, .dst = with_axis(wrp_view_retype(part(y, 0, 3), WRP_U8, 3), 0, 3, 1),
         .indices = {GIVEN(t, "list", 4, 0, 2, 1, 0)}, .value = value);
    /* At the bytes 0, 2, 1 and 3. */
    FILL(t, .dst = with_axis(with_axis(wrp_view_retype(z, WRP_U8, 3), 0, 2, 1), 1, 2, 2), .value = value);
    WRP_EXPECT(t, 0, x, uint8_t, 1, 1, 1, 1, 2, 3);
    WRP_EXPECT(t, 0, y, uint8_t, 1, 2, 3, 3, 3);
    WRP_EXPECT(t, 0, z, uint8_t, 1, 1, 2, 1, 2, 3);
}

WRP_WORKLOAD(known_list_that_fills_itself) {
    wrp_view x = GIVEN(t, "x", 4, 1, 3, 3, 0);
    FILL(t, .dst = x, .indices = {part(x, 0, 3)}, .value = ELEMENT(int32_t, 1000));
    WRP_EXPECT(t, 0, x, int32_t, 1, 1000, 3, 1000);
}

WRP_WORKLOAD(every_size_of_element_at_rank_4) {
    static const uint32_t sizes[] = {1, 2, 3, 4, 8, 12, 64, 65, 200};
    uint8_t bytes[200];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(1 + i);
    wrp_view list = wrp_case_rebind(t, wrp_case_range(t, wrp_case_input(t, "list", WRP_I32, 2), 0, 3));
    for (int64_t i = 0; i < 9; i++) {
        wrp_view all =
            wrp_case_rebind(t, wrp_case_output(t, numbered("x", i).text, WRP_U8, 3LL * 3 * 3 * 6 * sizes[i]));
        wrp_view dst = wrp_view_slice(WRP_SHAPED(wrp_view_retype(all, WRP_U8, sizes[i]), 3, 3, 3, 6), 3, 1, 3, 2);
        wrp_view lists[WRP_MAX_RANK] = {0};
        lists[i % 4] = list;
        FILL(t, .dst = wrp_view_transpose(dst, 0, (int)i % 3), .indices = {lists[0], lists[1], lists[2], lists[3]},
             .value = {bytes, sizes[i]});
    }
}

WRP_WORKLOAD(strides_of_zero_and_nothing_chosen) {
    wrp_view x = blank(t, "x", WRP_I32, 4), none = wrp_case_input(t, "none", WRP_I32, 0);
    wrp_view repeated = with_axis(with_axis(with_axis(x, 0, 5, 0), 1, 2, 8), 2, 3, 0);
    FILL(t, .dst = repeated, .indices = {GIVEN(t, "list", 1, 4)}, .value = ELEMENT(int32_t, 9));
    FILL(t, .dst = x, .indices = {none}, .value = ELEMENT(int32_t, 1));
    FILL(t, .dst = part(x, 1, 0), .value = ELEMENT(int32_t, 1));
    WRP_EXPECT(t, 0, x, int32_t, 9, 0, 9, 0);
}

/* A bad index comes last, after sound ones. The last axis has one place for all its entries, and is checked too. */
WRP_WORKLOAD(bad_indices) {
    wrp_view x = blank(t, "x", WRP_I32, 6);
    wrp_view rows = GIVEN(t, "rows", 3, 0, 1, 2, 0, 1, -1, 0, 1, 1, 0, 1, 1, 0, 1, 1);
    wrp_view columns = GIVEN(t, "columns", 2, 0, 2, 0, 2, 0, 3, 0, 2, 0, 2),
             layers = GIVEN(t, "layers", 1, 0, 0, 0, 4, 3);
    FILL(t, .dst = with_axis(WRP_SHAPED(x, 2, 3), 2, 4, 0), .indices = {rows, columns, layers},
         .value = ELEMENT(int32_t, 1));
    for (unsigned round = 0; round < 4; round++) wrp_case_expect_failure(t, round, WRP_RUN_FAILED);
    WRP_EXPECT(t, 4, x, int32_t, 1, 0, 1, 1, 0, 1);
}
