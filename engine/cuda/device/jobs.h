/* The engine's own kernels, and the one parameter of each. Both C and CUDA include this.
 *
 * Members are 8 bytes wide, so that no job has padding. A plain uint64_t that names an array is the address of
 * memory that never moves. */
#ifndef WRP_CUDA_JOBS_H
#define WRP_CUDA_JOBS_H

#include "wrp.h"

/* X(kernel, job). The entry point is wrp_service_KERNEL, and its parameter a wrp_JOB_job. */
// clang-format off
#define WRP_SERVICE_KERNELS(X) \
    X(store_word, word) X(decide, decision) X(check_mesh, mesh) \
    X(copy, copy) X(fill, fill) X(read_list, list) X(fill_elements, elements) X(fill_in_order, elements) \
    X(claim_entries, claims) X(pair_entries, claims) X(copy_elements, transfer) X(copy_in_order, transfer) \
    X(scan_gather, scan) X(scan_finish, scan) X(reduce_gather, reduce) X(reduce_finish, reduce) \
    X(runs_finish, runs) \
    X(check_apart, pairs) X(sort_gather, sort) X(sort_finish, sort) \
    X(segments_mark, segments) X(segments_gather, segments) X(segments_finish, segments) \
    X(blocks_pivot, blocks) X(blocks_mark, blocks) X(blocks_split, blocks) X(blocks_heap_sort, blocks) \
    X(triplets_check, triplets) X(triplets_mark, triplets) X(triplets_gather, triplets) \
    X(triplets_mark_ends, triplets) X(triplets_finish, triplets) \
    X(transpose_check, transpose) X(transpose_gather, transpose) X(transpose_origin, transpose) \
    X(transpose_compact, transpose) X(transpose_padded, transpose) \
    X(compress_check, compress) X(compress_gather, compress) X(compress_mark, compress) \
    X(compress_structure, compress) X(compress_blocks, compress) \
    X(take_boxes, tree) X(measure_faces, tree) X(average_edges, tree) X(find_depths, tree) X(fit_level, tree) \
    X(clear_tree, tree) X(split_level, tree) X(grid_gather, grid) X(grid_finish, grid)
// clang-format on

/* Memory of a region. One that can be rebound is reached through a slot: a word on the device that holds its address.
 * With no slot, `offset` is the address, and 0 is an operand that was left out. */
typedef struct wrp_place {
    uint64_t slot, offset;
} wrp_place;

typedef enum wrp_fault {
    WRP_NO_FAULT,
    WRP_FAULT_RUNAWAY_LOOP,
    WRP_FAULT_MESH_INDEX,
    WRP_FAULT_PAIRS_OVERLAP,
    WRP_FAULT_SEGMENT,
    WRP_FAULT_LIVE_COUNT,
    WRP_FAULT_MASK_ROW,
    WRP_FAULT_MASK_ORDER,
    WRP_FAULT_SOURCE_ROW,
    WRP_FAULT_SOURCE_COLUMN,
    WRP_FAULT_PADDED_START,
    WRP_FAULT_ROW_START,
    WRP_FAULT_ROW_LENGTH,
    WRP_FAULT_LIST_INDEX,
    WRP_FAULT_DST_INDEX,
    WRP_FAULT_SRC_INDEX,
    WRP_FAULT_KINDS
} wrp_fault;

/* A trap would break CUDA for the whole process, so a kernel that meets a fault writes it down here. */
typedef struct wrp_watch {
    uint64_t halted;    /* the rest of this launch is skipped; the next one clears it */
    uint64_t fault, op; /* the first that the host has not been told of */
    int64_t values[4];
} wrp_watch;

typedef struct wrp_site {
    uint64_t watch, op;
} wrp_site;

typedef struct wrp_word_job {
    uint64_t word, value;
} wrp_word_job;

enum {
    WRP_SETS_NOTHING,
    WRP_SETS_HANDLE,
    WRP_SETS_WORD
};

typedef struct wrp_outcome {
    uint64_t sets, which;
} wrp_outcome;

/* Neither outcome is raised once the launch has halted, or while the guard word is 0. No condition is a true one. */
typedef struct wrp_decision_job {
    wrp_site site;
    wrp_place condition;
    uint64_t guard;
    wrp_outcome outcomes[2];         /* if true, and if false */
    uint64_t turns, limit, is_entry; /* of a loop */
} wrp_decision_job;

typedef struct wrp_mesh_job {
    wrp_site site;
    wrp_place indices;
    uint64_t index_count, vertex_count;
} wrp_mesh_job;

typedef struct wrp_copy_job {
    wrp_place dst, src;
    uint64_t size;
} wrp_copy_job;

enum {
    WRP_WIDEST_ACCESS = 16,
    WRP_INLINE_PATTERN_SIZE = 64
};

typedef struct wrp_fill_job {
    __attribute__((aligned(WRP_WIDEST_ACCESS))) uint8_t inline_pattern[WRP_INLINE_PATTERN_SIZE];
    wrp_place dst;
    uint64_t size, pattern_size;
    uint64_t pattern, unused; /* 0 for the inline one */
} wrp_fill_job;

enum {
    WRP_UNCHOSEN_ENTRY = -1
};

/* Each index of the list is checked, and goes to its own place in `entries`, or with `marks` to the one it names. */
typedef struct wrp_list_job {
    wrp_site site;
    wrp_place list;
    uint64_t fault, axis, count, extent;
    uint64_t entries, marks; /* the first may be 0 */
} wrp_list_job;

typedef struct wrp_stepped_axis {
    uint64_t steps, stride; /* a negative stride wraps */
    uint64_t entries;       /* for each step; 0 if step i is entry i */
} wrp_stepped_axis;

typedef struct wrp_elements_job {
    uint8_t inline_value[WRP_INLINE_PATTERN_SIZE];
    wrp_place dst;
    wrp_stepped_axis axes[WRP_MAX_RANK];
    uint64_t rank, visits, value_size;
    uint64_t value; /* 0 for the inline one */
} wrp_elements_job;

/* One axis of a copy, whose lists have been checked. Each entry of dst is claimed by the last place that names it, and
 * each step then gets the entries of its place, or none if it lost. */
typedef struct wrp_claims_job {
    wrp_place dst_list, src_list;
    uint64_t count, steps, marks;
    uint64_t claims; /* for each entry of dst; 0 if no step can lose */
    uint64_t dst_entries, src_entries;
} wrp_claims_job;

typedef struct wrp_transfer_job {
    wrp_place dst, src;
    wrp_stepped_axis dst_axes[WRP_MAX_RANK], src_axes[WRP_MAX_RANK];
    uint64_t rank, visits, element_size;
} wrp_transfer_job;

/* Elements of `lanes` scalars. */
typedef struct wrp_series {
    wrp_place start;
    uint64_t stride;
} wrp_series;

/* In these two, `terms` and `totals` have a row for each lane, `pitch` bytes apart. Without them, the finishing kernel
 * does all the adding. */
typedef struct wrp_scan_job {
    wrp_series dst, src;
    uint64_t count, lanes, type, inclusive;
    uint64_t terms, totals, pitch;
} wrp_scan_job;

typedef struct wrp_reduce_job {
    wrp_place out;
    wrp_series a, b;
    uint64_t count, lanes, type, inner;
    uint64_t terms, totals, pitch;
} wrp_reduce_job;

/* What one sum takes in `totals`. */
enum {
    WRP_SCRATCH_ALIGNMENT = 256
};

typedef struct wrp_runs_job {
    wrp_place run_values, run_lengths, run_count;
    uint64_t found_values, found_lengths, found_count;
} wrp_runs_job;

/* Each array has two halves of `count` entries. */
typedef struct wrp_pairs_job {
    wrp_site site;
    wrp_place keys, values;
    uint64_t count, type, key_size, value_size;
} wrp_pairs_job;

/* CUB sorts ranks and positions, and the pairs then move once. So it needs to know no types, and NaN and -0 go where
 * their bits say. */
typedef struct wrp_sort_job {
    wrp_pairs_job pairs;
    uint64_t low_bit, bits, rank_size;
    uint64_t ranks, positions, sorted_positions;
} wrp_sort_job;

/* After a scan of `marks`, an entry of `cover` has in its high half how many segments it is in, and in its low half
 * where its one segment starts. */
typedef struct wrp_segments_job {
    wrp_sort_job sort;
    wrp_place starts, ends;
    uint64_t segment_count;
    uint64_t bounds, marks, cover, overlapping;
} wrp_segments_job;

/* A range of this many blocks is left to the final, stable sort. */
enum {
    WRP_SHORT_RANGE = 16
};

/* The blocks of a sparse matrix while they are sorted. A key is the row in the result, then the column. Entries from
 * `*count` on have a key above all others. */
typedef struct wrp_blocks_job {
    uint64_t capacity, count, level;
    uint64_t keys, sources, sorted_keys, sorted_sources;
    uint64_t ranges, marks, totals;
} wrp_blocks_job;

typedef struct wrp_triplets_job {
    wrp_site site;
    wrp_blocks_job sorting;
    wrp_place live_count, rows, cols, blocks, ends, order, row_starts, row_lengths, out_cols, block_total;
    uint64_t row_count, column_count, masked, mask_room;
    uint64_t block_scalars, scalar_size, nonzero_bits; /* the last is 0 to keep every block */
    uint64_t live, leftovers;
} wrp_triplets_job;

typedef struct wrp_transpose_job {
    wrp_site site;
    wrp_blocks_job sorting;
    wrp_place src_starts, src_lengths, src_cols, dst_starts, dst_lengths, dst_cols, origin, status;
    wrp_place padded_starts; /* where a padded result's rows are read from */
    uint64_t row_count, column_count, padded_room, restores_starts;
    uint64_t row_sizes, row_ends, starts;
} wrp_transpose_job;

typedef struct wrp_compress_job {
    wrp_site site;
    wrp_blocks_job sorting;
    wrp_place row_starts, row_lengths, cols, blocks;
    uint64_t row_count, column_count, packs;
    uint64_t block_scalars, scalar_size, drops_zeros, nonzero_bits;
    uint64_t rows, old_blocks;
} wrp_compress_job;

/* Without barriers, a tree is built or fitted one level at a time. */
typedef struct wrp_tree_job {
    uint64_t tree, mesh;     /* the second is 0 for a BVH */
    uint64_t lowers, uppers; /* of a BVH */
    uint64_t level;
    uint64_t depths, moments; /* for each node; the second only with winding */
    uint64_t edges;           /* for each triangle */
} wrp_tree_job;

typedef struct wrp_grid_job {
    wrp_place points;
    uint64_t grid, count, cell_count, cell_width; /* the last is the bits of an f32 */
    uint64_t slots, items, sorted_slots, sorted_items;
} wrp_grid_job;

#endif
