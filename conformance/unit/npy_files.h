/* Builds .npy files, with none of the oracle's code. */
#ifndef UNIT_NPY_FILES_H
#define UNIT_NPY_FILES_H

#include "conformance/unit/wire.h"

static inline wrp_bytes npy(int version, const char *header, wrp_bytes data) {
    uint32_t size = (uint32_t)strlen(header);
    return JOIN({"\x93NUMPY", 6}, {(uint8_t[]){(uint8_t)version, 0}, 2}, {&size, version == 1 ? 2 : 4}, {header, size},
                data);
}

static inline wrp_bytes array_of(const char *descr, const char *shape, wrp_bytes data) {
    return npy(3, pool_format(&memory, "{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape), data);
}

#endif
