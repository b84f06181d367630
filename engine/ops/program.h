/* What a graph is, apart from any device or file: regions, kernels, bindings and one stream of operations. */
#ifndef WRP_OPS_PROGRAM_H
#define WRP_OPS_PROGRAM_H

#include "engine/base/digest.h"
#include "engine/base/map.h"
#include "engine/ops/ops.h"

/* As in a file's header. */
typedef enum wrp_target {
    WRP_TARGET_CUDA = 0,
    WRP_TARGET_CPU = 1
} wrp_target;

typedef struct wrp_region {
    uint32_t id, element_size;
    uint64_t size;
    bool size_only, on_host;
    uint64_t flat_start;  /* with all regions laid end to end, once the stored handles are indexed */
    uint64_t contents_at; /* in the file that it was read from */
} wrp_region;

/* Warp's own business, from format 18 on. Before that it is all zero. */
typedef struct wrp_module_recipe {
    const char *code_sha256, *source_name, *source_sha256;
    uint8_t options[18];
    wrp_bytes source; /* NULL data if there is none */
} wrp_module_recipe;

typedef struct wrp_module_entry {
    const char *id, *name, *file_name;
    uint32_t arch;
    wrp_bytes code; /* borrowed */
    bool shared_library, beyond_warp, uses_cpu_blocks;
    bool is_source; /* `code` is text, for the loading device to compile */
    /* If it was read from a file: */
    uint64_t position;
    wrp_digest digest; /* of the code */
    wrp_bytes linked;  /* the shared library that was linked from it ahead of time, or empty; borrowed */
    wrp_module_recipe recipe;
} wrp_module_entry;

typedef struct wrp_kernel_entry {
    uint32_t module;
    const char *key, *forward_symbol, *backward_symbol; /* the last is "" if there is none */
    uint32_t forward_shared_size, backward_shared_size, block_size;
    /* If it was read from a file: */
    uint64_t position;
    bool inferred; /* the file lists its key for another module only */
    bool was_warned_of;
} wrp_kernel_entry;

/* All zero where it is not known. */
typedef struct wrp_array_type {
    wrp_type type;
    uint32_t lanes, rank;
    uint64_t shape[WRP_MAX_RANK];
} wrp_array_type;

typedef enum wrp_binding_kind {
    WRP_BINDS_REGION, /* all of it in order, or nothing; Warp has only these */
    WRP_BINDS_VIEW,
    WRP_BINDS_VALUE
} wrp_binding_kind;

typedef struct wrp_binding {
    const char *name;
    wrp_ref start; /* of the first element; absent for an empty array, and for a value */
    uint64_t size; /* of the elements laid end to end */
    size_t order;
    wrp_array_type array;
    wrp_binding_kind kind;
    int64_t strides[WRP_MAX_RANK]; /* of a view */
    uint32_t value;                /* an index into the program's */
} wrp_binding;

/* A by-value argument that has a binding. Its bytes are the one part of a program that changes. */
typedef struct wrp_named_value {
    const char *name;
    wrp_type type; /* WRP_U8 unless it is a scalar */
    uint8_t *bytes;
    uint32_t size;
} wrp_named_value;

typedef enum wrp_object_type {
    WRP_OBJECT_MESH,
    WRP_OBJECT_BVH,
    WRP_OBJECT_HASH_GRID,
    WRP_OBJECT_TYPES
} wrp_object_type;

/* Positions in an object's list of arrays. */
enum {
    WRP_POSITIONS = 0,
    WRP_INDICES = 1,
    WRP_VELOCITIES = 2,
    WRP_LOWERS = 0,
    WRP_UPPERS = 1,
    WRP_OBJECT_ARRAYS = 3
};
enum {
    WRP_POINT_SIZE = 12,
    WRP_TRIANGLE_SIZE = 12
};

/* All that an object is built from, but for its arrays. */
typedef struct wrp_object_shape {
    wrp_object_type type;
    uint32_t item_count; /* triangles, boxes, or the most points */
    uint32_t vertex_count, leaf_size, cells[3];
    bool winding;
} wrp_object_shape;

typedef struct wrp_object_entry {
    wrp_object_shape shape;
    wrp_ref arrays[WRP_OBJECT_ARRAYS];
    wrp_bytes state;     /* see object_state.h; empty if a load builds it from its arrays alone */
    uint8_t builder;     /* that a file asks for; only Warp heeds it */
    uint64_t position;   /* in the file that it was read from */
    uint64_t old_handle; /* likewise */
} wrp_object_entry;

/* The 8 bytes at `first`, and at every `step` after it that fits in the region, hold a handle, a pointer or 0. */
typedef struct wrp_handle_slot {
    wrp_ref first;
    uint64_t step;     /* 0 for the first alone */
    uint64_t most;     /* if not 0, it ends after so many */
    uint64_t position; /* in the file that it was read from, or 0 */
    bool holds_pointers;
    bool starts_arrays; /* each of the pointers is the data of a wrp_array */
} wrp_handle_slot;

/* The stream is flat: the operations of an operation's bodies follow it, nested ones included. */
typedef struct wrp_op {
    wrp_opcode opcode;
    uint32_t body_ops[2];
    bool repeated; /* `fields` belongs to an earlier operation: this is the second copy of a do-while's body */
    void *fields;
    uint64_t position; /* in the file that it was read from, or 0 */
} wrp_op;

/* The next operation at the same level. */
static inline const wrp_op *wrp_op_next(const wrp_op *op) {
    return op + 1 + op->body_ops[0] + op->body_ops[1];
}

/* Warnings whose evidence a save erases. These are their flags in a file's header. */
typedef enum wrp_doubt {
    WRP_DOUBT_ADDRESS = 2,
    WRP_DOUBT_OVERLAP = 4,
    WRP_DOUBT_WINDING = 8
} wrp_doubt;

typedef struct wrp_format wrp_format;

typedef struct wrp_program {
    wrp_arena arena;  /* names; its allocator serves the lists too */
    wrp_arena fields; /* of the operations */
    wrp_limits limits;
    wrp_target target;
    uint32_t arch;
    const wrp_format *origin; /* of the file that it was read from, or NULL */
    const char *producer;     /* the release of Warp that such a file names, or NULL */
    uint64_t guessed_at;      /* the first launch there whose arguments' places are a guess, or 0 */
    uint32_t doubts;          /* WRP_DOUBT_* */
    WRP_LIST(wrp_region) regions;
    WRP_LIST(wrp_module_entry) modules;
    WRP_LIST(wrp_kernel_entry) kernels;
    WRP_LIST(wrp_binding) bindings;
    WRP_LIST(wrp_object_entry) objects;
    WRP_LIST(wrp_handle_slot) slots;
    WRP_LIST(wrp_ref) handles;  /* every place that a slot marks, once and in order */
    WRP_LIST(wrp_ref) pointers; /* those of them that hold a pointer instead */
    WRP_LIST(wrp_named_value) values;
    WRP_LIST(wrp_op) ops;
    wrp_map region_by_id, module_by_id, kernel_by_key;
} wrp_program;

/* Supplies a piece of a region's contents. */
typedef struct wrp_contents {
    wrp_status (*read)(void *user, wrp_ref start, void *data, size_t size, wrp_error *err);
    void *user;
} wrp_contents;

void wrp_program_init(wrp_program *program, const wrp_allocator *allocator, const wrp_limits *limits);
void wrp_program_deinit(wrp_program *program);
void wrp_program_drop_ops(wrp_program *program);

const char *wrp_target_name(wrp_target target);

/* Each appends to its list, and borrows the entry's text. An id or key that is already there is WRP_MALFORMED. */
WRP_MUST_USE wrp_status wrp_program_add_region(wrp_program *program, wrp_region region, wrp_error *err);
WRP_MUST_USE wrp_status wrp_program_add_module(wrp_program *program, wrp_module_entry module, wrp_error *err);
WRP_MUST_USE wrp_status wrp_program_add_kernel(wrp_program *program, wrp_kernel_entry kernel, wrp_error *err);
WRP_MUST_USE wrp_status wrp_program_add_binding(wrp_program *program, wrp_binding binding, wrp_error *err);
/* With its binding. */
WRP_MUST_USE wrp_status wrp_program_add_value(wrp_program *program, wrp_named_value value, wrp_error *err);
WRP_MUST_USE wrp_status wrp_program_add_op(wrp_program *program, wrp_op op, wrp_error *err);

/* Fails if that many more operations would pass the limit. */
WRP_MUST_USE wrp_status wrp_program_check_room(const wrp_program *program, uint64_t op_count, wrp_error *err);

/* Indices, or WRP_MAP_ABSENT. */
uint32_t wrp_program_find_region(const wrp_program *program, uint64_t id);
uint32_t wrp_program_find_module(const wrp_program *program, wrp_bytes id);
uint32_t wrp_program_find_kernel(const wrp_program *program, uint32_t module, wrp_bytes key);

/* As a file holds it: -1 for an absent reference. */
static inline uint32_t wrp_program_region_id(const wrp_program *program, wrp_ref ref) {
    return wrp_ref_present(ref) ? program->regions.items[ref.region].id : UINT32_MAX;
}

/* Sorts by name and keeps the last of each. Returns a name that stood for two things, if any did. */
const char *wrp_program_sort_bindings(wrp_program *program);
/* Once sorted. NULL if there is none. */
const wrp_binding *wrp_program_find_binding(const wrp_program *program, const char *name);

#endif
