/* An allocator that fails on cue, and counts what is live. Its blocks are malloc's, so the sanitizers watch them. */
#ifndef FUZZ_SUPPORT_COUNTED_HEAP_H
#define FUZZ_SUPPORT_COUNTED_HEAP_H

#include "wrp.h"

typedef struct counted_heap {
    uint64_t failing; /* the allocation that fails, from 1; 0 for none */
    bool stays_failed;
    size_t largest_block; /* 0 for any size */
    uint64_t asked, refused;
    size_t live_blocks, live_bytes;
} counted_heap;

wrp_allocator counted_allocator(counted_heap *heap);
void require_all_freed(const counted_heap *heap);

#endif
