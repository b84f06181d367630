/* Triplets and transposes. Each returns early, with nothing written, for an index that the engine must refuse. */
#include "oracle/reference/blocks.h"
#include "oracle/reference/model.h"

#include <string.h>

#define ARRAY(name, length) ((int32_t *)model_array(m, &call->name, (int64_t)(length), #name))
#define OPTIONAL(name, length) (call->name.rank ? ARRAY(name, length) : NULL)

typedef struct mask {
    const int32_t *starts, *lengths, *cols;
} mask;

static int64_t end_of_row(mask old, int64_t row) {
    return old.lengths ? (int64_t)old.starts[row] + old.lengths[row] : old.starts[row + 1];
}

static bool mask_is_sound(mask old, int64_t row_count, int64_t room) {
    for (int64_t row = 0; row < row_count; row++) {
        if (old.starts[row] < 0 || end_of_row(old, row) < old.starts[row]) return false;
        for (int64_t at = old.starts[row]; at < end_of_row(old, row); at++)
            if (at >= room || (at > old.starts[row] && old.cols[at - 1] > old.cols[at])) return false;
    }
    return true;
}

static bool belongs(const wrp_bsr_from_triplets_desc *call, mask old, int32_t row, int32_t column) {
    if (row < 0 || column < 0 || (uint64_t)row >= call->row_count || (uint64_t)column >= call->column_count)
        return false;
    if (!(call->flags & WRP_TRIPLETS_MASKED)) return true;
    for (int64_t at = old.starts[row]; at < end_of_row(old, row); at++)
        if (old.cols[at] == column) return true;
    return false;
}

static bool has_value(const model *m, const wrp_bsr_from_triplets_desc *call, int32_t triplet) {
    if (!call->blocks.rank || !call->nonzero_bits) return true;
    uint64_t block_size = span_size(&call->blocks) / (uint64_t)model_scalars(&call->rows);
    uint64_t scalar_size = span_size(&call->blocks) / (uint64_t)model_scalars(&call->blocks);
    const uint8_t *block = model_at(m, &call->blocks) + (uint64_t)triplet * block_size;
    for (uint64_t byte = 0; byte < block_size; byte++)
        if (block[byte] & call->nonzero_bits >> 8 * (byte % scalar_size)) return true;
    return false;
}

wrp_status model_bsr_from_triplets(model *m, const wrp_bsr_from_triplets_desc *call) {
    int64_t capacity = model_scalars(&call->rows), row_count = (int64_t)call->row_count;
    const int32_t *rows = ARRAY(rows, capacity), *cols = ARRAY(cols, capacity), *live_count = OPTIONAL(live_count, 1);
    int32_t *ends = ARRAY(ends, capacity), *order = ARRAY(order, capacity), *out_cols = ARRAY(out_cols, capacity);
    int32_t *row_starts = ARRAY(row_starts, row_count + 1), *total = OPTIONAL(block_total, 1);
    mask old = {row_starts, OPTIONAL(row_lengths, row_count), out_cols};
    int64_t live = live_count ? *live_count : capacity, inside = 0, count = 0;
    m->work_done++;
    if (live < 0 || live > capacity) return WRP_RUN_FAILED;
    if ((call->flags & WRP_TRIPLETS_MASKED) && !mask_is_sound(old, row_count, model_room(&call->out_cols)))
        return WRP_RUN_FAILED;

    pool memory = {0};
    matrix_block *blocks = pool_take(&memory, (size_t)live, sizeof *blocks);
    int32_t *packed = pool_take(&memory, (size_t)live, sizeof *packed);
    for (int32_t i = 0; i < live; i++) packed[i] = i;
    for (int32_t i = 0; i < live; i++) {
        if (!belongs(call, old, rows[i], cols[i])) continue;
        packed[inside++] = i;
        if (has_value(m, call, i)) blocks[count++] = (matrix_block){rows[i], cols[i], i};
    }
    sort_as_warp_does(blocks, count);
    for (int32_t i = 0; i < live; i++) order[i] = packed[i];

    int32_t distinct = 0;
    memset(row_starts, 0, (size_t)(row_count + 1) * sizeof *row_starts);
    for (int32_t i = 0; i < count; i++) {
        order[i] = blocks[i].source;
        if (i == 0 || blocks[i].row != blocks[i - 1].row || blocks[i].column != blocks[i - 1].column) {
            out_cols[distinct++] = blocks[i].column;
            for (int64_t later = blocks[i].row + 1; later <= row_count; later++) row_starts[later]++;
        }
        ends[distinct - 1] = i + 1;
    }
    if (total) *total = distinct;
    pool_free(&memory);
    return WRP_OK;
}

/* The source's blocks with row and column exchanged, or -1 if an index is bad. */
static int64_t list_transposed(const model *m, const wrp_bsr_transpose_desc *call, matrix_block *blocks) {
    int64_t capacity = model_scalars(&call->src_cols), count = 0;
    const int32_t *starts = ARRAY(src_starts, call->row_count + 1), *lengths = OPTIONAL(src_lengths, call->row_count);
    const int32_t *cols = ARRAY(src_cols, capacity);
    for (int32_t row = 0; row < (int64_t)call->row_count; row++) {
        if (starts[row] < 0 || starts[row + 1] < starts[row] || (lengths && lengths[row] < 0)) return -1;
        for (int32_t at = starts[row]; at < starts[row + 1] && (!lengths || at - starts[row] < lengths[row]); at++) {
            if (at >= capacity || cols[at] < 0 || (uint64_t)cols[at] >= call->column_count) return -1;
            blocks[count++] = (matrix_block){cols[at], row, at};
        }
    }
    return count;
}

static bool padding_is_sound(const wrp_bsr_transpose_desc *call, const int32_t *starts) {
    for (uint64_t row = 0; row < call->column_count; row++)
        if (starts[row + 1] < starts[row]) return false;
    int32_t slots = starts[call->column_count];
    return starts[0] >= 0 && slots <= model_room(&call->dst_cols) && slots <= model_room(&call->origin);
}

static wrp_status transpose(const model *m, const wrp_bsr_transpose_desc *call, matrix_block *blocks) {
    int64_t capacity = model_scalars(&call->src_cols), count = list_transposed(m, call, blocks);
    int32_t *starts = ARRAY(dst_starts, call->column_count + 1), *lengths = OPTIONAL(dst_lengths, call->column_count);
    int32_t *cols = ARRAY(dst_cols, capacity), *origin = ARRAY(origin, capacity), *status = OPTIONAL(status, 1);
    if (count < 0 || (lengths && !padding_is_sound(call, starts))) return WRP_RUN_FAILED;
    sort_as_warp_does(blocks, count);
    for (int64_t i = 0; i < count; i++) origin[i] = blocks[i].source;
    for (int64_t i = 0; !lengths && i < capacity; i++) cols[i] = i < count ? blocks[i].column : -1;

    for (int32_t row = 0; row <= (int64_t)call->column_count; row++) {
        int32_t earlier = 0, own = 0;
        for (int64_t i = 0; i < count; i++) earlier += blocks[i].row < row, own += blocks[i].row == row;
        if (!lengths) starts[row] = earlier;
        if (!lengths || row == (int64_t)call->column_count) continue;
        bool fits = own <= starts[row + 1] - starts[row];
        lengths[row] = fits ? own : 0;
        for (int32_t slot = starts[row]; slot < starts[row + 1]; slot++) origin[slot] = -1;
        for (int32_t i = 0; fits && i < own; i++) {
            cols[starts[row] + i] = blocks[earlier + i].column;
            origin[starts[row] + i] = blocks[earlier + i].source;
        }
        if (!fits && status && *status <= 0) *status = 1;
    }
    return WRP_OK;
}

wrp_status model_bsr_transpose(model *m, const wrp_bsr_transpose_desc *call) {
    pool memory = {0};
    wrp_status status =
        transpose(m, call, pool_take(&memory, (size_t)model_scalars(&call->src_cols), sizeof(matrix_block)));
    pool_free(&memory);
    m->work_done++;
    return status;
}
