/* Changes a .wrp file as a whole: its sizes, counts and checksums follow, but for one that is made wrong on purpose. */
#ifndef FUZZ_MUTATOR_MUTATE_H
#define FUZZ_MUTATOR_MUTATE_H

#include "fuzz/mutator/tree.h"

/* An engine's own mutation of plain bytes, in place. Returns the new size. */
typedef size_t (*byte_mutator)(uint8_t *data, size_t size, size_t largest_size);

typedef struct mutation_request {
    cursor input, donor; /* the second may be empty */
    size_t largest_size;
    uint64_t seed;
    byte_mutator mutate_bytes; /* may be NULL */
} mutation_request;

/* The result lasts until the next call. It is empty if no mutation would fit. */
blob mutate_file(mutation_request request);

#endif
