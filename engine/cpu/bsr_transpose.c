/* All inputs are read into scratch before any output is written, so no overlap can undo a check. */
#include "engine/cpu/block_order.h"
#include "engine/cpu/exec.h"

typedef struct transpose {
    const wrp_exec *exec;
    const wrp_bsr_transpose_op *op;
    wrp_block_entry *entries;
    int64_t count;
} transpose;

static wrp_status gather_blocks(transpose *work, wrp_error *err) {
    const wrp_bsr_transpose_op *op = work->op;
    const uint8_t *starts = wrp_cpu_at(work->exec, op->src_starts);
    const uint8_t *lengths = wrp_cpu_optional(work->exec, op->src_lengths),
                  *cols = wrp_cpu_at(work->exec, op->src_cols);
    /* Rows that follow one another inside the capacity cannot hold more blocks than the scratch. */
    for (int64_t row = 0; row < (int64_t)op->row_count; row++) {
        int64_t begin = wrp_get_i32(starts, row), end = wrp_get_i32(starts, row + 1);
        if (lengths) end = WRP_MIN(end, begin + wrp_get_i32(lengths, row));
        if (begin < 0 || end < begin || (end > begin && end > (int64_t)op->capacity))
            return WRP_FAIL(err, WRP_RUN_FAILED,
                            "source row %" PRId64 " runs from %" PRId64 " to %" PRId64 ", and src_cols has %" PRIu64
                            " entries",
                            row, begin, end, op->capacity);
        for (int64_t at = begin; at < end; at++) {
            int64_t column = wrp_get_i32(cols, at);
            if (column < 0 || column >= (int64_t)op->column_count)
                return WRP_FAIL(err, WRP_RUN_FAILED,
                                "src_cols[%" PRId64 "] is %" PRId64 ", and there are %" PRIu64 " columns", at, column,
                                op->column_count);
            work->entries[work->count++] = wrp_block_entry_of(column, row, at);
        }
    }
    return WRP_OK;
}

static wrp_status read_padded_starts(const transpose *work, int32_t *starts, wrp_error *err) {
    const wrp_bsr_transpose_op *op = work->op;
    const uint8_t *source = op->padded_starts.size ? op->padded_starts.data : wrp_cpu_at(work->exec, op->dst_starts);
    int64_t room = WRP_MIN(wrp_plan_room(work->exec->plan, op->dst_cols), wrp_plan_room(work->exec->plan, op->origin));
    for (int64_t row = 0, least = 0; row <= (int64_t)op->column_count; least = starts[row++]) {
        starts[row] = wrp_get_i32(source, row);
        if (starts[row] < least || starts[row] > room)
            return WRP_FAIL(err, WRP_RUN_FAILED,
                            "dst_starts[%" PRId64 "] is %" PRId32 ", outside %" PRId64 " to %" PRId64, row, starts[row],
                            least, room);
    }
    return WRP_OK;
}

/* How many of the sorted blocks from `first` on are in this row. */
static int64_t row_length(const transpose *work, int64_t first, int64_t row) {
    int64_t end = first;
    while (end < work->count && wrp_block_row(work->entries[end]) == row) end++;
    return end - first;
}

static void write_compact(const transpose *work) {
    const wrp_bsr_transpose_op *op = work->op;
    for (int64_t i = 0; i < (int64_t)op->capacity; i++)
        wrp_set_i32(wrp_cpu_at(work->exec, op->dst_cols), i, i < work->count ? wrp_block_column(work->entries[i]) : -1);
    for (int64_t row = 0, first = 0; row <= (int64_t)op->column_count; first += row_length(work, first, row), row++)
        wrp_set_i32(wrp_cpu_at(work->exec, op->dst_starts), row, first);
}

static void write_padded(const transpose *work, const int32_t *starts) {
    const wrp_bsr_transpose_op *op = work->op;
    uint8_t *cols = wrp_cpu_at(work->exec, op->dst_cols), *origin = wrp_cpu_at(work->exec, op->origin);
    uint8_t *status = wrp_cpu_optional(work->exec, op->status);
    for (int64_t row = 0, first = 0, length; row < (int64_t)op->column_count; row++, first += length) {
        length = row_length(work, first, row);
        int64_t slots = starts[row + 1] - starts[row], kept = length <= slots ? length : 0;
        wrp_set_i32(wrp_cpu_at(work->exec, op->dst_lengths), row, kept);
        for (int64_t i = 0; i < slots; i++) {
            if (i < kept) wrp_set_i32(cols, starts[row] + i, wrp_block_column(work->entries[first + i]));
            wrp_set_i32(origin, starts[row] + i, i < kept ? work->entries[first + i].source : -1);
        }
        if (length > slots && status && wrp_get_i32(status, 0) < 1) wrp_set_i32(status, 0, 1);
    }
}

wrp_status wrp_cpu_run_bsr_transpose(const wrp_exec *exec, const wrp_bsr_transpose_op *op, wrp_error *err) {
    transpose work = {exec, op, exec->scratch, 0};
    int32_t *starts = (int32_t *)(work.entries + op->capacity);
    bool padded = wrp_ref_present(op->dst_lengths);
    WRP_TRY(gather_blocks(&work, err));
    if (padded) WRP_TRY(read_padded_starts(&work, starts, err));
    wrp_sort_blocks(work.entries, work.count);

    if (op->padded_starts.size) memcpy(wrp_cpu_at(exec, op->dst_starts), starts, op->padded_starts.size);
    for (int64_t i = 0; i < work.count; i++) wrp_set_i32(wrp_cpu_at(exec, op->origin), i, work.entries[i].source);
    if (padded)
        write_padded(&work, starts);
    else
        write_compact(&work);
    return WRP_OK;
}
