/* A file, cut into parts that say nothing of how it numbers, orders or lays them out. */
#ifndef ORACLE_DIFF_PARTS_H
#define ORACLE_DIFF_PARTS_H

#include "oracle/support/pool.h"
#include "wrp.h"

/* In the order of a report. */
typedef enum part_kind {
    PART_HEADER,
    PART_MODULE,
    PART_KERNEL,
    PART_BINDING,
    PART_OBJECT,
    PART_REGION,
    PART_OPERATION,
    PART_SLOT, /* never compared: it only says where regions hold handles and pointers */
    PART_KINDS
} part_kind;

/* A part's items of the description, packed, with each mention of another part left blank. See fields.h. */
typedef struct packed_fields {
    uint64_t hash;
    size_t size;
    uint8_t bytes[];
} packed_fields;

typedef struct key_table key_table;
typedef struct part part;
typedef LIST(part *) part_links;

/* Or a stored pointer. */
typedef struct stored_handle {
    uint64_t offset;
    bool is_pointer, starts_array;
    part *target;           /* an object or a region; NULL for none */
    uint64_t target_offset; /* in that region */
} stored_handle;

/* Apart from which part they lead to. */
static inline bool handles_are_alike(const stored_handle *a, const stored_handle *b) {
    return a->offset == b->offset && a->is_pointer == b->is_pointer && a->starts_array == b->starts_array &&
           !a->target == !b->target && a->target_offset == b->target_offset;
}

typedef struct region_details {
    uint64_t id, size;
    uint64_t flat_start; /* with the file's regions laid end to end */
    bool size_only;
    const char *binding; /* the first of its names, if it has any */
    LIST(stored_handle) handles;
} region_details;

struct part {
    part_kind kind;
    const packed_fields *fields;
    part_links links; /* what fills the blanks, in order */
    const char *name; /* NULL for a region or an object */
    uint64_t digest;  /* of a region's contents or a module's code; it guides the matching and decides nothing */
    union {
        region_details region;
        struct {
            const packed_fields *untyped_fields; /* its fields but for the type and shape; NULL if it has none */
        } binding;
        struct {
            const char *id;
            wrp_bytes code;
        } module;
        struct {
            uint64_t first, step, count;
            bool holds_pointers, starts_arrays;
        } slot;
        /* Its bodies follow it in the list: the first up to `split`, and the second from there to `end`. */
        struct {
            size_t split, end;
            uint64_t own_key, deep_key;
        } op;
    };
    /* For match.c: */
    part *partner, *candidate;
    uint64_t pair_number, votes, last_use;
};

typedef LIST(part) part_list;

typedef struct parted_file {
    const wrp_file *file;
    const key_table *keys;
    const char *magic;
    int64_t version;
    bool has_checksums;
    part_list parts[PART_KINDS]; /* objects and operations are in the file's order */
} parted_file;

/* The file and the keys must outlast the result. */
WRP_MUST_USE wrp_status cut_into_parts(pool *memory, const wrp_file *file, key_table *keys, parted_file *out,
                                       wrp_error *err);

#endif
