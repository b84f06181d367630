/* All that an operation may read or write, also through the pointers and handles that are stored in its operands. */
#ifndef WRP_OPS_ACCESSES_H
#define WRP_OPS_ACCESSES_H

#include "engine/ops/descriptor.h"

/* A resource is a region, by its index, or an object, whose indices follow those. */
#define WRP_NO_RESOURCE ((uint32_t)WRP_NO_REGION)

typedef struct wrp_resource_use {
    uint32_t resource;
    bool writes;
    uint64_t begin, end; /* an object has one byte */
} wrp_resource_use;

typedef struct wrp_copied_table {
    int32_t dst, src;
} wrp_copied_table;

typedef struct wrp_access_finder {
    const wrp_program *program;
    const uint32_t *stored; /* the resource that each of the program's handles leads to now */
    wrp_status (*visit)(void *user, wrp_resource_use use);
    void *user;
    wrp_error *err;
    uint64_t work; /* it grows with the time that is taken */

    wrp_copied_table *copies; /* none if the program stores no handle */
    size_t copy_count;
    uint64_t stamp, *reached_at, *followed_at; /* for each resource */
    uint32_t *pending;                         /* regions to follow */
    size_t pending_count;
} wrp_access_finder;

/* The caller fills in the members down to `err`. */
WRP_MUST_USE wrp_status wrp_access_finder_init(wrp_access_finder *finder, wrp_arena *arena);
/* Without those of its bodies. */
WRP_MUST_USE wrp_status wrp_op_each_access(wrp_access_finder *finder, const wrp_op *op);

#endif
