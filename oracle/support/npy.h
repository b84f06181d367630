/* NumPy's .npy files. */
#ifndef ORACLE_SUPPORT_NPY_H
#define ORACLE_SUPPORT_NPY_H

#include "oracle/support/pool.h"
#include "wrp.h"

enum {
    NPY_MOST_AXES = 64
};

/* Always little-endian and in C order, however the file had it. */
typedef struct npy_array {
    const char *descr; /* as Python text: "'<f4'" */
    char kind;         /* NumPy's letter, which is 'V' for records; 0 for raw bytes */
    size_t item_size;
    wrp_type type;   /* of a complex number, its parts'; WRP_U8 where we have no name for it */
    uint8_t version; /* of the file, which says how `descr` is encoded */
    size_t rank, shape[NPY_MOST_AXES];
    wrp_bytes data;
} npy_array;

bool is_npy_path(const char *path);
/* Returns why the file is refused, or NULL. It is safe on any bytes. */
WRP_MUST_USE const char *npy_decode(pool *memory, wrp_bytes file, npy_array *array);
/* A path that does not end in ".npy" holds raw bytes. */
WRP_MUST_USE const char *array_decode(pool *memory, const char *path, wrp_bytes file, npy_array *array);
npy_array npy_of_bytes(wrp_bytes data);
/* With no axes and no data. NumPy has no bfloat16, so that becomes uint16. */
npy_array npy_of_type(pool *memory, wrp_type type);
/* All of the file but for the data. */
wrp_bytes npy_header(pool *memory, const npy_array *array);

/* As NumPy prints them: "float32", and "(2, 3)". */
const char *npy_type_text(pool *memory, const npy_array *array);
const char *npy_shape_text(pool *memory, const npy_array *array);

#endif
