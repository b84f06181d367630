/* Block-sparse-row matrices, compressed in place. */
#include "numbers.h"

#define INPUT(t, label, count, ...) WRP_VALUES(t, wrp_case_input(t, label, WRP_I32, count), int32_t, __VA_ARGS__)
#define EVERY_FLAG (WRP_COMPRESS_PACK | WRP_COMPRESS_DROP_ZEROS | WRP_COMPRESS_MOVE_BLOCKS)

static void compress(wrp_case *t, wrp_bsr_compress_desc desc) {
    desc.struct_size = sizeof desc;
    wrp_case_options(t, WRP_CASE_BEYOND_WARP);
    wrp_case_call(t, "bsr_compress", &desc);
}

/* Slots 1 to 5 and 6 to 7 are the rows. Slot 3 is outside the matrix, 5 is -0, and 6 and 7 cancel. */
static wrp_bsr_compress_desc known_matrix(wrp_case *t, uint64_t flags) {
    wrp_bsr_compress_desc desc = {.row_count = 2, .column_count = 4, .flags = flags};
    desc.row_starts = INPUT(t, "starts", 3, 1, 6, 9);
    desc.row_lengths = INPUT(t, "lengths", 2, 5, 2);
    desc.cols = INPUT(t, "cols", 10, 7, 3, 1, 9, 3, 0, 2, 2, 0, 1);
    if (flags & ~WRP_COMPRESS_PACK)
        desc.blocks =
            WRP_VALUES(t, wrp_case_input(t, "blocks", WRP_F32, 10), float, 99, 1, 2, 3, 4, -0.0F, 5, -5, 6, 7);
    compress(t, desc);
    return desc;
}

WRP_WORKLOAD(known_padded_rows_keep_their_sorted_rest) {
    wrp_bsr_compress_desc desc = known_matrix(t, WRP_COMPRESS_DROP_ZEROS | WRP_COMPRESS_MOVE_BLOCKS);
    WRP_EXPECT(t, 0, desc.row_starts, int32_t, 1, 6, 9);
    WRP_EXPECT(t, 0, desc.row_lengths, int32_t, 2, 1);
    WRP_EXPECT(t, 0, desc.cols, int32_t, 7, 1, 3, 3, 9, -1, 2, 2, 0, 1);
    WRP_EXPECT(t, 0, desc.blocks, float, 99, 2, 5, 4, 3, -0.0F, 0, -5, 6, 7);
}

WRP_WORKLOAD(known_packing) {
    wrp_bsr_compress_desc desc = known_matrix(t, EVERY_FLAG);
    WRP_EXPECT(t, 0, desc.row_starts, int32_t, 0, 2, 3);
    WRP_EXPECT(t, 0, desc.row_lengths, int32_t, 5, 2);
    WRP_EXPECT(t, 0, desc.cols, int32_t, 1, 3, 2, -1, -1, -1, -1, -1, -1, -1);
    WRP_EXPECT(t, 0, desc.blocks, float, 2, 5, 0, 0, 0, 0, 0, 0, 0, 0);
}

WRP_WORKLOAD(known_structure_alone) {
    wrp_bsr_compress_desc desc = known_matrix(t, 0);
    WRP_EXPECT(t, 0, desc.row_lengths, int32_t, 3, 1);
    WRP_EXPECT(t, 0, desc.cols, int32_t, 7, 0, 1, 3, 3, 9, 2, 2, 0, 1);
}

WRP_WORKLOAD(known_blocks_that_are_only_read) {
    wrp_bsr_compress_desc desc = known_matrix(t, WRP_COMPRESS_PACK | WRP_COMPRESS_DROP_ZEROS);
    WRP_EXPECT(t, 0, part(desc.cols, 0, 4), int32_t, 1, 3, 2, -1);
    WRP_EXPECT(t, 0, desc.blocks, float, 99, 1, 2, 3, 4, -0.0F, 5, -5, 6, 7);
}

/* 2^30 + 1 is 2^30 as an f32, so each column's sum shows the order of its terms. Negative columns sort last. */
WRP_WORKLOAD(known_order_of_terms_and_of_dropped_columns) {
    wrp_bsr_compress_desc desc = {.row_count = 1, .column_count = 2, .flags = WRP_COMPRESS_MOVE_BLOCKS};
    desc.row_starts = INPUT(t, "starts", 2, 0, 9);
    desc.row_lengths = INPUT(t, "lengths", 1, 9);
    desc.cols = INPUT(t, "cols", 9, -1, 1, 0, INT32_MIN, 1, 0, INT32_MAX, 0, 1);
    desc.blocks = WRP_VALUES(t, wrp_case_input(t, "blocks", WRP_F32, 9), float, 7, 0x1p30F, 0x1p30F, 8, -0x1p30F, 1, 9,
                             -0x1p30F, 1);
    compress(t, desc);
    WRP_EXPECT(t, 0, desc.cols, int32_t, 0, 1, 0, 1, 1, 1, INT32_MAX, INT32_MIN, -1);
    WRP_EXPECT(t, 0, desc.blocks, float, 0, 1, -0x1p30F, 0x1p30F, -0x1p30F, 1, 9, 8, 7);
}

/* Rows of equal room. Their lengths are random, but a single row is full. */
static wrp_bsr_compress_desc matrix(wrp_case *t, int64_t number, int32_t rows, int32_t room, int64_t columns) {
    int32_t starts[16];
    for (int32_t row = 0; row <= rows; row++) starts[row] = row * room;
    wrp_bsr_compress_desc desc = {.row_count = (uint64_t)rows, .column_count = (uint64_t)columns};
    desc.row_starts = wrp_case_values(t, wrp_case_input(t, numbered("starts", number).text, WRP_I32, rows + 1), starts,
                                      (size_t)(rows + 1) * sizeof *starts);
    desc.row_lengths = wrp_case_range(t, wrp_case_input(t, numbered("lengths", number).text, WRP_I32, rows),
                                      rows == 1 ? room : 0, room + 1);
    desc.cols = wrp_case_range(t, wrp_case_input(t, numbered("cols", number).text, WRP_I32, (int64_t)rows * room), -2,
                               (double)columns + 2);
    return desc;
}

/* Many sums meet two NaNs, and which survives depends on the lane. */
WRP_WORKLOAD(sums_of_every_width) {
    for (int64_t i = 0; i < 16; i++) {
        wrp_bsr_compress_desc desc = matrix(t, i, 3, 20, 6);
        desc.blocks = awkward_input(t, numbered("blocks", i).text, i < 8 ? WRP_F32 : WRP_F64, 60 * (1 + i % 8), 2);
        desc.flags = WRP_COMPRESS_MOVE_BLOCKS | (uint64_t)(i + 2) % 4;
        compress(t, desc);
    }
}

/* An integer with only its top bit set is not zero, and a float is. */
WRP_WORKLOAD(zero_blocks_of_every_type) {
    static const wrp_type types[] = {WRP_U8, WRP_I16, WRP_F16, WRP_BF16, WRP_I32, WRP_F32, WRP_I64, WRP_F64};
    for (int64_t i = 0; i < 8; i++) {
        int64_t width = (int64_t)wrp_type_size(types[i]);
        uint8_t bytes[4 * sizeof(double)] = {0};
        bytes[2 * width - 1] = 0x80, bytes[2 * width] = 1, bytes[4 * width - 1] = 0x40;
        wrp_bsr_compress_desc desc = matrix(t, i, 1, 4, 4);
        WRP_VALUES(t, desc.cols, int32_t, 0, 1, 2, 3);
        wrp_view raw = wrp_case_input(t, numbered("blocks", i).text, WRP_U8, 4 * width);
        desc.blocks = wrp_view_retype(wrp_case_values(t, raw, bytes, 4 * (size_t)width), types[i], 1);
        desc.flags = WRP_COMPRESS_DROP_ZEROS;
        compress(t, desc);
        bool is_float = i == 2 || i == 3 || i == 5 || i == 7;
        WRP_EXPECT(t, 0, desc.row_lengths, int32_t, is_float ? 2 : 3);
    }
}

WRP_WORKLOAD(one_long_row_and_no_slots_at_all) {
    wrp_bsr_compress_desc desc = matrix(t, 0, 1, 20011, 9000), empty = matrix(t, 1, 3, 0, 5);
    desc.blocks = wrp_case_input(t, "blocks", WRP_F32, 20011);
    desc.flags = EVERY_FLAG;
    desc.row_lengths = WRP_NULL_ARRAY;
    compress(t, desc);
    empty.blocks = wrp_case_input(t, "no blocks", WRP_F64, 0);
    empty.flags = EVERY_FLAG;
    compress(t, empty);
}

/* Only the last round's rows are sound. */
WRP_WORKLOAD(bad_rows) {
    wrp_bsr_compress_desc desc = matrix(t, 0, 2, 3, 4);
    WRP_VALUES(t, desc.row_starts, int32_t, -1, 3, 6, 7, 7, 7, 0, 4, 3, 0, 3, 7, 0, 3, 6, 0, 3, 6, 0, 3, 6, 0, 3, 6);
    WRP_VALUES(t, desc.row_lengths, int32_t, 0, 0, 0, 0, 0, 0, 3, 0, 3, -1, 4, 0, 3, INT32_MAX, 3, 3);
    compress(t, desc);
    for (unsigned round = 0; round < 7; round++) wrp_case_expect_failure(t, round, WRP_RUN_FAILED);
}
