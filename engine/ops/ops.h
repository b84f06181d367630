/* Every operation: its line in the list, and its decoded form. The rest of its description is in NAME.c.
 *
 * The lists expand into the enum and into every table, so an operation that a backend forgot fails to link.
 * Numbers are all uint64_t, whatever their width in a file; the field table says how large each may be. */
#ifndef WRP_OPS_OPS_H
#define WRP_OPS_OPS_H

#include "wrp.h"

/* X(opcode, NAME, name). Generic code decodes, encodes and prints these; a backend runs each with one function.
 * Opcodes from 128 on are WRPX's own. */
#define WRP_PLAIN_OPS(X) WRP_MEMORY_OPS(X) WRP_DESCRIBED_OPS(X)

// clang-format off
#define WRP_MEMORY_OPS(X) \
    X(2, WRITE, write) \
    X(4, MEMCPY, memcpy) \
    X(5, MEMSET, memset) \
    X(6, ALLOC, alloc) \
    X(10, MEMTILE, memtile)

/* For these, the public wrp_NAME(stream, const wrp_NAME_desc *, err) is generic code too. */
#define WRP_DESCRIBED_OPS(X) \
    X(9, SCAN, scan) \
    X(11, SEGMENTED_SORT, segmented_sort) \
    X(12, RADIX_SORT, radix_sort) \
    X(13, RUNLENGTH_ENCODE, runlength_encode) \
    X(14, BSR_FROM_TRIPLETS, bsr_from_triplets) \
    X(15, BSR_TRANSPOSE, bsr_transpose) \
    X(16, REDUCE, reduce) \
    X(17, BVH_REFIT, bvh_refit) \
    X(18, BVH_REBUILD, bvh_rebuild) \
    X(19, HASH_GRID_UPDATE, hash_grid_update) \
    X(20, BSR_COMPRESS, bsr_compress) \
    X(22, ARRAY_FILL, array_fill) \
    X(128, ARRAY_COPY, array_copy) \
    X(129, MESH_REFIT, mesh_refit)
// clang-format on

/* These hold arguments or bodies, which the codec and the backends know by name. */
#define WRP_NESTED_OPS(X) \
    X(1, LAUNCH, launch)  \
    X(7, IF, if)          \
    X(8, WHILE, while)    \
    X(133, GRAPH, graph)

/* These do nothing but order the others; see ordering.h. */
#define WRP_MARKER_OPS(X)              \
    X(130, STREAM, stream)             \
    X(131, EVENT_RECORD, event_record) \
    X(132, EVENT_WAIT, event_wait)

#define WRP_ALL_OPS(X) WRP_NESTED_OPS(X) WRP_MARKER_OPS(X) WRP_PLAIN_OPS(X)

#define WRP_OPCODE(code, NAME, name) WRP_OP_##NAME = (code),
typedef enum wrp_opcode {
    WRP_ALL_OPS(WRP_OPCODE)
} wrp_opcode;
#undef WRP_OPCODE

static inline bool wrp_has_bodies(uint32_t opcode) {
    return opcode == WRP_OP_IF || opcode == WRP_OP_WHILE || opcode == WRP_OP_GRAPH;
}

static inline bool wrp_is_marker(uint32_t opcode) {
    return opcode == WRP_OP_STREAM || opcode == WRP_OP_EVENT_RECORD || opcode == WRP_OP_EVENT_WAIT;
}

#define WRP_NO_REGION (-1)

/* A place in a region. `region` indexes the program's list; ids appear only in files and messages. */
typedef struct wrp_ref {
    int32_t region;
    uint64_t offset;
} wrp_ref;

#define WRP_NO_REF ((wrp_ref){.region = WRP_NO_REGION})

static inline bool wrp_ref_present(wrp_ref ref) {
    return ref.region != WRP_NO_REGION;
}

typedef enum wrp_patch_kind {
    WRP_PATCH_ADDRESS = 1,
    WRP_PATCH_HANDLE = 2,
    WRP_PATCH_NULL = 3
} wrp_patch_kind;

/* Eight bytes of an argument that are known only once the graph has its memory. */
typedef struct wrp_patch {
    uint32_t at;
    wrp_patch_kind kind;
    wrp_ref target;  /* address */
    uint32_t object; /* handle: an index into the program's objects */
    /* For the search for races. Only WRPX holds these, from version 2 on. */
    bool read_only;
    uint32_t element_size; /* of an array that it is the data or gradient of; 0 if that is not known */
} wrp_patch;

/* Bytes of an argument that one of the program's named values supplies. */
typedef struct wrp_value_use {
    uint32_t at, value;
} wrp_value_use;

typedef struct wrp_argument {
    uint8_t *value;
    uint32_t size, alignment;
    wrp_patch *patches; /* in the order of their places */
    uint32_t patch_count, value_count;
    wrp_value_use *values; /* likewise */
} wrp_argument;

enum {
    WRP_USUAL_BLOCK_SIZE = 256, /* what a block_size of 0 or less stands for */
    WRP_LAUNCH_FIXED_SIZE = 80  /* in a file */
};

typedef struct wrp_launch_op {
    uint64_t extents[WRP_MAX_RANK], rank, thread_count, forward;
    uint64_t grid_threads, max_blocks, block_size, shared_size, looping, cluster_size; /* for CUDA */
    uint64_t fixed_bounds; /* the kernel is from Warp 1.13 */
    uint32_t kernel;       /* in the program's list */
    uint32_t param_count;
    wrp_argument *arguments; /* the parameters, then for a backward launch as many adjoints */
} wrp_launch_op;

static inline uint32_t wrp_launch_argument_count(const wrp_launch_op *launch) {
    return launch->forward ? launch->param_count : 2 * launch->param_count;
}

/* A kernel's first parameter: the extents, padded to 8 bytes, then thread_count and repeat. Fixed bounds
 * are four extents, the rank, padding and thread_count. */
size_t wrp_bounds_size(const wrp_launch_op *launch);
/* Into zeroed bytes. The launch has threads. */
void wrp_bounds_pack(const wrp_launch_op *launch, uint8_t *bounds);

/* If and while. */
typedef struct wrp_control_op {
    wrp_ref condition;
} wrp_control_op;

typedef struct wrp_stream_op {
    uint64_t stream;
} wrp_stream_op;

/* Record and wait. */
typedef struct wrp_event_op {
    uint64_t event;
} wrp_event_op;

typedef struct wrp_write_op {
    wrp_ref dst;
    uint64_t size;
    wrp_bytes data;
} wrp_write_op;

typedef struct wrp_memcpy_op {
    wrp_ref dst, src;
    uint64_t size;
} wrp_memcpy_op;

typedef struct wrp_memset_op {
    wrp_ref dst;
    uint64_t value, size;
} wrp_memset_op;

typedef struct wrp_alloc_op {
    wrp_ref region;
    uint64_t size;
} wrp_alloc_op;

typedef struct wrp_memtile_op {
    wrp_ref dst;
    uint64_t pattern_size, repeats;
    wrp_bytes pattern;
} wrp_memtile_op;

typedef struct wrp_scan_op {
    wrp_ref dst, src;
    uint64_t count, src_stride, dst_stride, lanes, type, inclusive;
} wrp_scan_op;

enum {
    WRP_REDUCE_SUM = 1,
    WRP_REDUCE_INNER = 2
};

typedef struct wrp_reduce_op {
    wrp_ref a, b, out;
    uint64_t count, a_stride, b_stride, lanes, kind, type;
} wrp_reduce_op;

typedef struct wrp_radix_sort_op {
    wrp_ref keys, values;
    uint64_t count, low_bit, high_bit, value_size, type;
} wrp_radix_sort_op;

typedef struct wrp_segmented_sort_op {
    wrp_ref keys, values, starts, ends;
    uint64_t count, segment_count, type;
    uint64_t strict; /* an empty or reversed segment is checked too, and not skipped */
} wrp_segmented_sort_op;

typedef struct wrp_runlength_encode_op {
    wrp_ref input, run_values, run_lengths, run_count;
    uint64_t count;
} wrp_runlength_encode_op;

/* Each sparse operation sorts this much scratch for each block. */
enum {
    WRP_BSR_ENTRY_SIZE = 16
};

typedef struct wrp_bsr_from_triplets_op {
    uint64_t block_scalars, scalar_size, row_count, column_count, capacity, masked, nonzero_bits;
    wrp_ref live_count, rows, cols, blocks, ends, order, row_starts, row_lengths, out_cols, block_total;
} wrp_bsr_from_triplets_op;

typedef struct wrp_bsr_transpose_op {
    uint64_t row_count, column_count, capacity;
    wrp_ref src_starts, src_lengths, src_cols, dst_starts, dst_lengths, dst_cols, origin, status;
    wrp_bytes padded_starts; /* if not empty, it replaces dst_starts each time */
} wrp_bsr_transpose_op;

/* How a file names the scalars of blocks that are added up. */
enum {
    WRP_SUM_OF_F32 = 0,
    WRP_SUM_OF_F64 = 1
};

typedef struct wrp_bsr_compress_op {
    uint64_t row_count, column_count, block_scalars, scalar_size, sum_type, capacity;
    uint64_t drops_zeros, packs, moves_blocks, nonzero_bits;
    wrp_ref row_starts, row_lengths, cols, blocks;
} wrp_bsr_compress_op;

/* The size of a block if blocks move, or else 0. */
static inline uint64_t wrp_compress_moved_size(const wrp_bsr_compress_op *op) {
    return op->moves_blocks && wrp_ref_present(op->blocks) ? op->block_scalars * op->scalar_size : 0;
}

/* Blocks that move are floats, and then every bit counts but the sign. */
static inline uint64_t wrp_compress_nonzero_bits(const wrp_bsr_compress_op *op) {
    if (!op->moves_blocks) return op->nonzero_bits;
    return op->scalar_size == sizeof(float) ? INT32_MAX : INT64_MAX;
}

/* In these two, all is 0 or absent past the rank. A view starts at its lowest byte and its strides are sizes: bit n of
 * `reversed` says that axis n runs backwards. */
typedef struct wrp_array_fill_op {
    wrp_ref dst, indices[WRP_MAX_RANK];
    uint64_t value_size, rank, flags;
    uint64_t shape[WRP_MAX_RANK], strides[WRP_MAX_RANK], reversed; /* of dst */
    uint64_t counts[WRP_MAX_RANK]; /* the length of an axis's list, or else its extent */
    wrp_bytes value;
} wrp_array_fill_op;

typedef struct wrp_array_copy_op {
    wrp_ref dst, dst_indices[WRP_MAX_RANK], src, src_indices[WRP_MAX_RANK];
    uint64_t element_size, rank, counts[WRP_MAX_RANK];
    uint64_t dst_shape[WRP_MAX_RANK], dst_strides[WRP_MAX_RANK], dst_reversed;
    uint64_t src_shape[WRP_MAX_RANK], src_strides[WRP_MAX_RANK], src_reversed;
} wrp_array_copy_op;

typedef struct wrp_bvh_refit_op {
    uint64_t bvh; /* an index into the program's objects */
} wrp_bvh_refit_op, wrp_bvh_rebuild_op;

typedef struct wrp_mesh_refit_op {
    uint64_t mesh;
} wrp_mesh_refit_op;

typedef struct wrp_hash_grid_update_op {
    uint64_t grid, count;
    wrp_ref points;
    uint64_t cell_width; /* the bits of an f32 */
} wrp_hash_grid_update_op;

static inline float wrp_f32_of_bits(uint64_t bits) {
    return (union {
               uint32_t bits;
               float value;
           }){(uint32_t)bits}
        .value;
}

#endif
