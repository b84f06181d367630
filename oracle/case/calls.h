/* The operations that take a description, and where each description has its views and its object. */
#ifndef ORACLE_CASE_CALLS_H
#define ORACLE_CASE_CALLS_H

#include "wrp.h"

/* X(name, the offset of its object or 0, its views...). The engine's is wrp_NAME, and the reference's model_NAME. */
// clang-format off
#define ALL_CALLS(X) \
    X(scan, 0, dst, src) \
    X(reduce, 0, out, a, b) \
    X(radix_sort, 0, keys, values) \
    X(segmented_sort, 0, keys, values, starts, ends) \
    X(runlength_encode, 0, input, run_values, run_lengths, run_count) \
    X(bsr_from_triplets, 0, rows, cols, live_count, blocks, ends, order, row_starts, row_lengths, out_cols, \
      block_total) \
    X(bsr_transpose, 0, src_starts, src_lengths, src_cols, dst_starts, dst_lengths, dst_cols, origin, status) \
    X(bsr_compress, 0, row_starts, row_lengths, cols, blocks) \
    X(array_fill, 0, dst, indices[0], indices[1], indices[2], indices[3]) \
    X(array_copy, 0, dst, src, dst_indices[0], dst_indices[1], dst_indices[2], dst_indices[3], src_indices[0], \
      src_indices[1], src_indices[2], src_indices[3]) \
    X(mesh_refit, offsetof(wrp_mesh_refit_desc, mesh)) \
    X(bvh_refit, offsetof(wrp_bvh_refit_desc, bvh)) \
    X(bvh_rebuild, offsetof(wrp_bvh_rebuild_desc, bvh)) \
    X(hash_grid_update, offsetof(wrp_hash_grid_update_desc, grid), points)
// clang-format on

#define CALL_KIND(name, ...) CALL_##name,
typedef enum call_kind {
    ALL_CALLS(CALL_KIND) CALL_KINDS
} call_kind;
#undef CALL_KIND

enum {
    MOST_VIEWS = 10
};

typedef struct call_layout {
    const char *name;
    size_t size, object;
    size_t views[MOST_VIEWS + 1]; /* ended by 0 */
    const char *view_names[MOST_VIEWS + 1];
} call_layout;

extern const call_layout call_layouts[CALL_KINDS];

/* The bytes that a description points to, or NULL if it is of a kind that has none. */
wrp_bytes *call_value(call_kind kind, void *desc);

/* What else a description has, for printing it. */
typedef struct call_member {
    call_kind call;
    wrp_type type; /* WRP_U64, WRP_F64, or none for an object */
    const char *name;
    size_t offset;
} call_member;

/* Ended by one with no name. */
extern const call_member call_members[];

// NOLINTNEXTLINE(bugprone-macro-parentheses): a type
#define CALL_MEMBER(type, desc, offset) ((type *)((char *)(desc) + (offset)))

#endif
