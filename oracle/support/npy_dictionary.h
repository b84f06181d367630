/* The header of a .npy file, which is a Python dictionary. */
#ifndef ORACLE_SUPPORT_NPY_DICTIONARY_H
#define ORACLE_SUPPORT_NPY_DICTIONARY_H

#include "oracle/support/npy.h"

/* An element, or a field of a record. */
typedef struct npy_layout {
    size_t offset, size, repeats;
    size_t swap_size; /* of each number, if they are big-endian; otherwise 0 */
    LIST(struct npy_layout) big_endian_fields;
} npy_layout;

typedef struct npy_storage {
    npy_layout element;
    size_t count;
    bool is_fortran;
} npy_storage;

static inline bool npy_is_big_endian(const npy_layout *layout) {
    return layout->size && layout->repeats && (layout->swap_size || layout->big_endian_fields.count);
}

/* Fills in the array's descr, kind, item size and shape. Returns why the header is refused, or NULL. */
WRP_MUST_USE const char *npy_read_dictionary(pool *memory, wrp_bytes header, npy_array *array, npy_storage *storage);

#endif
