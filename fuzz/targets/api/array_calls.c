/* The array operations. Each description starts out right, and any member may then be wrong or overlap another. */
#include "fuzz/targets/api/world.h"

static uint64_t some_count(world *w) {
    return choose(w, 12);
}

static wrp_view indices(world *w, uint64_t count) {
    return some_view(w, WRP_I32, 1, count);
}

void call_scan(world *w) {
    wrp_type type = TYPE_AMONG(w, WRP_I32, WRP_I64, WRP_F32, WRP_F64);
    uint64_t count = some_count(w);
    uint32_t lanes = 1 + choose(w, 3);
    wrp_scan_desc desc = WRP_SIZED(wrp_scan_desc, .flags = mostly(w, choose(w, 2)));
    desc.src = some_view(w, type, lanes, count);
    desc.dst = choose(w, 4) == 3 ? desc.src : some_view(w, type, lanes, count);
    ISSUE(w, scan, desc);
}

void call_reduce(world *w) {
    wrp_type type = TYPE_AMONG(w, WRP_F32, WRP_F64);
    uint64_t count = some_count(w);
    uint32_t lanes = 1 + choose(w, 3);
    bool is_inner = choose(w, 2);
    wrp_reduce_desc desc = WRP_SIZED(wrp_reduce_desc, .a = some_view(w, type, lanes, count));
    if (is_inner) desc.b = choose(w, 4) == 3 ? desc.a : some_view(w, type, lanes, count);
    desc.out = some_view(w, type, is_inner ? 1 : lanes, 1);
    ISSUE(w, reduce, desc);
}

void call_radix_sort(world *w) {
    uint64_t count = some_count(w);
    wrp_radix_sort_desc desc = WRP_SIZED(wrp_radix_sort_desc, .count = mostly(w, count));
    desc.keys = some_view(w, TYPE_AMONG(w, WRP_I32, WRP_U32, WRP_I64, WRP_U64, WRP_F32, WRP_F64), 1, 2 * count);
    desc.values = some_view(w, TYPE_AMONG(w, WRP_I32, WRP_U64), 1, 2 * count);
    desc.low_bit = mostly(w, 0);
    desc.high_bit = mostly(w, 0);
    ISSUE(w, radix_sort, desc);
}

void call_segmented_sort(world *w) {
    uint64_t count = some_count(w), segments = choose(w, 5);
    wrp_segmented_sort_desc desc = WRP_SIZED(wrp_segmented_sort_desc, .count = mostly(w, count));
    desc.keys = some_view(w, TYPE_AMONG(w, WRP_I32, WRP_F32), 1, 2 * count);
    desc.values = some_view(w, TYPE_AMONG(w, WRP_I32, WRP_F32), 1, 2 * count);
    desc.starts = indices(w, segments);
    desc.ends = indices(w, segments);
    ISSUE(w, segmented_sort, desc);
}

void call_runlength_encode(world *w) {
    uint64_t count = some_count(w);
    wrp_runlength_encode_desc desc = WRP_SIZED(wrp_runlength_encode_desc, .input = indices(w, count));
    desc.run_values = indices(w, count);
    desc.run_lengths = indices(w, count);
    desc.run_count = indices(w, 1);
    ISSUE(w, runlength_encode, desc);
}

void call_bsr_from_triplets(world *w) {
    uint64_t count = some_count(w), rows = choose(w, 5);
    wrp_bsr_from_triplets_desc desc = WRP_SIZED(wrp_bsr_from_triplets_desc, .row_count = mostly(w, rows));
    desc.column_count = mostly(w, choose(w, 5));
    desc.flags = mostly(w, choose(w, 2));
    desc.rows = indices(w, count);
    desc.cols = indices(w, count);
    desc.live_count = optional_view(w, WRP_I32, 1);
    wrp_type scalar = TYPE_AMONG(w, WRP_F32, WRP_F64, WRP_F16, WRP_U8);
    desc.blocks = optional_view(w, scalar, count * choose(w, 4));
    desc.nonzero_bits = (uint64_t)any_number(w);
    desc.ends = indices(w, count);
    desc.order = indices(w, count);
    desc.row_starts = indices(w, rows + 1);
    desc.row_lengths = optional_view(w, WRP_I32, rows);
    desc.out_cols = indices(w, count);
    desc.block_total = optional_view(w, WRP_I32, 1);
    ISSUE(w, bsr_from_triplets, desc);
}

void call_bsr_transpose(world *w) {
    uint64_t count = some_count(w), rows = choose(w, 5), columns = choose(w, 5);
    wrp_bsr_transpose_desc desc = WRP_SIZED(wrp_bsr_transpose_desc, .row_count = mostly(w, rows));
    desc.column_count = mostly(w, columns);
    desc.src_starts = indices(w, rows + 1);
    desc.src_lengths = optional_view(w, WRP_I32, rows);
    desc.src_cols = indices(w, count);
    desc.dst_starts = indices(w, columns + 1);
    desc.dst_lengths = optional_view(w, WRP_I32, columns);
    desc.dst_cols = indices(w, count);
    desc.origin = indices(w, count);
    desc.status = optional_view(w, WRP_I32, 1);
    ISSUE(w, bsr_transpose, desc);
}

void call_bsr_compress(world *w) {
    uint64_t count = some_count(w), rows = choose(w, 5);
    wrp_bsr_compress_desc desc = WRP_SIZED(wrp_bsr_compress_desc, .row_count = mostly(w, rows));
    desc.column_count = mostly(w, choose(w, 5));
    desc.flags = mostly(w, choose(w, 2 * WRP_COMPRESS_MOVE_BLOCKS));
    desc.row_starts = indices(w, rows + 1);
    desc.row_lengths = desc.flags & WRP_COMPRESS_PACK ? optional_view(w, WRP_I32, rows) : indices(w, rows);
    desc.cols = indices(w, count);
    wrp_type scalar = TYPE_AMONG(w, WRP_F32, WRP_F64, WRP_F16, WRP_U8);
    uint32_t lanes = 1 + choose(w, 3);
    if (desc.flags > WRP_COMPRESS_PACK || rarely(w)) desc.blocks = some_view(w, scalar, lanes, count);
    ISSUE(w, bsr_compress, desc);
}
