/* Sorting the blocks of a sparse matrix. The order of equal ones decides the last bits of their sum, so it has to be
 * the one that Warp gets on Linux from its C++ library's introsort, which is not stable. */
#ifndef WRP_CPU_BLOCK_ORDER_H
#define WRP_CPU_BLOCK_ORDER_H

#include "engine/ops/ops.h"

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

void wrp_sort_blocks(wrp_block_entry *entries, int64_t count);

#endif
