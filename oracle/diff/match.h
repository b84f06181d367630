/* Decides which part of one file is which part of the other. */
#ifndef ORACLE_DIFF_MATCH_H
#define ORACLE_DIFF_MATCH_H

#include "oracle/diff/parts.h"

/* Sets `partner`, one to one. Operations are paired in order, and only within bodies whose owners are paired. The rest
 * is guesswork by hashes: a bad guess makes a report longer, and cannot make unequal files compare equal. */
void match_parts(pool *memory, parted_file files[2]);

/* A run of operations at one level, by their indices. */
typedef struct op_range {
    size_t first, end;
} op_range;

static inline op_range body_of(const part_list *ops, const part *owner, int which) {
    return which ? (op_range){owner->op.split, owner->op.end}
                 : (op_range){(size_t)(owner - ops->items) + 1, owner->op.split};
}

#endif
