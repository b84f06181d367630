/* New parts that are likely to be valid in a file. What they need of it is added: a kernel, regions, a later format. */
#ifndef FUZZ_MUTATOR_CREATE_H
#define FUZZ_MUTATOR_CREATE_H

#include "fuzz/mutator/tree.h"

/* The caller puts it in a list. */
part *create_part(part *file, part_kind kind);
/* The same, with no care that its fields agree. */
part *plausible_part(const part *file, part_kind kind, uint32_t opcode);
part *existing_or_new(part *file, part_kind kind);

/* 32-bit numbers below `limit`, as integers or as floats. */
void put_numbers(uint8_t *bytes, size_t count, size_t limit, bool floats);
/* A region of those. Returns its id. */
uint64_t add_array(part *file, size_t count, size_t limit, bool floats);

blob any_name(void);
blob numbered_name(const char *front, size_t number, const char *back);

#endif
