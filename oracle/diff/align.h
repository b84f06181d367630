/* Lines up two lists of keys with few edits, in time near their length. */
#ifndef ORACLE_DIFF_ALIGN_H
#define ORACLE_DIFF_ALIGN_H

#include <stddef.h>
#include <stdint.h>

#define UNALIGNED SIZE_MAX

/* Gives each key of `a` the index of an equal key of `b`, or UNALIGNED. The indices ascend. */
void align_keys(const uint64_t *a, size_t a_count, const uint64_t *b, size_t b_count, size_t *index_in_b);

#endif
