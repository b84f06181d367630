/* All inputs are read into scratch before any output is written, so no overlap can undo a check. */
#include "engine/cpu/block_order.h"
#include "engine/cpu/exec.h"

typedef struct triplets {
    const wrp_bsr_from_triplets_op *op;
    const uint8_t *rows, *cols, *blocks, *row_lengths;
    uint8_t *row_starts, *out_cols;
} triplets;

static int64_t mask_row_end(const triplets *in, int64_t row) {
    if (!in->row_lengths) return wrp_get_i32(in->row_starts, row + 1);
    return (int64_t)wrp_get_i32(in->row_starts, row) + wrp_get_i32(in->row_lengths, row);
}

static wrp_status check_mask(const triplets *in, int64_t room, wrp_error *err) {
    for (int64_t row = 0; row < (int64_t)in->op->row_count; row++) {
        int64_t begin = wrp_get_i32(in->row_starts, row), end = mask_row_end(in, row);
        if (begin < 0 || end < begin || (end > begin && end > room))
            return WRP_FAIL(err, WRP_RUN_FAILED,
                            "row %" PRId64 " of the mask runs from %" PRId64 " to %" PRId64
                            ", and out_cols has room for %" PRId64,
                            row, begin, end, room);
        for (int64_t at = begin + 1; at < end; at++)
            if (wrp_get_i32(in->out_cols, at) < wrp_get_i32(in->out_cols, at - 1))
                return WRP_FAIL(err, WRP_RUN_FAILED, "the columns in row %" PRId64 " of the mask do not ascend", row);
    }
    return WRP_OK;
}

static bool is_in_matrix(const triplets *in, int32_t triplet) {
    int64_t row = wrp_get_i32(in->rows, triplet), column = wrp_get_i32(in->cols, triplet);
    if (row < 0 || row >= (int64_t)in->op->row_count || column < 0 || column >= (int64_t)in->op->column_count)
        return false;
    if (!in->op->masked) return true;
    for (int64_t low = wrp_get_i32(in->row_starts, row), high = mask_row_end(in, row); low < high;) {
        int64_t middle = low + (high - low) / 2, found = wrp_get_i32(in->out_cols, middle);
        if (found == column) return true;
        if (found < column)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

static bool is_nonzero(const triplets *in, int32_t triplet) {
    const wrp_bsr_from_triplets_op *op = in->op;
    return wrp_block_has_bits(in->blocks, triplet, op->block_scalars, op->scalar_size, op->nonzero_bits);
}

/* Packs those that pass at the front. What is left behind them is part of the result. */
static int64_t keep(const triplets *in, int32_t *order, int64_t count, bool (*passes)(const triplets *, int32_t)) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (passes(in, order[i])) order[kept++] = order[i];
    return kept;
}

static void write_matrix(const wrp_exec *exec, const triplets *in, const wrp_block_entry *entries, int64_t count) {
    uint8_t *ends = wrp_cpu_at(exec, in->op->ends), *total = wrp_cpu_optional(exec, in->op->block_total);
    int64_t blocks = 0, row = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i + 1 < count && entries[i + 1].key == entries[i].key) continue;
        while (row <= wrp_block_row(entries[i])) wrp_set_i32(in->row_starts, row++, blocks);
        wrp_set_i32(in->out_cols, blocks, wrp_block_column(entries[i]));
        wrp_set_i32(ends, blocks++, i + 1);
    }
    while (row <= (int64_t)in->op->row_count) wrp_set_i32(in->row_starts, row++, blocks);
    if (total) wrp_set_i32(total, 0, blocks);
}

wrp_status wrp_cpu_run_bsr_from_triplets(const wrp_exec *exec, const wrp_bsr_from_triplets_op *op, wrp_error *err) {
    triplets in = {op,
                   wrp_cpu_at(exec, op->rows),
                   wrp_cpu_at(exec, op->cols),
                   wrp_cpu_optional(exec, op->blocks),
                   wrp_cpu_optional(exec, op->row_lengths),
                   wrp_cpu_at(exec, op->row_starts),
                   wrp_cpu_at(exec, op->out_cols)};
    int64_t capacity = (int64_t)op->capacity;
    int64_t live = wrp_ref_present(op->live_count) ? wrp_get_i32(wrp_cpu_at(exec, op->live_count), 0) : capacity;
    if (live < 0 || live > capacity)
        return WRP_FAIL(err, WRP_RUN_FAILED, "live_count is %" PRId64 ", outside 0 to %" PRId64, live, capacity);
    if (op->masked) WRP_TRY(check_mask(&in, wrp_plan_room(exec->plan, op->out_cols), err));

    wrp_block_entry *entries = exec->scratch;
    int32_t *order = (int32_t *)(entries + capacity);
    for (int32_t i = 0; i < live; i++) order[i] = i;
    int64_t count = keep(&in, order, live, is_in_matrix);
    if (in.blocks && op->nonzero_bits && wrp_is_power_of_two(op->scalar_size) && op->scalar_size <= sizeof(uint64_t))
        count = keep(&in, order, count, is_nonzero);
    for (int64_t i = 0; i < count; i++)
        entries[i] = wrp_block_entry_of(wrp_get_i32(in.rows, order[i]), wrp_get_i32(in.cols, order[i]), order[i]);
    wrp_sort_blocks(entries, count);

    for (int64_t i = 0; i < live; i++)
        wrp_set_i32(wrp_cpu_at(exec, op->order), i, i < count ? entries[i].source : order[i]);
    write_matrix(exec, &in, entries, count);
    return WRP_OK;
}
