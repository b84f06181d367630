/* The blocks of a sparse matrix, in the order that Warp's unstable sort leaves them. */
#ifndef ORACLE_REFERENCE_BLOCKS_H
#define ORACLE_REFERENCE_BLOCKS_H

#include <stdint.h>

typedef struct matrix_block {
    int32_t row, column, source;
} matrix_block;

void sort_as_warp_does(matrix_block *blocks, int64_t count);

#endif
