/* Block-sparse-row matrices: from triplets, and transposed. */
#include "numbers.h"

#define INPUT(t, label, count, ...) WRP_VALUES(t, wrp_case_input(t, label, WRP_I32, count), int32_t, __VA_ARGS__)

/* Triplets with room for the results. The caller gives the inputs their values. */
static wrp_bsr_from_triplets_desc triplets(wrp_case *t, int64_t count, int64_t row_count, int64_t column_count) {
    wrp_bsr_from_triplets_desc desc = {
        .struct_size = sizeof desc, .row_count = (uint64_t)row_count, .column_count = (uint64_t)column_count};
    desc.rows =
        wrp_case_range(t, wrp_case_input(t, numbered("rows", count).text, WRP_I32, count), -1, (double)row_count + 1);
    desc.cols = wrp_case_range(t, wrp_case_input(t, numbered("cols", count).text, WRP_I32, count), -1,
                               (double)column_count + 1);
    desc.ends = wrp_case_output(t, numbered("ends", count).text, WRP_I32, count);
    desc.order = wrp_case_output(t, numbered("order", count).text, WRP_I32, count);
    desc.row_starts = wrp_case_input(t, numbered("row_starts", count).text, WRP_I32, row_count + 1);
    desc.out_cols = wrp_case_input(t, numbered("out_cols", count).text, WRP_I32, count);
    desc.block_total = wrp_case_output(t, numbered("total", count).text, WRP_I32, 1);
    return desc;
}

static void build(wrp_case *t, wrp_bsr_from_triplets_desc desc) {
    wrp_case_call(t, "bsr_from_triplets", &desc);
}

/* Triplet 1 is outside the matrix, 3 is -0, and 0 and 4 are one block. Behind the survivors lie the two packings. */
WRP_WORKLOAD(known_triplets) {
    wrp_bsr_from_triplets_desc desc = triplets(t, 6, 3, 4);
    WRP_VALUES(t, desc.rows, int32_t, 2, 3, 0, 1, 2, 2);
    WRP_VALUES(t, desc.cols, int32_t, 1, 0, 3, 1, 1, 0);
    desc.blocks = WRP_VALUES(t, wrp_case_input(t, "blocks", WRP_F32, 6), float, 1, 1, 1, -0.0F, 1, 1);
    desc.nonzero_bits = 0x7fffffff;
    desc.live_count = INPUT(t, "live", 1, 6, 0, 1, 5);
    build(t, desc);
    WRP_EXPECT(t, 0, desc.order, int32_t, 2, 5, 0, 4, 5, 5);
    WRP_EXPECT(t, 0, part(desc.ends, 0, 3), int32_t, 1, 2, 4);
    WRP_EXPECT(t, 0, part(desc.out_cols, 0, 3), int32_t, 3, 0, 1);
    WRP_EXPECT(t, 0, desc.row_starts, int32_t, 0, 1, 1, 3);
    WRP_EXPECT(t, 1, desc.block_total, int32_t, 0);
}

WRP_WORKLOAD(triplets_of_every_size) {
    static const int64_t shapes[][3] = {{1, 1, 1},  {2, 0, 5},   {3, 5, 0},    {16, 3, 3},
                                        {17, 2, 2}, {333, 7, 9}, {5000, 1, 2}, {30011, 200, 100000}};
    for (int i = 0; i < 8; i++) build(t, triplets(t, shapes[i][0], shapes[i][1], shapes[i][2]));
}

/* Their arrays are in no region at all, which Warp does not take. */
WRP_WORKLOAD(no_triplets_and_no_blocks) {
    wrp_case_options(t, WRP_CASE_BEYOND_WARP);
    wrp_bsr_from_triplets_desc desc = triplets(t, 0, 2, 3);
    wrp_view starts = wrp_case_output(t, "starts", WRP_I32, 4);
    build(t, desc);
    WRP_CALL(t, bsr_transpose, .row_count = 2, .column_count = 3, .src_starts = desc.row_starts,
             .src_cols = desc.out_cols, .dst_starts = starts, .dst_cols = desc.ends, .origin = desc.order);
    WRP_EXPECT(t, 0, starts, int32_t, 0, 0, 0, 0);
}

WRP_WORKLOAD(zero_blocks_of_every_width) {
    static const wrp_type types[] = {WRP_U8, WRP_I16, WRP_F32, WRP_F64, WRP_I32};
    static const uint64_t bits[] = {0x0c, 0x0100, 0x7fffffff, UINT64_MAX >> 1, 0};
    for (int64_t i = 0; i < 5; i++) {
        wrp_bsr_from_triplets_desc desc = triplets(t, 200 + i, 6, 6);
        wrp_view blocks = types[i] == WRP_F32 || types[i] == WRP_F64
                              ? awkward_input(t, numbered("blocks", i).text, types[i], 200 + i, 1)
                              : wrp_case_input(t, numbered("blocks", i).text, types[i], 2 * (200 + i));
        desc.blocks = blocks;
        desc.nonzero_bits = bits[i];
        desc.live_count = wrp_case_range(t, wrp_case_input(t, numbered("live", i).text, WRP_I32, 1), 100, 201);
        build(t, desc);
    }
}

WRP_WORKLOAD(masked) {
    wrp_bsr_from_triplets_desc desc = triplets(t, 3, 2, 9);
    WRP_VALUES(t, desc.rows, int32_t, 1, 0, 1, 0, 0, 1);
    WRP_VALUES(t, desc.cols, int32_t, 8, 3, 2, 4, 1, 5);
    WRP_VALUES(t, desc.row_starts, int32_t, 0, 2, 6);
    /* The mask has more blocks than there are triplets. */
    desc.out_cols = INPUT(t, "mask", 6, 1, 4, 0, 2, 7, 8);
    desc.flags = WRP_TRIPLETS_MASKED;
    build(t, desc);
    WRP_EXPECT(t, 0, desc.out_cols, int32_t, 2, 8, 0, 2, 7, 8);
    WRP_EXPECT(t, 0, desc.row_starts, int32_t, 0, 0, 2);
    WRP_EXPECT(t, 1, desc.row_starts, int32_t, 0, 2, 2);
}

WRP_WORKLOAD(masked_by_padded_rows_and_by_its_own_result) {
    wrp_bsr_from_triplets_desc desc = triplets(t, 400, 3, 40), padded = triplets(t, 9, 2, 4);
    build(t, desc);
    desc.flags = padded.flags = WRP_TRIPLETS_MASKED;
    desc.rows = wrp_case_range(t, wrp_case_input(t, "other rows", WRP_I32, 400), 0, 3);
    build(t, desc);
    WRP_VALUES(t, padded.row_starts, int32_t, 0, 4, 8);
    WRP_VALUES(t, padded.out_cols, int32_t, 0, 2, 3, -9, 1, 2, 3, 0, 0);
    padded.row_lengths = INPUT(t, "lengths", 2, 2, 3, 3, 0, 0, 1);
    build(t, padded);
}

WRP_WORKLOAD(bad_live_count_or_mask) {
    wrp_bsr_from_triplets_desc desc = triplets(t, 3, 2, 9);
    desc.flags = WRP_TRIPLETS_MASKED;
    desc.live_count = INPUT(t, "live", 1, 4, -1, 3, 3, 3, 3, 3);
    WRP_VALUES(t, desc.row_starts, int32_t, 0, 1, 3, 0, 1, 3, -1, 1, 3, 0, 2, 1, 0, 1, 4, 0, 3, 3, 0, 1, 3);
    WRP_VALUES(t, desc.out_cols, int32_t, 5, 1, 2);
    build(t, desc);
    for (unsigned round = 0; round < 6; round++) wrp_case_expect_failure(t, round, WRP_RUN_FAILED);
}

/* Keys that rise and then fall make lopsided splits. */
WRP_WORKLOAD(triplets_that_defeat_the_median_of_three) {
    enum {
        HALF = 512
    };
    int32_t cols[2 * HALF];
    for (int32_t i = 0; i < HALF; i++) cols[i] = cols[2 * HALF - 1 - i] = i / 2;
    wrp_bsr_from_triplets_desc desc = triplets(t, 2LL * HALF, 1, HALF);
    zeroed(t, desc.rows);
    wrp_case_values(t, desc.cols, cols, sizeof cols);
    build(t, desc);
}

/* Each of the 16 splits that 300 triplets may take gets the least two keys that are left, so all the rest, with their
 * many repeats, reach the heap sort. The capacity alone would allow two splits more. */
WRP_WORKLOAD(triplets_that_spend_the_budget_exactly) {
    enum {
        CAPACITY = 700,
        LIVE = 300,
        SPLITS = 16
    };
    int32_t cols[CAPACITY], at[CAPACITY];
    for (int32_t i = 0; i < CAPACITY; i++) cols[i] = 2 * SPLITS + (int32_t)(wrp_case_random(t) % 8), at[i] = i;
    for (int32_t first = 0; first < 2 * SPLITS; first += 2) {
        int32_t middle = first + (LIVE - first) / 2;
        cols[at[first + 1]] = first;
        cols[at[middle]] = first + 1;
        at[middle] = at[first];
    }
    wrp_bsr_from_triplets_desc desc = triplets(t, CAPACITY, 1, 2 * SPLITS + 8);
    zeroed(t, desc.rows);
    wrp_case_values(t, desc.cols, cols, sizeof cols);
    desc.live_count = INPUT(t, "live", 1, LIVE);
    build(t, desc);
}

WRP_WORKLOAD(bad_live_count_with_no_mask) {
    wrp_bsr_from_triplets_desc desc = triplets(t, 3, 2, 9);
    desc.live_count = INPUT(t, "live", 1, 4, 3, -1, 0);
    build(t, desc);
    wrp_case_expect_failure(t, 0, WRP_RUN_FAILED);
    wrp_case_expect_failure(t, 2, WRP_RUN_FAILED);
}

/* Its columns ascend, and it ends one past the room. */
WRP_WORKLOAD(mask_row_just_too_long) {
    wrp_bsr_from_triplets_desc desc = triplets(t, 3, 1, 9);
    desc.flags = WRP_TRIPLETS_MASKED;
    WRP_VALUES(t, desc.row_starts, int32_t, 3, 4, 2, 3);
    build(t, desc);
    wrp_case_expect_failure(t, 0, WRP_RUN_FAILED);
    wrp_case_expect_failure(t, 2, WRP_RUN_FAILED);
}

WRP_WORKLOAD(order_written_over_the_columns) {
    wrp_bsr_from_triplets_desc desc = triplets(t, 90, 5, 5);
    desc.order = desc.cols;
    wrp_case_options(t, WRP_CASE_BEYOND_WARP);
    build(t, desc);
}

static wrp_bsr_transpose_desc transpose_of(wrp_case *t, wrp_view starts, wrp_view cols, int64_t column_count,
                                           int64_t slots) {
    wrp_bsr_transpose_desc desc = {.struct_size = sizeof desc,
                                   .row_count = (uint64_t)starts.shape[0] - 1,
                                   .column_count = (uint64_t)column_count,
                                   .src_starts = starts,
                                   .src_cols = cols};
    desc.dst_starts = wrp_case_input(t, numbered("dst_starts", slots).text, WRP_I32, column_count + 1);
    desc.dst_cols = wrp_case_range(t, wrp_case_input(t, numbered("dst_cols", slots).text, WRP_I32, slots), 77, 77);
    desc.origin = wrp_case_range(t, wrp_case_input(t, numbered("origin", slots).text, WRP_I32, slots), 88, 88);
    return desc;
}

static void transpose(wrp_case *t, wrp_bsr_transpose_desc desc) {
    wrp_case_call(t, "bsr_transpose", &desc);
}

/* Rows {0, 2} and {0}, and room for one more. */
static wrp_bsr_transpose_desc small_transpose(wrp_case *t, int64_t slots) {
    return transpose_of(t, INPUT(t, "starts", 3, 0, 2, 3), INPUT(t, "cols", 4, 0, 2, 0, -5), 3, slots);
}

WRP_WORKLOAD(known_compact_transpose) {
    wrp_bsr_transpose_desc desc = small_transpose(t, 4);
    transpose(t, desc);
    WRP_EXPECT(t, 0, desc.dst_starts, int32_t, 0, 2, 2, 3);
    WRP_EXPECT(t, 0, desc.dst_cols, int32_t, 0, 1, 0, -1);
    WRP_EXPECT(t, 0, desc.origin, int32_t, 0, 2, 1, 88);
}

WRP_WORKLOAD(known_padded_transpose) {
    wrp_bsr_transpose_desc desc = small_transpose(t, 6);
    WRP_VALUES(t, desc.dst_starts, int32_t, 0, 3, 4, 6, 1, 2, 2, 3);
    desc.dst_lengths = wrp_case_output(t, "lengths", WRP_I32, 3);
    desc.status = INPUT(t, "status", 1, 0, 0, 0, 5);
    transpose(t, desc);
    WRP_EXPECT(t, 0, desc.dst_cols, int32_t, 0, 1, 77, 77, 0, 77);
    WRP_EXPECT(t, 0, desc.origin, int32_t, 0, 2, -1, -1, 1, -1);
    WRP_EXPECT(t, 0, desc.status, int32_t, 0);
    /* The first row has one slot for two blocks, and is left empty. */
    WRP_EXPECT(t, 1, desc.dst_lengths, int32_t, 0, 0, 1);
    WRP_EXPECT(t, 1, desc.origin, int32_t, 0, -1, 1, 88, 88, 88);
    WRP_EXPECT(t, 1, desc.status, int32_t, 1);
    WRP_EXPECT(t, 3, desc.status, int32_t, 5);
}

WRP_WORKLOAD(padded_rows_that_fit_the_columns_but_not_the_origins) {
    wrp_bsr_transpose_desc desc = small_transpose(t, 6);
    WRP_VALUES(t, desc.dst_starts, int32_t, 0, 3, 4, 6, 0, 3, 4, 5);
    desc.dst_lengths = wrp_case_output(t, "lengths", WRP_I32, 3);
    desc.origin = wrp_case_output(t, "few origins", WRP_I32, 5);
    transpose(t, desc);
    wrp_case_expect_failure(t, 0, WRP_RUN_FAILED);
    wrp_case_expect_failure(t, 2, WRP_RUN_FAILED);
}

/* Rows are cut short by their lengths, and repeat their columns. */
WRP_WORKLOAD(transposes_of_every_size) {
    static const int64_t shapes[][3] = {{1, 1, 1}, {0, 3, 2}, {9, 4, 50}, {300, 211, 9000}};
    for (int i = 0; i < 4; i++) {
        int64_t rows = shapes[i][0], columns = shapes[i][1], capacity = shapes[i][2];
        wrp_view starts = wrp_case_range(t, wrp_case_input(t, numbered("starts", i).text, WRP_I32, rows + 1), 0,
                                         1 + (double)capacity / (double)(rows + 1));
        wrp_view cols =
            wrp_case_range(t, wrp_case_input(t, numbered("cols", i).text, WRP_I32, capacity), 0, (double)columns);
        if (capacity == 1) WRP_VALUES(t, starts, int32_t, 0, 1, 0, 0);
        if (capacity == 50) wrp_case_range(t, starts, 0, 6);
        if (capacity == 9000) wrp_case_range(t, starts, 0, 30);
        WRP_CALL(t, scan, .dst = starts, .src = starts, .flags = WRP_SCAN_INCLUSIVE);
        transpose(t, transpose_of(t, starts, cols, columns, capacity));

        wrp_bsr_transpose_desc padded = transpose_of(t, starts, cols, columns, 2 * capacity + 30 * columns);
        padded.src_lengths =
            wrp_case_range(t, wrp_case_input(t, numbered("src_lengths", i).text, WRP_I32, rows), 0, 25);
        padded.dst_lengths = wrp_case_output(t, numbered("dst_lengths", i).text, WRP_I32, columns);
        wrp_case_range(t, padded.dst_starts, 0, 30);
        WRP_CALL(t, scan, .dst = padded.dst_starts, .src = padded.dst_starts);
        transpose(t, padded);
    }
}

WRP_WORKLOAD(bad_offsets_or_columns) {
    wrp_view starts = INPUT(t, "starts", 3, -1, 1, 2, 0, 2, 1, 0, 1, 4, 0, 1, 3, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0,
                            1, 2, 0, 1, 2);
    wrp_view cols =
        INPUT(t, "cols", 3, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 2, -1, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 9);
    wrp_bsr_transpose_desc desc = transpose_of(t, starts, cols, 2, 4);
    WRP_VALUES(t, desc.dst_starts, int32_t, 0, 2, 4, 0, 2, 4, 0, 2, 4, 0, 2, 4, 0, 2, 4, -1, 2, 4, 0, 3, 2, 0, 2, 5, 0,
               2, 4, 0, 2, 4);
    desc.src_lengths = INPUT(t, "src_lengths", 2, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, -1, 9, 9);
    desc.dst_lengths = wrp_case_output(t, "lengths", WRP_I32, 2);
    transpose(t, desc);
    for (unsigned round = 0; round < 9; round++) wrp_case_expect_failure(t, round, WRP_RUN_FAILED);
}

/* ---- Finite elements on a line: assemble the stiffness matrix, transpose it, and apply that ---- */

enum {
    ELEMENTS = 150,
    NODES = ELEMENTS + 1,
    TRIPLETS = 4 * ELEMENTS
};

WRP_KERNEL(element_triplets, 3, (wrp_array, stiffness), (wrp_array, rows), (wrp_array, cols), (wrp_array, values)) {
    int at = (tid[1] * 2 + tid[2]) * ELEMENTS + tid[0];
    I32(rows, at) = tid[0] + tid[1];
    I32(cols, at) = tid[0] + tid[2];
    F32(values, at) = (tid[1] == tid[2] ? 1.0F : -1.0F) * F32(stiffness, tid[0]);
}

WRP_KERNEL(add_up_blocks, 1, (wrp_array, total), (wrp_array, ends), (wrp_array, order), (wrp_array, values),
           (wrp_array, blocks)) {
    if (tid[0] >= I32(total, 0)) return;
    for (int i = tid[0] ? I32(ends, tid[0] - 1) : 0; i < I32(ends, tid[0]); i++)
        F32(blocks, tid[0]) += F32(values, I32(order, i));
}

WRP_KERNEL(apply_transposed, 1, (wrp_array, starts), (wrp_array, cols), (wrp_array, origin), (wrp_array, blocks),
           (wrp_array, x), (wrp_array, y)) {
    F32(y, tid[0]) = 0;
    for (int i = I32(starts, tid[0]); i < I32(starts, tid[0] + 1); i++)
        F32(y, tid[0]) += F32(blocks, I32(origin, i)) * F32(x, I32(cols, i));
}

WRP_WORKLOAD(finite_elements) {
    float stiffnesses[2][ELEMENTS], line[NODES];
    for (int i = 0; i < NODES; i++) line[i] = (float)i;
    for (int i = 0; i < ELEMENTS; i++)
        stiffnesses[0][i] = 3, stiffnesses[1][i] = 1 + (float)(wrp_case_random(t) % 1000) / 7;
    wrp_view stiffness =
        wrp_case_values(t, wrp_case_input(t, "stiffness", WRP_F32, ELEMENTS), stiffnesses, sizeof stiffnesses);
    wrp_view x = wrp_case_values(t, wrp_case_table(t, "x", WRP_F32, NODES), line, sizeof line),
             force = wrp_case_output(t, "force", WRP_F32, NODES);
    wrp_view energy = wrp_case_output(t, "energy", WRP_F32, 1);
    wrp_bsr_from_triplets_desc matrix = triplets(t, TRIPLETS, NODES, NODES);
    wrp_view values = wrp_case_alloc(t, "values", WRP_F32, TRIPLETS, WRP_ALLOC_UNINITIALIZED),
             blocks = wrp_case_alloc(t, "blocks", WRP_F32, TRIPLETS, 0);
    WRP_RUN(t, element_triplets, (ELEMENTS, 2, 2), stiffness, matrix.rows, matrix.cols, values);
    build(t, matrix);
    WRP_RUN(t, add_up_blocks, (TRIPLETS), matrix.block_total, matrix.ends, matrix.order, values, blocks);
    wrp_bsr_transpose_desc turned = transpose_of(t, matrix.row_starts, matrix.out_cols, NODES, TRIPLETS);
    transpose(t, turned);
    WRP_RUN(t, apply_transposed, (NODES), turned.dst_starts, turned.dst_cols, turned.origin, blocks, x, force);
    WRP_CALL(t, reduce, .out = energy, .a = x, .b = force);
    /* Each element is stretched by 1. */
    WRP_EXPECT(t, 0, matrix.block_total, int32_t, 3 * ELEMENTS + 1);
    WRP_EXPECT(t, 0, energy, float, 3 * ELEMENTS);
}
