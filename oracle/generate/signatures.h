/* Kernels with random parameters, which add every byte that they were given to an array. They are the same in every
 * run, so they are compiled once. Each module has kernels of the same names. */
#ifndef ORACLE_GENERATE_SIGNATURES_H
#define ORACLE_GENERATE_SIGNATURES_H

#include "oracle/support/pool.h"
#include "wrp.h"

enum {
    SIGNATURE_MODULES = 8,
    KERNELS_IN_A_MODULE = 32,
    SHARED_SIGNATURES = 2
};

/* It has no padding. */
typedef struct value_type {
    const char *name;
    size_t size;
    uint32_t alignment;
    wrp_type scalar; /* if it has a wrp_arg_* function of its own */
} value_type;

typedef enum parameter_kind {
    PARAMETER_VALUE,
    PARAMETER_ARRAY,
    PARAMETER_INDEXED,
    PARAMETER_HANDLE,
    PARAMETER_STRUCT
} parameter_kind;

typedef struct parameter parameter;
typedef LIST(parameter) parameter_list;

struct parameter {
    parameter_kind kind;
    const value_type *value;
    parameter_list members;
};

typedef struct signature {
    const char *name;
    int rank;
    bool has_backward;
    parameter_list parameters;
    size_t out; /* the array of u32 that it adds to */
} signature;

signature signature_of(pool *memory, unsigned module, unsigned index);
int64_t words_written(const signature *kernel, bool is_backward);
/* The module as C. */
const char *signature_source(pool *memory, unsigned module);

#endif
