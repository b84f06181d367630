/* What the array operations refuse, and their records. Their results are the workloads' and the corpus's business. */
#include "conformance/unit/wire.h"

#define CALL(name, ...) wrp_##name(stream, &WRP_SIZED(wrp_##name##_desc, __VA_ARGS__), &err)

static wrp_view zeros(size_t count, wrp_type type) {
    return wrp_view_retype(int_buffer(pool_take(&memory, count, 8), count * wrp_type_size(type) / 4), type, 1);
}

static wrp_view first(wrp_view view, int64_t count) {
    return wrp_view_slice(view, 0, 0, count, 1);
}

TEST(array_ops, wrong_operands_are_refused_by_name) {
    wrp_view i = zeros(8, WRP_I32), u = zeros(8, WRP_U32), f = zeros(8, WRP_F32), d = zeros(8, WRP_F64),
             none = zeros(0, WRP_I32);
    wrp_view backwards = wrp_view_slice(i, 0, 7, 8, -1), sparse = wrp_view_slice(i, 0, 0, 4, 2);
    REFUSED(CALL(scan, .dst = i, .src = f), WRP_INVALID_ARGUMENT, "scan: dst and src differ");
    REFUSED(CALL(scan, .dst = u, .src = u), WRP_INVALID_ARGUMENT, "the type is u32");
    REFUSED(CALL(scan, .dst = i, .src = backwards), WRP_UNSUPPORTED, "src: its stride is negative");
    REFUSED(CALL(scan, .dst = i, .src = i, .flags = 2), WRP_UNSUPPORTED, "flags");
    REFUSED(wrp_scan(stream, NULL, &err), WRP_INVALID_ARGUMENT, "description is NULL");
    REFUSED(CALL(reduce, .out = first(i, 1), .a = i), WRP_INVALID_ARGUMENT, "not f32 or f64");
    REFUSED(CALL(reduce, .out = f, .a = f), WRP_INVALID_ARGUMENT, "out must be 1 of f32");
    REFUSED(CALL(reduce, .out = first(f, 1), .a = f, .b = d), WRP_INVALID_ARGUMENT, "a and b differ");
    REFUSED(CALL(radix_sort, .keys = first(i, 7), .values = d, .count = 4), WRP_INVALID_ARGUMENT,
            "keys needs 32 bytes, but its view has 28");
    REFUSED(CALL(radix_sort, .keys = i, .values = d, .count = UINT64_C(1) << 63), WRP_INVALID_ARGUMENT, "count");
    REFUSED(CALL(radix_sort, .keys = i, .values = d, .count = 4, .high_bit = 33), WRP_INVALID_ARGUMENT, "bits 0 to 33");
    REFUSED(CALL(radix_sort, .keys = i, .values = wrp_view_retype(d, WRP_I16, 1), .count = 4), WRP_INVALID_ARGUMENT,
            "not 4 or 8");
    REFUSED(CALL(radix_sort, .keys = sparse, .values = d, .count = 2), WRP_UNSUPPORTED, "keys: a strided view");
    REFUSED(CALL(radix_sort, .keys = i, .values = wrp_view_slice(i, 0, 1, 7, 1), .count = 2), WRP_RUN_FAILED,
            "keys and values overlap");
    REFUSED(CALL(segmented_sort, .keys = i, .values = f, .count = 4, .starts = u, .ends = u), WRP_INVALID_ARGUMENT,
            "starts: it holds u32, not i32");
    REFUSED(CALL(segmented_sort, .keys = d, .values = f, .count = 4, .starts = i, .ends = i), WRP_INVALID_ARGUMENT,
            "not i32 or f32");
    REFUSED(CALL(runlength_encode, .input = i, .run_values = i, .run_lengths = first(i, 3), .run_count = first(i, 1)),
            WRP_INVALID_ARGUMENT, "run_lengths needs 32 bytes");
    REFUSED(CALL(runlength_encode, .input = i, .run_lengths = i, .run_count = first(i, 1)), WRP_INVALID_ARGUMENT,
            "run_values is absent");
    REFUSED(CALL(bsr_from_triplets, .rows = i, .cols = i, .live_count = none), WRP_INVALID_ARGUMENT,
            "live_count needs 1");
    REFUSED(CALL(bsr_from_triplets, .rows = i, .cols = i, .blocks = first(f, 7)), WRP_INVALID_ARGUMENT,
            "7 scalars are not 8 blocks");
    REFUSED(CALL(bsr_transpose, .row_count = 8, .src_starts = i), WRP_INVALID_ARGUMENT, "src_starts needs 36 bytes");
}

TEST(array_ops, wrong_operands_of_a_compression_are_refused_by_name) {
    wrp_view i = zeros(8, WRP_I32), f = zeros(8, WRP_F32), none = zeros(0, WRP_F32);
#define COMPRESS_2_ROWS(...) CALL(bsr_compress, .row_count = 2, .cols = i, __VA_ARGS__)
    REFUSED(COMPRESS_2_ROWS(.flags = 8), WRP_UNSUPPORTED, "unknown compress flags 0x8");
    REFUSED(COMPRESS_2_ROWS(.row_lengths = i), WRP_INVALID_ARGUMENT, "row_starts is absent");
    REFUSED(COMPRESS_2_ROWS(.row_starts = i), WRP_INVALID_ARGUMENT, "row_lengths is absent");
    REFUSED(COMPRESS_2_ROWS(.row_starts = first(i, 2), .row_lengths = i), WRP_INVALID_ARGUMENT,
            "row_starts needs 12 bytes, but its view has 8");
    REFUSED(COMPRESS_2_ROWS(.row_lengths = first(i, 1)), WRP_INVALID_ARGUMENT, "row_lengths needs 2 entries");
    REFUSED(COMPRESS_2_ROWS(.flags = WRP_COMPRESS_DROP_ZEROS), WRP_INVALID_ARGUMENT, "the flags need blocks");
    REFUSED(COMPRESS_2_ROWS(.blocks = f), WRP_INVALID_ARGUMENT, "no flag says what to do with it");
    REFUSED(COMPRESS_2_ROWS(.flags = WRP_COMPRESS_MOVE_BLOCKS, .blocks = i), WRP_INVALID_ARGUMENT,
            "blocks: the type is i32, not f32 or f64");
    REFUSED(COMPRESS_2_ROWS(.flags = WRP_COMPRESS_MOVE_BLOCKS, .blocks = first(f, 7)), WRP_INVALID_ARGUMENT,
            "7 scalars are not 8 blocks");
    REFUSED(COMPRESS_2_ROWS(.flags = WRP_COMPRESS_DROP_ZEROS, .blocks = none), WRP_INVALID_ARGUMENT,
            "0 scalars are not 8 blocks");
    REFUSED(COMPRESS_2_ROWS(.row_starts = INTS(0, 5, 4), .flags = WRP_COMPRESS_PACK), WRP_RUN_FAILED,
            "row_starts[2] is 4, outside 5 to 8");
    REFUSED(COMPRESS_2_ROWS(.row_starts = INTS(0, 5, 8), .row_lengths = INTS(5, 4)), WRP_RUN_FAILED,
            "row_lengths[1] is 4, outside 0 to 3");
}

/* Sorting it by insertion would take 2^35 steps. */
TEST(array_ops, a_long_row_in_reverse_is_compressed_quickly) {
    enum {
        LENGTH = 1 << 18
    };
    int32_t *reversed = pool_take(&memory, LENGTH, sizeof *reversed);
    for (int32_t k = 0; k < LENGTH; k++) reversed[k] = (LENGTH - 1 - k) / 2;
    wrp_view starts = INTS(0, LENGTH), cols = int_buffer(reversed, LENGTH);
    OK(CALL(bsr_compress, .row_count = 1, .column_count = LENGTH, .flags = WRP_COMPRESS_PACK, .row_starts = starts,
            .cols = cols));
    cr_assert_eq(peek(starts, 1), LENGTH / 2);
    cr_assert(peek(cols, 0) == 0 && peek(cols, LENGTH / 2 - 1) == LENGTH / 2 - 1 && peek(cols, LENGTH / 2) == -1);
}

/* Region 1 has 64 bytes. Each record is sound as it stands. */
#define SCAN(count, stride, lanes, type) 9, 52, 1, 1, U64(0), U64(0), count, stride, 4, lanes, type
#define REDUCE(b, count, offset, kind_and_type) \
    16, 64, 1, b, 1, count, U64(offset), U64(0), U64(0), 4, 0, 1, kind_and_type
#define RADIX(count, low, high, value_size, type) 12, 52, 1, 1, U64(0), U64(32), count, low, high, value_size, type
#define SEGMENTED(count, segments, type) 11, 68, 1, 1, 1, 1, U64(0), U64(16), U64(32), U64(36), count, segments, type
#define RUNLENGTH(count, count_at) 13, 64, 1, 1, 1, 1, U64(0), U64(16), U64(32), U64(count_at), count, 0
#define TRIPLETS(scalars, size, rows, capacity)                                                                  \
    14, 160, scalars, size, rows, 9, capacity, 0, U64(1), NONE, 1, 1, 1, 1, 1, 1, NONE, 1, NONE, U64(0), U64(0), \
        U64(8), U64(16), U64(24), U64(32), U64(40), U64(0), U64(52), U64(0)
#define TRANSPOSE(size, capacity)                                                                              \
    15, size, 1, 1, capacity, 1, NONE, 1, 1, 1, 1, 1, NONE, U64(0), U64(0), U64(8), U64(16), U64(24), U64(32), \
        U64(48), U64(0)
/* The bytes of `flags` are drops_zeros, packs and moves_blocks. */
#define COMPRESS(rows, size, sum_type, capacity, flags, lengths)                                  \
    20, 96, rows, 9, 1, size, sum_type, capacity, flags, 0, U64(0x100), 1, lengths, 1, 1, U64(0), \
        U64((lengths) == NONE ? 0 : 12), U64(16), U64(32)

static wrp_bytes file_with(wrp_bytes record) {
    wrp_bytes lists = JOIN(WORDS(0, 0, 0, 1, 0, 0), str("x"), WORDS(1)), records = JOIN(WORDS(1), record);
    wrp_bytes regions = JOIN(WORDS(1, REGION(1, 64)), {(int32_t[16]){0, 1}, 64});
    return word_at(record, 0) >= 20 ? wrpx_file_of(JOIN(WORDS(2), lists, NO_ADDITIONS), regions, records)
                                    : wrp_file_of(JOIN(WORDS(15), lists), regions, records);
}

TEST(array_ops, each_record_is_read_printed_and_written_back_unchanged) {
    const struct {
        wrp_bytes record;
        const char *printed;
    } cases[] = {
        {WORDS(SCAN(3, 8, 1, 0x105)),
         "scan dst=r1+0 src=r1+0 count=3 src_stride=8 dst_stride=4 lanes=1 type=f32 inclusive=yes"},
        {WORDS(REDUCE(NONE, 2, 8, 0x501)),
         "reduce out=r1+0 a=r1+8 count=2 a_stride=4 b_stride=0 lanes=1 kind=1 type=f32"},
        {WORDS(RADIX(2, 3, 40, 8, 4)),
         "radix_sort keys=r1+0 values=r1+32 count=2 low_bit=3 high_bit=40 value_size=8 type=u64"},
        {WORDS(SEGMENTED(2, 1, 5)),
         "segmented_sort keys=r1+0 values=r1+16 starts=r1+32 ends=r1+36 count=2 segment_count=1 type=f32"},
        {WORDS(RUNLENGTH(4, 60)),
         "runlength_encode input=r1+0 run_values=r1+16 run_lengths=r1+32 run_count=r1+60 count=4"},
        {WORDS(TRIPLETS(1, 4, 2, 2)),
         "row_count=2 column_count=9 capacity=2 masked=no nonzero_bits=0100000000000000 rows=r1+0"},
        {WORDS(TRANSPOSE(116, 2)), "bsr_transpose row_count=1 column_count=1 capacity=2 src_starts=r1+0 src_cols=r1+8"},
        {WORDS(TRANSPOSE(124, 2), 1, 4), "origin=r1+48 padded_starts=0100000004000000"},
        {WORDS(COMPRESS(1, 8, 1, 3, 0x10001, 1)),
         "bsr_compress row_count=1 column_count=9 block_scalars=1 scalar_size=8 sum_type=1 capacity=3 drops_zeros=yes "
         "packs=no moves_blocks=yes nonzero_bits=0001000000000000 row_starts=r1+0 row_lengths=r1+12 cols=r1+16 "
         "blocks=r1+32"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        wrp_bytes file = file_with(cases[i].record);
        wrp_graph *graph = load_bytes(file);
        OK(wrp_graph_save(graph, in_scratch("again"), NULL, &err));
        put_file(in_scratch("plain"), unsealed(contents(in_scratch("again.wrp"))));
        EXITS(0, cases[i].printed, "cmp $T/crafted.wrp $T/plain && $WRP inspect $T/again");
        long allocations = heap.allocations;
        OK(wrp_graph_launch(graph, NULL, &err));
        cr_assert_eq(heap.allocations, allocations, "case %zu allocates as it runs", i);
    }
}

/* One block, at row 0 and column 0, goes into the slots 1 to 3 that the tail gives. */
TEST(array_ops, a_padded_transpose_restores_its_rows_from_its_tail) {
    int32_t x[16];
    wrp_graph *graph = load_bytes(file_with(WORDS(TRANSPOSE(124, 2), 1, 4)));
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_graph_get(graph, "x", x, sizeof x, &err));
    cr_assert_arr_eq(x, ((int32_t[]){0, 1, 0, 0, 1, 4, 1, 0, 0, 0, 0, 0, 0, 0, -1, -1}), sizeof x);
}

/* The record's one nonzero bit is in the second block alone. As floats, only the third block is zero. */
TEST(array_ops, a_compression_heeds_its_nonzero_bits_unless_blocks_move) {
    const int32_t before[16] = {0, 3, 0, 0, 5, 6, 7, 0, 1, 0x100, INT32_MIN};
    const int32_t after[2][16] = {{0, 1, 0, 0, 6, -1, -1, 0, 1, 0x100, INT32_MIN}, {0, 2, 0, 0, 5, 6, -1, 0, 1, 0x100}};
    for (uint32_t moves = 0; moves < 2; moves++) {
        int32_t x[16];
        wrp_graph *graph = load_bytes(file_with(WORDS(COMPRESS(1, 4, 0, 3, 0x101 | moves << 16, NONE))));
        OK(wrp_graph_set(graph, "x", before, sizeof before, &err));
        OK(wrp_graph_launch(graph, NULL, &err));
        OK(wrp_graph_get(graph, "x", x, sizeof x, &err));
        cr_assert_arr_eq(x, after[moves], sizeof x);
    }
}

TEST(array_ops, damaged_records_are_refused) {
    const struct {
        wrp_bytes record;
        const char *words;
    } cases[] = {
        {WORDS(SCAN(9, 8, 1, 5)), "src needs 68 bytes"},
        {WORDS(SCAN(3, NONE, 1, 5)), "src_stride is 0xffffffff"},
        {WORDS(SCAN(3, 6, 1, 5)), "no multiple"},
        {WORDS(SCAN(3, 4, 0, 5)), "lanes is 0"},
        {WORDS(SCAN(3, 4, 1, 2)), "the type is u32"},
        {WORDS(SCAN(3, 4, 1, 7)), "type is 0x7"},
        {WORDS(REDUCE(NONE, 0, 0, 0x501)), "count or lanes is 0"},
        {WORDS(REDUCE(1, 2, 0, 0x501)), "a sum has a second input"},
        {WORDS(REDUCE(NONE, 2, 0, 0x502)), "b is absent"},
        {WORDS(REDUCE(NONE, 2, 2, 0x501)), "no multiple"},
        {WORDS(REDUCE(NONE, 2, 0, 0x503)), "the kind is 3"},
        {WORDS(RADIX(5, 0, 32, 4, 1)), "values needs 40 bytes"},
        {WORDS(RADIX(2, 9, 8, 4, 1)), "bits 9 to 8"},
        {WORDS(RADIX(2, 0, 32, 2, 1)), "not 4 or 8"},
        {WORDS(RADIX(2, 0, 0, 4, 0)), "the type is none"},
        {WORDS(SEGMENTED(2, 8, 1)), "ends needs 32 bytes"},
        {WORDS(SEGMENTED(2, 1, 6)), "the type is f64"},
        {WORDS(RUNLENGTH(4, 61)), "run_count needs 4 bytes"},
        {WORDS(TRIPLETS(1, 4, 6, 2)), "row_starts needs 28 bytes"},
        {WORDS(TRIPLETS(INT32_MAX, INT32_MAX, 2, 8)), "blocks overflows"},
        {WORDS(TRANSPOSE(124, 2), 0, 5), "origin needs 20 bytes"},
        {WORDS(TRANSPOSE(124, 2), 3, 2), "padded_starts[1] is 2, below 3"},
        {WORDS(COMPRESS(0, 4, 0, 3, 0, 1)), "row_count is 0"},
        {WORDS(COMPRESS(16, 4, 0, 3, 0, 1)), "row_starts needs 68 bytes"},
        {WORDS(COMPRESS(14, 4, 0, 3, 0, 1)), "row_lengths needs 56 bytes"},
        {WORDS(COMPRESS(1, 4, 0, 3, 0, NONE)), "row_lengths is absent"},
        {WORDS(COMPRESS(1, 1, 0, 13, 0, 1)), "cols needs 52 bytes"},
        {WORDS(COMPRESS(1, 4, 0, 9, 0, 1)), "blocks needs 36 bytes"},
        {WORDS(COMPRESS(1, 3, 0, 3, 1, 1)), "scalar_size is 3"},
        {WORDS(COMPRESS(1, 16, 0, 1, 1, 1)), "scalar_size is 16"},
        {WORDS(COMPRESS(1, 4, 1, 3, 0x10000, 1)), "sum_type 1 with scalar_size 4"},
        {WORDS(COMPRESS(1, 8, 0, 3, 0x10000, 1)), "sum_type 0 with scalar_size 8"},
        {WORDS(COMPRESS(1, 4, 0, 3, 0x200, 1)), "packs is 0x2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(open_bytes(file_with(cases[i].record)), WRP_MALFORMED, cases[i].words);
    REFUSED(open_bytes(file_with(WORDS(17, 24, U64(1), U64(0)))), WRP_UNSUPPORTED,
            "(bvh_refit) names an object that no file of Warp's holds");
}

TEST(array_ops, a_bad_index_is_an_error_that_names_the_operation) {
    static const char *const cases[][3] = {{"segmented_sort", "bounds", "(segmented_sort) at byte"},
                                           {"bsr_transpose", "src_offsets", "(bsr_transpose) at byte"},
                                           {"bsr_transpose", "src_cols", "src_cols[0] is 1000000"},
                                           {"mesh_bound_indices", "indices", "mesh indices[0] is 1000000"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        wrp_graph *graph = load(pool_format(&memory, CORPUS "%s/graph", cases[i][0]));
        uint64_t size;
        OK(wrp_graph_pointer(graph, cases[i][1], NULL, &size, &err));
        int32_t *indices = pool_take(&memory, size, 1);
        for (size_t k = 0; k < size / 4; k++) indices[k] = 1000000 + (int32_t)k;
        if (i == 2) OK(wrp_graph_set(graph, "src_offsets", (int32_t[7]){0, 1, 1, 1, 1, 1, 1}, 28, &err));
        OK(wrp_graph_set(graph, cases[i][1], indices, size, &err));
        REFUSED(wrp_graph_launch(graph, NULL, &err), WRP_RUN_FAILED, cases[i][2]);
    }
}

static uint32_t next_small(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

/* Every operand lies somewhere in one small region, on top of the others, and that region is all small numbers. */
TEST(array_ops, whatever_validates_stays_inside_its_region_however_its_operands_overlap) {
    const struct {
        wrp_bytes record;
        size_t first_offset, offset_count;
    } kinds[] = {{WORDS(RADIX(3, 0, 32, 4, 1)), 16, 2},
                 {WORDS(SEGMENTED(4, 3, 1)), 24, 4},
                 {WORDS(RUNLENGTH(6, 0)), 24, 4},
                 {WORDS(TRIPLETS(1, 4, 2, 4)), 80, 10},
                 {patched(WORDS(TRIPLETS(1, 4, 2, 4)), 28, WORDS(1)), 80, 10},
                 {WORDS(TRANSPOSE(116, 4)), 52, 8},
                 {patched(WORDS(TRANSPOSE(116, 4)), 36, WORDS(NONE)), 52, 8},
                 {WORDS(COMPRESS(2, 4, 0, 5, 0x10001, 1)), 64, 4},
                 {WORDS(COMPRESS(2, 4, 0, 5, 0x10100, NONE)), 64, 4}};
    uint64_t state = 20240607;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        int ran = 0;
        for (int trial = 0; trial < 60; trial++) {
            wrp_bytes record = kinds[kind].record;
            for (size_t k = 0; k < kinds[kind].offset_count; k++)
                record = patched(record, kinds[kind].first_offset + 8 * k, WORDS(next_small(&state) % 11 * 4));
            wrp_graph *graph;
            if (wrp_graph_load_from(device, &WRP_SIZED(wrp_file_desc, .bytes = file_with(record)), &graph, &err) !=
                WRP_OK)
                continue;
            for (int round = 0; round < 50; round++) {
                int32_t x[16];
                for (int k = 0; k < 16; k++)
                    x[k] = (int32_t)(next_small(&state) % (round % 2 ? 2U : 20U)) - (round % 5 == 0);
                wrp_status status = wrp_graph_set(graph, "x", x, sizeof x, &err);
                if (status == WRP_OK) status = wrp_graph_launch(graph, NULL, &err);
                if (status != WRP_OK && status != WRP_RUN_FAILED) cr_assert_fail("%s", err.message);
                ran += status == WRP_OK;
            }
            wrp_graph_release(graph);
        }
        cr_assert_gt(ran, 50, "kind %zu hardly ran", kind);
    }
}
