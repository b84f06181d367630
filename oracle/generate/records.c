/* Generated work on structs that hold arrays, pointers and handles, and on a directory of arrays of those. */
#include "oracle/generate/builder.h"

enum {
    TARGETS = 2,
    TARGET_WORDS = 24,
    RECORDS = 3,
    ENTRIES = 2, /* of the directory */
    /* In u64: the kernels' `record` is a tag, an array, a pointer and a handle. */
    ARRAY_LANES = sizeof(wrp_array) / sizeof(uint64_t),
    RECORD_LANES = 1 + ARRAY_LANES + 2
};

static const wrp_stored_member record_members[] = {
    {8, WRP_STORED_ARRAY}, {8 + sizeof(wrp_array), WRP_STORED_POINTER}, {16 + sizeof(wrp_array), WRP_STORED_HANDLE}};

static wrp_view some_block(builder *b, const char *stem, wrp_type type, uint32_t lanes, int64_t count) {
    block_maker *declare = CHOOSE(b, block_maker *, wrp_case_table, wrp_case_state, wrp_case_input);
    return wrp_view_retype(fixed_block(b, declare, stem, type, lanes * count, 0, 1e9), type, lanes);
}

static wrp_view some_words(builder *b, const wrp_view *targets, int64_t most) {
    if (chance(b, 15)) return WRP_NULL_ARRAY;
    uint32_t which = choose(b, TARGETS);
    int64_t count = 1 + choose(b, (uint32_t)most), step = CHOOSE(b, int, 1, 2, -1);
    int64_t first = choose(b, TARGET_WORDS - 2 * (uint32_t)(count - 1)) + (step < 0 ? count - 1 : 0);
    wrp_view words = wrp_view_slice(targets[which], 0, first, count, step);
    if (!chance(b, 20)) return words;
    return wrp_view_with_grad(words, wrp_view_slice(targets[!which], 0, first, count, step));
}

static void declare_directory(builder *b) {
    wrp_arg entries[ENTRIES];
    for (size_t i = 0; i < ENTRIES; i++) {
        int64_t first = choose(b, RECORDS);
        entries[i] = wrp_arg_array(part_of(b->records[0], first, RECORDS - first));
    }
    b->directory = wrp_case_layout(b->t, some_block(b, "directory", WRP_U64, ARRAY_LANES, ENTRIES),
                                   &(wrp_stored_member){0, WRP_STORED_ARRAY}, 1, entries);
}

static void declare_records(builder *b) {
    chooser outer = choose_as(b, slot_gene(b, RECORD_SLOT));
    wrp_view targets[TARGETS];
    wrp_arg values[RECORDS][COUNT_OF(record_members)];
    for (size_t i = 0; i < TARGETS; i++) targets[i] = some_block(b, "target", WRP_U32, 1, TARGET_WORDS);
    for (size_t i = 0; i < RECORDS; i++) {
        values[i][0] = wrp_arg_array(some_words(b, targets, 8));
        values[i][1] = wrp_arg_array(some_words(b, targets, 1));
        values[i][2] = wrp_arg_handle(some_mesh(b));
    }
    b->records[0] = wrp_case_layout(b->t, some_block(b, "records", WRP_U64, RECORD_LANES, RECORDS), record_members,
                                    COUNT_OF(record_members), values[0]);
    wrp_view more = wrp_case_output(b->t, "more_records", WRP_U64, (int64_t)RECORDS * RECORD_LANES);
    b->records[1] = wrp_case_layout(b->t, wrp_view_retype(more, WRP_U64, RECORD_LANES), record_members,
                                    COUNT_OF(record_members), NULL);
    declare_directory(b);
    b->now = outer;
}

static void follow(builder *b, wrp_view start, bool is_directory) {
    wrp_arg from = maybe_read_only(b, wrp_arg_array(start));
    wrp_view out = TAKE(b, .type = WRP_U32, .count = start.shape[0]);
    if (is_directory)
        WRP_RUN(b->t, follow_directory, (ENTRIES), from, out);
    else
        WRP_RUN(b->t, follow_records, (RECORDS), from, out);
}

void build_records(builder *b) {
    if (!b->directory.buffer) declare_records(b);
    uint32_t how = choose(b, 5), which = chance(b, 30);
    if (which) wrp_case_copy(b->t, b->records[1], b->records[0]);
    if (how == 2) WRP_RUN(b->t, rotate_records, (1), b->records[which]);
    if (how == 3)
        WRP_RUN(b->t, write_through_records, (1), b->records[which], (uint32_t)choose_seed(b));
    else
        follow(b, how % 3 == 1 ? b->directory : b->records[which], how % 3 == 1);
}
