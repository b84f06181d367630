/* Every operation: its line in the list, and its decoded form. The rest of its description is in NAME.c.
 *
 * The lists expand into the enum and into every table, so an operation that a backend forgot fails to link.
 * Numbers are all uint64_t, whatever their width in a file; the field table says how large each may be. */
#ifndef WRP_OPS_OPS_H
#define WRP_OPS_OPS_H

#include "wrp.h"

/* X(opcode, NAME, name). Generic code decodes, encodes and prints these; a backend runs each with one function. */
#define WRP_PLAIN_OPS(X) \
    X(2, WRITE, write)   \
    X(4, MEMCPY, memcpy) \
    X(5, MEMSET, memset) \
    X(6, ALLOC, alloc)   \
    X(10, MEMTILE, memtile)

/* These hold arguments or bodies, which the codec and the backends know by name. */
#define WRP_NESTED_OPS(X) \
    X(1, LAUNCH, launch)  \
    X(7, IF, if)          \
    X(8, WHILE, while)

#define WRP_ALL_OPS(X) WRP_NESTED_OPS(X) WRP_PLAIN_OPS(X)

#define WRP_OPCODE(code, NAME, name) WRP_OP_##NAME = (code),
typedef enum wrp_opcode {
    WRP_ALL_OPS(WRP_OPCODE)
} wrp_opcode;
#undef WRP_OPCODE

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
} wrp_patch;

typedef struct wrp_argument {
    uint8_t *value;
    uint32_t size, alignment;
    wrp_patch *patches;
    uint32_t patch_count;
} wrp_argument;

typedef struct wrp_launch_op {
    uint64_t extents[WRP_MAX_RANK], rank, thread_count, forward;
    uint64_t grid_threads, max_blocks, block_size, shared_size, looping, cluster_size; /* for CUDA */
    uint32_t kernel;                                                                   /* in the program's list */
    uint32_t param_count;
    wrp_argument *arguments; /* the parameters, then for a backward launch as many adjoints */
} wrp_launch_op;

static inline uint32_t wrp_launch_argument_count(const wrp_launch_op *launch) {
    return launch->forward ? launch->param_count : 2 * launch->param_count;
}

/* If and while. */
typedef struct wrp_control_op {
    wrp_ref condition;
} wrp_control_op;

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

#endif
