/* Handles and pointers in memory differ from mode to mode. A mode's anchors say what they stand for: there is each
 * object's handle, and then each block's address. */
#ifndef ORACLE_CASE_ANCHORS_H
#define ORACLE_CASE_ANCHORS_H

#include "oracle/case/case.h"

static inline size_t anchor_count(const wrp_case *t) {
    return t->objects.count + t->blocks.count;
}

static inline size_t anchor_of_block(const wrp_case *t, size_t block) {
    return t->objects.count + block;
}

/* Those of a trace: no addresses, and no numbers that a file gives. */
uint64_t *traced_anchors(pool *memory, const wrp_case *t);

/* Writes the handles, pointers and arrays that the block starts with. */
void store_anchors(const wrp_case *t, size_t block, uint8_t *bytes, const uint64_t *anchors);
/* Rewrites each handle and pointer in the block, so that by `others` it means what it did by `anchors`. */
void exchange_anchors(const wrp_case *t, size_t block, uint8_t *bytes, const uint64_t *anchors, const uint64_t *others);

bool has_slots(const wrp_case *t, size_t block);

#endif
