/* Generated sparse operations. Their outputs may lie on their inputs, but not on each other. */
#include "oracle/case/contents.h"
#include "oracle/generate/builder.h"

static wrp_view result(builder *b, int64_t count) {
    return TAKE(b, .type = WRP_I32, .count = count, .rule = NOT_PEERS);
}

static wrp_view optional_result(builder *b) {
    return chance(b, 60) ? result(b, 1) : WRP_NULL_ARRAY;
}

/* Some are outside the matrix, and get dropped. */
static wrp_view coordinates(builder *b, const char *stem, int64_t count, uint64_t extent) {
    return chance(b, 12) ? TAKE(b, .type = WRP_I32, .count = count)
                         : own_input(b, stem, WRP_I32, count, -0.3, (double)extent + 0.3);
}

/* A matrix that has about half of its blocks. With `row_lengths`, a row's last one is padding. */
static void declare_mask(builder *b, wrp_bsr_from_triplets_desc *call, int64_t triplets, bool is_padded) {
    size_t rows = call->row_count,
           room = rows * call->column_count > (size_t)triplets ? rows * call->column_count : (size_t)triplets;
    int32_t *starts = pool_take(&b->t->memory, IMAGES * (rows + 1), sizeof *starts);
    int32_t *lengths = pool_take(&b->t->memory, IMAGES * rows, sizeof *lengths),
            *cols = pool_take(&b->t->memory, IMAGES * room, sizeof *cols);
    uint64_t state = choose_seed(b);
    for (size_t round = 0; round < IMAGES; round++) {
        int32_t *start = starts + round * (rows + 1), used = 0;
        for (size_t row = 0; row < rows; start[++row] = used) {
            for (int32_t column = 0; column < (int32_t)call->column_count; column++)
                if (next_random(&state) % 2) cols[round * room + (size_t)used++] = column;
            lengths[round * rows + row] = used - start[row] - (used > start[row]);
        }
    }
    wrp_case *t = b->t;
    call->flags = WRP_TRIPLETS_MASKED;
    call->row_starts = wrp_case_values(t, wrp_case_input(t, own_name(b, "mask_starts"), WRP_I32, (int64_t)rows + 1),
                                       starts, IMAGES * (rows + 1) * sizeof *starts);
    call->out_cols = wrp_case_values(t, wrp_case_input(t, own_name(b, "mask_cols"), WRP_I32, (int64_t)room), cols,
                                     IMAGES * room * sizeof *cols);
    if (is_padded)
        call->row_lengths = wrp_case_values(t, wrp_case_input(t, own_name(b, "mask_lengths"), WRP_I32, (int64_t)rows),
                                            lengths, IMAGES * rows * sizeof *lengths);
}

static void declare_blocks(builder *b, wrp_bsr_from_triplets_desc *call, int64_t triplets) {
    wrp_type type = CHOOSE(b, wrp_type, WRP_I32, WRP_U8, WRP_I16, WRP_I64);
    uint32_t lanes = CHOOSE(b, uint32_t, 1, 2, 3, 4, 9, 36);
    call->blocks =
        wrp_view_retype(own_input(b, "blocks", type, triplets * lanes, -0.3 / lanes, 1 + 0.4 / lanes), type, lanes);
    call->nonzero_bits = CHOOSE(b, uint64_t, 0x7f, 0, 1, UINT64_C(1) << (8 * wrp_type_size(type) - 1));
}

typedef struct operands {
    pool *memory;
    LIST(const wrp_view *) seen;
    bool overlap;
} operands;

static uint64_t start_in_block(const wrp_view *view) {
    return buffer_of(view->buffer)->offset + view->offset;
}

static void note_overlap(void *user, const wrp_view *view) {
    operands *all = user;
    EACH (other, all->seen)
        all->overlap |= buffer_of((*other)->buffer)->block == buffer_of(view->buffer)->block &&
                        start_in_block(*other) < start_in_block(view) + span_size(view) &&
                        start_in_block(view) < start_in_block(*other) + span_size(*other);
    *APPEND(all->memory, all->seen) = view;
}

/* Warp refuses some empty operands, depending on where in their regions they lie, and mistakes some that overlap. */
static void call_sparse(builder *b, const char *name, const void *call, bool has_empty_operand) {
    wrp_case_call(b->t, name, call);
    const statement_list *body = b->t->open.items[b->t->open.count - 1].statements;
    operands all = {.memory = &b->t->memory};
    each_view(body->items[body->count - 1], note_overlap, &all);
    if (has_empty_operand || all.overlap) wrp_case_options(b->t, WRP_CASE_EITHER_FORMAT);
}

void build_bsr_from_triplets(builder *b) {
    int64_t count = choose_size(b, 600);
    wrp_bsr_from_triplets_desc call = WRP_SIZED(wrp_bsr_from_triplets_desc, .row_count = (uint64_t)choose_size(b, 14));
    call.column_count = (uint64_t)choose_size(b, 14);
    call.rows = coordinates(b, "rows", count, call.row_count);
    call.cols = coordinates(b, "cols", count, call.column_count);
    bool has_bad_count = chance_to_fail(b, 50);
    if (has_bad_count || chance(b, 30))
        call.live_count = own_input(b, "live", WRP_I32, 1, 0, (double)(count + 1) * (has_bad_count ? 1.5 : 1));
    if (chance(b, 40)) declare_blocks(b, &call, count);
    if (chance(b, 30)) {
        /* The result is compact, so in a second turn or step the old lengths no longer fit it. */
        declare_mask(b, &call, count, b->loop_depth || b->t->steps > 1 ? chance_to_fail(b, 50) : chance(b, 40));
    } else {
        call.row_starts = result(b, (int64_t)call.row_count + 1);
        call.out_cols = result(b, count);
    }
    call.ends = result(b, count);
    call.order = result(b, count);
    call.block_total = optional_result(b);
    call_sparse(b, "bsr_from_triplets", &call, !count || !call.row_count);
}

void build_bsr_transpose(builder *b) {
    int64_t count = choose_size(b, 600), rows = choose_size(b, 14), columns = choose_size(b, 14);
    wrp_bsr_transpose_desc call =
        WRP_SIZED(wrp_bsr_transpose_desc, .row_count = (uint64_t)rows, .column_count = (uint64_t)columns);
    call.src_starts = own_offsets(b, "src_starts", rows + 1, chance_to_fail(b, 30) ? count + 2 : columns ? count : 0);
    if (chance(b, 30)) call.src_lengths = own_input(b, "src_lengths", WRP_I32, rows, 0, 5);
    call.src_cols = own_input(b, "src_cols", WRP_I32, count, 0, (double)columns + (chance_to_fail(b, 30) ? 0.3 : 0));
    if (chance(b, 40)) {
        int64_t slots = count + choose_size(b, 60);
        call.dst_starts = own_offsets(b, "dst_starts", columns + 1, slots + (chance_to_fail(b, 30) ? 3 : 0));
        call.dst_lengths = result(b, columns);
        call.dst_cols = own_output(b, "dst_cols", WRP_I32, slots);
        call.origin = own_output(b, "origin", WRP_I32, slots);
    } else {
        call.dst_starts = result(b, columns + 1);
        call.dst_cols = result(b, count);
        call.origin = result(b, count);
    }
    call.status = optional_result(b);
    call_sparse(b, "bsr_transpose", &call, !count || !rows || !columns);
}

/* Rows that may start past the first slot, and with `has_lengths` may end before the next. */
static void declare_rows(builder *b, wrp_bsr_compress_desc *call, int64_t capacity, bool has_lengths) {
    size_t rows = call->row_count;
    int32_t *starts = pool_take(&b->t->memory, IMAGES * (rows + 1), sizeof *starts);
    int32_t *lengths = pool_take(&b->t->memory, IMAGES * rows, sizeof *lengths);
    uint64_t state = choose_seed(b);
    for (size_t round = 0; round < IMAGES; round++) {
        int32_t *start = starts + round * (rows + 1);
        start[0] = (int32_t)(next_random(&state) % (uint64_t)(capacity / 8 + 1));
        for (size_t row = 0; row < rows; row++) {
            uint64_t left = (uint64_t)(capacity - start[row]),
                     room = next_random(&state) % (2 * left / (rows - row) + 1);
            if (room > left) room = left;
            start[row + 1] = start[row] + (int32_t)room;
            lengths[round * rows + row] = (int32_t)(room - next_random(&state) % (room / 2 + 2) % (room + 1));
        }
    }
    int32_t error = CHOOSE(b, int32_t, 1, -1, 2) * (int32_t)(1 + capacity / 4);
    if (chance_to_fail(b, 30)) starts[next_random(&state) % (IMAGES * (rows + 1))] += error;
    if (chance_to_fail(b, 30) && rows) lengths[next_random(&state) % (IMAGES * rows)] += error;
    wrp_case *t = b->t;
    call->row_starts = wrp_case_values(t, own_input(b, "row_starts", WRP_I32, (int64_t)rows + 1, 0, 0), starts,
                                       IMAGES * (rows + 1) * sizeof *starts);
    if (has_lengths)
        call->row_lengths = wrp_case_values(t, own_input(b, "row_lengths", WRP_I32, (int64_t)rows, 0, 0), lengths,
                                            IMAGES * rows * sizeof *lengths);
}

static wrp_view blocks_to_add(builder *b, int64_t capacity) {
    wrp_type type = CHOOSE(b, wrp_type, WRP_F32, WRP_F64);
    uint32_t lanes = CHOOSE(b, uint32_t, 1, 2, 3, 4, 6, 9);
    wrp_view block = own_input(b, "blocks", type, capacity * lanes, -2, 2);
    uint64_t seed = choose_seed(b);
    return wrp_view_retype(chance(b, 60) ? give_awkward_values(b, block, seed, false) : block, type, lanes);
}

/* They are only read, so they may lie on the columns, and what they call floats may be any bits. */
static wrp_view blocks_to_test(builder *b, int64_t capacity) {
    wrp_type type = CHOOSE(b, wrp_type, WRP_I32, WRP_U8, WRP_F16, WRP_F32, WRP_I64);
    uint32_t lanes = 1 + rarely(b, 30, 3);
    return TAKE(b, .memory = FLAGS, .type = type, .lanes = lanes, .count = capacity);
}

void build_bsr_compress(builder *b) {
    int64_t capacity = choose_size(b, 600);
    wrp_bsr_compress_desc call = WRP_SIZED(wrp_bsr_compress_desc, .row_count = (uint64_t)choose_size(b, 14));
    call.column_count = (uint64_t)choose_size(b, 14);
    call.flags = choose(b, 2 * WRP_COMPRESS_MOVE_BLOCKS);
    bool has_lengths = !(call.flags & WRP_COMPRESS_PACK);
    /* Once packed, in a second turn or step, the rows no longer fit their old lengths. */
    has_lengths |= b->loop_depth || b->t->steps > 1 ? !has_lengths && chance_to_fail(b, 50) : chance(b, 50);
    declare_rows(b, &call, capacity, has_lengths);
    call.cols = coordinates(b, "cols", capacity, call.column_count);
    if (call.flags & WRP_COMPRESS_MOVE_BLOCKS)
        call.blocks = blocks_to_add(b, capacity);
    else if (call.flags & WRP_COMPRESS_DROP_ZEROS)
        call.blocks = blocks_to_test(b, capacity);
    call_beyond_warp(b, "bsr_compress", &call);
}
