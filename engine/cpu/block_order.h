/* Sorting the blocks of a sparse matrix. The order of equal ones decides the last bits of their sum, so it has to be
 * the one that Warp gets on Linux from its C++ library's introsort, which is not stable. */
#ifndef WRP_CPU_BLOCK_ORDER_H
#define WRP_CPU_BLOCK_ORDER_H

#include "engine/ops/ops.h"

#include <string.h>

typedef struct wrp_block_entry {
    uint64_t key; /* the row in the result, then the column */
    int64_t source;
} wrp_block_entry;

_Static_assert(sizeof(wrp_block_entry) == WRP_BSR_ENTRY_SIZE, "descriptors size the scratch");

static inline wrp_block_entry wrp_block_entry_of(int64_t row, int64_t column, int64_t source) {
    return (wrp_block_entry){(uint64_t)row << 32 | (uint64_t)column, source};
}

static inline int64_t wrp_block_row(wrp_block_entry entry) {
    return (int64_t)(entry.key >> 32);
}

static inline int64_t wrp_block_column(wrp_block_entry entry) {
    return (uint32_t)entry.key;
}

/* Whether any scalar of that block has one of the bits. A scalar has at most 8 bytes. */
static inline bool wrp_block_has_bits(const uint8_t *blocks, int64_t block, uint64_t block_scalars,
                                      uint64_t scalar_size, uint64_t bits) {
    for (uint64_t k = 0; k < block_scalars; k++) {
        uint64_t scalar = 0;
        memcpy(&scalar, blocks + ((uint64_t)block * block_scalars + k) * scalar_size, scalar_size);
        if (scalar & bits) return true;
    }
    return false;
}

void wrp_sort_blocks(wrp_block_entry *entries, int64_t count);

#endif
