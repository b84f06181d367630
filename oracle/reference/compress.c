/* The compression of a sparse matrix. It works on a copy of each array, and writes back only what it may change. */
#include "oracle/reference/model.h"
#include "oracle/reference/numbers.h"

#include <stdlib.h>

typedef struct entry {
    int32_t column, slot;
} entry;

typedef struct matrix {
    const wrp_bsr_compress_desc *call;
    int64_t rows, capacity;
    size_t lanes, width;
    bool packs, has_lengths;
    int32_t *starts, *lengths, *cols;
    uint8_t *blocks;
} matrix;

static uint8_t *scalar_of(const matrix *of, int64_t slot, size_t lane) {
    return of->blocks + ((size_t)slot * of->lanes + lane) * of->width;
}

static int64_t length_of(const matrix *of, int64_t row) {
    return of->has_lengths ? of->lengths[row] : of->starts[row + 1] - of->starts[row];
}

static bool rows_are_sound(const matrix *of) {
    for (int64_t row = 0; row <= of->rows; row++)
        if (of->starts[row] < (row ? of->starts[row - 1] : 0) || of->starts[row] > of->capacity) return false;
    for (int64_t row = 0; row < of->rows; row++)
        if (length_of(of, row) < 0 || of->starts[row] + length_of(of, row) > of->starts[row + 1]) return false;
    return true;
}

static bool is_zero(const matrix *of, int64_t slot) {
    wrp_type type = of->call->blocks.type;
    bool is_float = type == WRP_F16 || type == WRP_BF16 || type == WRP_F32 || type == WRP_F64;
    for (size_t lane = 0; lane < of->lanes; lane++) {
        for (size_t byte = 0; byte < of->width; byte++) {
            uint8_t bits = scalar_of(of, slot, lane)[byte];
            if (bits && !(is_float && byte + 1 == of->width && bits == 0x80)) return false;
        }
    }
    return true;
}

static int by_column_with_negative_last(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if ((a->column < 0) != (b->column < 0)) return a->column < 0 ? 1 : -1;
    if (a->column != b->column) return a->column < b->column ? -1 : 1;
    return a->slot - b->slot;
}

static entry *sorted_row(pool *memory, const matrix *old, int64_t row) {
    entry *entries = pool_take(memory, (size_t)length_of(old, row), sizeof *entries);
    for (int32_t i = 0; i < length_of(old, row); i++) {
        int32_t slot = old->starts[row] + i;
        bool is_dropped = (old->call->flags & WRP_COMPRESS_DROP_ZEROS) && old->cols[slot] >= 0 && is_zero(old, slot);
        entries[i] = (entry){is_dropped ? -1 : old->cols[slot], slot};
    }
    qsort(entries, (size_t)length_of(old, row), sizeof *entries, by_column_with_negative_last);
    return entries;
}

static size_t lanes_moved(const matrix *of) {
    return of->call->flags & WRP_COMPRESS_MOVE_BLOCKS ? of->lanes : 0;
}

static void copy_entry(const matrix *out, int64_t slot, const matrix *old, entry from) {
    out->cols[slot] = from.column;
    for (size_t lane = 0; lane < lanes_moved(out); lane++)
        memcpy(scalar_of(out, slot, lane), scalar_of(old, from.slot, lane), out->width);
}

/* design/operations.md lists these lanes. */
static bool keeps_the_newer_nan(wrp_type type, size_t lane, size_t lanes) {
    size_t pair = lane / 2;
    if (type == WRP_F32) return lanes % 4 >= 2 && pair == lanes / 4 * 2;
    return lanes >= 3 && pair < lanes / 2;
}

static void add_entry(const matrix *out, int64_t slot, const matrix *old, entry from) {
    wrp_type type = out->call->blocks.type;
    for (size_t lane = 0; lane < lanes_moved(out); lane++) {
        number total = get(scalar_of(out, slot, lane), type), term = get(scalar_of(old, from.slot, lane), type);
        bool newer = keeps_the_newer_nan(type, lane, out->lanes);
        put(scalar_of(out, slot, lane), type, combine(type, newer ? term : total, '+', newer ? total : term));
    }
}

/* Returns how many blocks it made. */
static int32_t merge_row(const matrix *out, int32_t first, const matrix *old, const entry *entries, int64_t length) {
    int32_t made = 0;
    for (int64_t i = 0; i < length; i++) {
        if (entries[i].column < 0 || (uint64_t)entries[i].column >= out->call->column_count) continue;
        if (i && entries[i].column == entries[i - 1].column)
            add_entry(out, first + made - 1, old, entries[i]);
        else
            copy_entry(out, first + made++, old, entries[i]);
    }
    return made;
}

static void compress(pool *memory, const matrix *out, const matrix *old) {
    bool packs = out->packs;
    if (packs) out->starts[0] = 0;
    for (int64_t slot = 0; packs && slot < out->capacity; slot++) {
        out->cols[slot] = -1;
        for (size_t lane = 0; lane < lanes_moved(out); lane++) memset(scalar_of(out, slot, lane), 0, out->width);
    }
    for (int64_t row = 0; row < out->rows; row++) {
        const entry *entries = sorted_row(memory, old, row);
        int64_t length = length_of(old, row);
        if (packs) {
            out->starts[row + 1] = out->starts[row] + merge_row(out, out->starts[row], old, entries, length);
            continue;
        }
        for (int64_t i = 0; i < length; i++) copy_entry(out, old->starts[row] + i, old, entries[i]);
        out->lengths[row] = merge_row(out, old->starts[row], old, entries, length);
    }
}

wrp_status model_bsr_compress(model *m, const wrp_bsr_compress_desc *call) {
    matrix out = {.call = call, .rows = (int64_t)call->row_count, .capacity = model_scalars(&call->cols)};
    if (!out.rows) return WRP_OK;
    out.packs = call->flags & WRP_COMPRESS_PACK;
    out.lanes = out.capacity ? (size_t)(model_scalars(&call->blocks) / out.capacity) : 0;
    out.width = out.lanes ? span_size(&call->blocks) / (size_t)model_scalars(&call->blocks) : 0;
    out.starts = model_array(m, &call->row_starts, out.rows + 1, "row_starts");
    out.has_lengths = call->row_lengths.rank || !out.packs;
    out.lengths = model_array(m, &call->row_lengths, out.has_lengths ? out.rows : 0, "row_lengths");
    out.cols = model_array(m, &call->cols, out.capacity, "cols");
    out.blocks = model_array(m, &call->blocks, 0, "blocks");
    m->work_done++;
    if (!rows_are_sound(&out)) return WRP_RUN_FAILED;

    pool memory = {0};
    matrix old = out;
    old.starts = pool_copy(&memory, out.starts, (size_t)(out.rows + 1) * sizeof *out.starts);
    if (out.has_lengths) old.lengths = pool_copy(&memory, out.lengths, (size_t)out.rows * sizeof *out.lengths);
    old.cols = pool_copy(&memory, out.cols, (size_t)out.capacity * sizeof *out.cols);
    old.blocks = pool_copy(&memory, out.blocks, (size_t)out.capacity * out.lanes * out.width);
    compress(&memory, &out, &old);
    pool_free(&memory);
    return WRP_OK;
}
