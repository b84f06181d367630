/* What a fill through a view refuses, its record, its cost, and stored handles. Its results are the workloads'. */
#include "conformance/unit/array_fills.h"
#include "conformance/unit/wire.h"

TEST(array_fill, wrong_calls_are_refused_by_name) {
    wrp_view x = zeros(200), list = INTS(0, 1), none = wrp_view_slice(x, 0, 0, 0, 1);
    REFUSED(FILL(SEVEN), WRP_INVALID_ARGUMENT, "array_fill: dst is absent");
    REFUSED(FILL(.dst = x, .value.size = 4), WRP_INVALID_ARGUMENT, "the value is NULL");
    REFUSED(FILL(.dst = x, .value = {"ab", 2}), WRP_INVALID_ARGUMENT, "has 2 bytes, and an element of dst has 4");
    REFUSED(FILL(.dst = cube_over(x, 2, 2), SEVEN), WRP_INVALID_ARGUMENT, "not aligned for i32");
    REFUSED(FILL(.dst = cube_over(x, 51, 4), SEVEN), WRP_INVALID_ARGUMENT, "needs 804 bytes");
    REFUSED(FILL(.dst = cube_over(x, 50, 4), SEVEN), WRP_UNSUPPORTED, "over 256 times its 788 bytes");
    REFUSED(FILL(.dst = cube_over(x, INT64_C(1) << 31, 0), SEVEN), WRP_UNSUPPORTED, "axis 0 is not below 2^31");
    REFUSED(FILL(.dst = x, .indices[1] = list, SEVEN), WRP_INVALID_ARGUMENT, "indices[1] is given, and dst has rank 1");
    REFUSED(FILL(.dst = none, .indices = {list}, SEVEN), WRP_INVALID_ARGUMENT, "axis 0 has no entries");
    REFUSED(FILL(.dst = x, .indices = {wrp_view_retype(list, WRP_U32, 1)}, SEVEN), WRP_INVALID_ARGUMENT,
            "indices[0]: it holds u32");
    REFUSED(FILL(.dst = x, .indices = {wrp_view_slice(x, 0, 0, 2, 2)}, SEVEN), WRP_UNSUPPORTED,
            "indices[0]: a strided view");
    cr_assert_eq(peek(x, 0), 0);
}

TEST(array_fill, repeats_take_no_time) {
    wrp_view x = zeros(16);
    fill_with_endless_repeats(x);
    for (int i = 0; i < 16; i++) cr_assert_eq(peek(x, i), i == 0 || i == 2 ? 7 : 0, "x[%d]", i);
}

/* Two axes, of which the second has a list of one index in region 2. Region 1 has 64 bytes. */
#define FILL_RECORD(rank_and_flags, rows, row_stride, columns, value)                                                 \
    22, 132, 1, 4, U64(4), rank_and_flags, 0, rows, 1, 0, 0, rows, columns, 0, 0, row_stride, 4, 0, 0, NONE, 2, NONE, \
        NONE, U64(0), U64(4), U64(0), U64(0), value
#define SOUND_RECORD WORDS(FILL_RECORD(2, 3, 16, 3, 7))

enum {
    VALUE_SIZE_AT = 12,
    COUNTS_AT = 32,
    LISTS_AT = 80
};

static wrp_bytes file_with_slots(wrp_bytes record, wrp_bytes slots) {
    return wrpx_file_of(
        JOIN(WORDS(2, 0, 0, 0, 1, 0, (uint32_t)slots.size / 20), str("x"), WORDS(1), slots, NO_ADDITIONS),
        JOIN(WORDS(2, REGION(1, 64)), {(int32_t[16]){0}, 64}, WORDS(REGION(2, 8), 9, 2)), JOIN(WORDS(1), record));
}

static wrp_bytes file_with(wrp_bytes record) {
    return file_with_slots(record, (wrp_bytes){0});
}

TEST(array_fill, a_record_is_read_printed_run_and_written_back_unchanged) {
    int32_t x[16];
    wrp_graph *graph = load_bytes(file_with(SOUND_RECORD));
    OK(wrp_graph_save(graph, in_scratch("again"), NULL, &err));
    put_file(in_scratch("plain"), unsealed(contents(in_scratch("again.wrp"))));
    EXITS(0,
          "array_fill dst=r1+4 value_size=4 rank=2 flags=0 reversed=0 shape[0]=3 strides[0]=16 counts[0]=3 shape[1]=3 "
          "strides[1]=4 "
          "counts[1]=1 indices[1]=r2+4 shape[2]=0",
          "cmp $T/crafted.wrp $T/plain && $WRP inspect $T/again");
    put_file(in_scratch("other.wrp"), file_with(WORDS(FILL_RECORD(2, 3, 20, 3, 7))));
    EXITS(1, "strides[0]", "$WRP diff $T/again $T/other");
    long allocations = heap.allocations;
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(heap.allocations, allocations);
    OK(wrp_graph_get(graph, "x", x, sizeof x, &err));
    cr_assert_arr_eq(x, ((int32_t[16]){[3] = 7, [7] = 7, [11] = 7}), sizeof x);
}

TEST(array_fill, damaged_records_are_refused) {
    const struct {
        wrp_bytes record;
        const char *words;
    } cases[] = {
        {WORDS(FILL_RECORD(0, 3, 16, 3, 7)), "the rank is 0"},
        {WORDS(FILL_RECORD(5, 3, 16, 3, 7)), "the rank is 5"},
        {WORDS(FILL_RECORD(1, 3, 16, 3, 7)), "axis 1 is in use, and the rank is 1"},
        {WORDS(FILL_RECORD(3, 3, 16, 3, 7)), "axis 2 has no entries"},
        {WORDS(FILL_RECORD(2, 3, 16, 0, 7)), "axis 1 has no entries"},
        {WORDS(FILL_RECORD(2, 3, 25, 3, 7)), "dst needs 62 bytes at offset 4"},
        {WORDS(FILL_RECORD(2, 3, NONE, 3, 7)), "strides[0] is 0xffffffff"},
        {patched(SOUND_RECORD, COUNTS_AT, WORDS(2)), "axis 0 has no list, but takes 2 of its 3"},
        {patched(SOUND_RECORD, COUNTS_AT + 4, WORDS(0)), "axis 1 has no entries"},
        {patched(SOUND_RECORD, COUNTS_AT + 4, WORDS(2)), "indices[1] needs 8 bytes"},
        {patched(SOUND_RECORD, LISTS_AT + 12, WORDS(2)), "axis 3 is in use"},
        {patched(SOUND_RECORD, VALUE_SIZE_AT, WORDS(0)), "value_size is 0"},
        {patched(SOUND_RECORD, VALUE_SIZE_AT, WORDS(5)), "the record"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(open_bytes(file_with(cases[i].record)), WRP_MALFORMED, cases[i].words);
    REFUSED(open_bytes(file_with(WORDS(FILL_RECORD(0x102, 3, 16, 3, 7)))), WRP_UNSUPPORTED, "unknown flags 0x1");
    wrp_bytes crowded = patched(patched(SOUND_RECORD, 24, WORDS(4)), COUNTS_AT,
                                WORDS(15, 15, 15, 15, 15, 15, 15, 15, 1, 1, 1, 1, NONE, NONE));
    REFUSED(open_bytes(file_with(crowded)), WRP_UNSUPPORTED, "overlap so much");
}

TEST(array_fill, a_list_within_dst_is_a_warning) {
    put_file(in_scratch("g.wrp"), file_with(patched(SOUND_RECORD, LISTS_AT + 4, WORDS(1))));
    EXITS(1, "a list lies within dst", "$WRP validate --strict $T/g");
}

/* The elements are the bytes 4 to 15 and 28 to 39, whichever of them the list chooses. */
TEST(array_fill, a_plain_number_may_lie_between_handles_but_not_on_one) {
#define WITH_HANDLE_AT(offset, record) open_bytes(file_with_slots(record, WORDS(1, U64(offset), U64(0))))
    wrp_bytes sevens = WORDS(FILL_RECORD(2, 2, 24, 3, 7));
    for (uint32_t offset = 0; offset <= 56; offset++) {
        /* Only an element's first byte is not 0. */
        if (offset <= 12 || (offset >= 21 && offset <= 36))
            REFUSED(WITH_HANDLE_AT(offset, sevens), WRP_MALFORMED, "writes a plain number over the handle");
        else
            OK(WITH_HANDLE_AT(offset, sevens));
    }
    OK(WITH_HANDLE_AT(8, WORDS(FILL_RECORD(2, 2, 24, 3, 0))));
    OK(WITH_HANDLE_AT(8, WORDS(FILL_RECORD(2, 2, 2, 3, 0))));
    REFUSED(WITH_HANDLE_AT(14, WORDS(FILL_RECORD(2, 2, 2, 3, 7))), WRP_MALFORMED, "writes a plain number");
}

/* The handle lies in the fill's span, but between its elements. */
TEST(array_fill, a_stale_handle_does_not_count_as_overwritten) {
    wrp_bytes file = file_with_slots(WORDS(FILL_RECORD(2, 2, 24, 3, 0)), WORDS(1, U64(16), U64(0)));
    REFUSED(open_bytes(patched(file, section_offset(file, 1) + 28 + 16, WORDS(0x58))), WRP_MALFORMED, "handle 0x58");
}

TEST(array_fill, a_capture_that_fills_handles_with_a_number_is_not_saved) {
    wrp_view records = wrp_view_retype(zeros(8), WRP_U64, 1);
    OK(wrp_declare_handles(wrp_view_slice(records, 0, 0, 2, 2), &err));
    for (int64_t member = 0; member < 2; member++) {
        begin();
        OK(FILL(.dst = wrp_view_slice(records, 0, member, 2, 2), .value = {&(uint64_t){7}, 8}));
        wrp_graph *graph = end();
        if (member)
            OK(wrp_graph_save(graph, in_scratch("g"), NULL, &err));
        else
            REFUSED(wrp_graph_save(graph, in_scratch("g"), NULL, &err), WRP_UNSUPPORTED, "writes a plain number");
    }
}
