/* All inputs are read into scratch before any output is written, so no overlap can undo a check. */
#include "engine/cpu/block_order.h"
#include "engine/cpu/exec.h"
#include "engine/cpu/nan_order.h"

enum {
    NO_COLUMN = -1
};

typedef struct row_range {
    int32_t begin, end;
} row_range;

typedef struct compression {
    const wrp_bsr_compress_op *op;
    uint8_t *row_starts, *row_lengths, *cols, *blocks;
    uint64_t moved_size;
    /* In scratch: */
    wrp_block_entry *entries; /* for each slot that is in a row */
    row_range *rows;
    uint8_t *old_blocks;
} compression;

static wrp_status check_start(const compression *work, int64_t row, int64_t least, wrp_error *err) {
    int64_t start = wrp_get_i32(work->row_starts, row);
    if (start >= least && start <= (int64_t)work->op->capacity) return WRP_OK;
    return WRP_FAIL(err, WRP_RUN_FAILED, "row_starts[%" PRId64 "] is %" PRId64 ", outside %" PRId64 " to %" PRIu64, row,
                    start, least, work->op->capacity);
}

static wrp_status read_rows(const compression *work, wrp_error *err) {
    WRP_TRY(check_start(work, 0, 0, err));
    for (int64_t row = 0; row < (int64_t)work->op->row_count; row++) {
        int32_t begin = wrp_get_i32(work->row_starts, row);
        WRP_TRY(check_start(work, row + 1, begin, err));
        int32_t room = wrp_get_i32(work->row_starts, row + 1) - begin;
        int32_t length = wrp_ref_present(work->op->row_lengths) ? wrp_get_i32(work->row_lengths, row) : room;
        if (length < 0 || length > room)
            return WRP_FAIL(err, WRP_RUN_FAILED, "row_lengths[%" PRId64 "] is %" PRId32 ", outside 0 to %" PRId32, row,
                            length, room);
        work->rows[row] = (row_range){begin, begin + length};
    }
    return WRP_OK;
}

static bool is_dropped_as_zero(const compression *work, int64_t slot) {
    const wrp_bsr_compress_op *op = work->op;
    return op->drops_zeros && work->blocks &&
           !wrp_block_has_bits(work->blocks, slot, op->block_scalars, op->scalar_size, wrp_compress_nonzero_bits(op));
}

/* A key is the column, unsigned so that a negative one goes last, and then the slot, so that no two are equal. */
static uint32_t column_of(wrp_block_entry entry) {
    return (uint32_t)(entry.key >> 32);
}

static void sort_row(const compression *work, row_range row) {
    for (int64_t slot = row.begin; slot < row.end; slot++) {
        int32_t column = wrp_get_i32(work->cols, slot);
        if (column >= 0 && is_dropped_as_zero(work, slot)) column = NO_COLUMN;
        work->entries[slot] = (wrp_block_entry){(uint64_t)(uint32_t)column << 32 | (uint64_t)slot, slot};
    }
    wrp_sort_blocks(work->entries + row.begin, row.end - row.begin);
}

static void place(const compression *work, int64_t slot, wrp_block_entry entry) {
    uint64_t size = work->moved_size;
    wrp_set_i32(work->cols, slot, column_of(entry));
    if (size) memcpy(work->blocks + (uint64_t)slot * size, work->old_blocks + (uint64_t)entry.source * size, size);
}

/* Of two NaNs, Warp keeps whichever its compiler happened to put first. That is the new term where it adds a pair. */
static bool newest_nan_wins(size_t width, uint64_t lane, uint64_t lanes) {
    if (lane >= lanes - lanes % 2) return false;
    return width == sizeof(float) ? lane >= lanes - lanes % 4 : lanes > 2;
}

#define DEFINE_ADD(name, type)                                                                                      \
    static void name(uint8_t *totals, const uint8_t *terms, uint64_t lanes) {                                       \
        for (uint64_t lane = 0; lane < lanes; lane++) {                                                             \
            type total, term;                                                                                       \
            memcpy(&total, totals + lane * sizeof total, sizeof total);                                             \
            memcpy(&term, terms + lane * sizeof term, sizeof term);                                                 \
            total = newest_nan_wins(sizeof total, lane, lanes) ? ADD_FLOATS(term, total) : ADD_FLOATS(total, term); \
            memcpy(totals + lane * sizeof total, &total, sizeof total);                                             \
        }                                                                                                           \
    }

DEFINE_ADD(add_f32, float)
DEFINE_ADD(add_f64, double)

static void add(const compression *work, int64_t slot, wrp_block_entry entry) {
    uint64_t size = work->moved_size;
    if (!size) return;
    (work->op->scalar_size == sizeof(float) ? add_f32 : add_f64)(work->blocks + (uint64_t)slot * size,
                                                                 work->old_blocks + (uint64_t)entry.source * size,
                                                                 work->op->block_scalars);
}

/* Writes the row's distinct columns from the slot `next` on, and returns the slot after them. */
static int64_t merge_row(const compression *work, row_range row, int64_t next) {
    const wrp_block_entry *entries = work->entries;
    for (int64_t at = row.begin; at < row.end && column_of(entries[at]) < work->op->column_count; at++) {
        if (at > row.begin && column_of(entries[at]) == column_of(entries[at - 1]))
            add(work, next - 1, entries[at]);
        else
            place(work, next++, entries[at]);
    }
    return next;
}

static void write_packed(const compression *work) {
    int64_t used = 0, capacity = (int64_t)work->op->capacity;
    wrp_set_i32(work->row_starts, 0, 0);
    for (int64_t row = 0; row < (int64_t)work->op->row_count; row++) {
        used = merge_row(work, work->rows[row], used);
        wrp_set_i32(work->row_starts, row + 1, used);
    }
    for (int64_t slot = used; slot < capacity; slot++) wrp_set_i32(work->cols, slot, NO_COLUMN);
    if (work->moved_size)
        memset(work->blocks + (uint64_t)used * work->moved_size, 0, (uint64_t)(capacity - used) * work->moved_size);
}

/* The rest of each sorted row stays behind its merged front. */
static void write_padded(const compression *work) {
    for (int64_t row = 0; row < (int64_t)work->op->row_count; row++) {
        row_range range = work->rows[row];
        int64_t merged_end = merge_row(work, range, range.begin);
        for (int64_t slot = merged_end; slot < range.end; slot++) place(work, slot, work->entries[slot]);
        wrp_set_i32(work->row_lengths, row, merged_end - range.begin);
    }
}

wrp_status wrp_cpu_run_bsr_compress(const wrp_exec *exec, const wrp_bsr_compress_op *op, wrp_error *err) {
    compression work = {.op = op,
                        .row_starts = wrp_cpu_at(exec, op->row_starts),
                        .row_lengths = wrp_cpu_at(exec, op->row_lengths),
                        .cols = wrp_cpu_at(exec, op->cols),
                        .blocks = wrp_cpu_optional(exec, op->blocks),
                        .moved_size = wrp_compress_moved_size(op),
                        .entries = exec->scratch};
    work.rows = (row_range *)(work.entries + op->capacity);
    work.old_blocks = (uint8_t *)(work.rows + op->row_count);
    WRP_TRY(read_rows(&work, err));
    for (uint64_t row = 0; row < op->row_count; row++) sort_row(&work, work.rows[row]);
    if (work.moved_size) memcpy(work.old_blocks, work.blocks, op->capacity * work.moved_size);

    if (op->packs)
        write_packed(&work);
    else
        write_padded(&work);
    return WRP_OK;
}
