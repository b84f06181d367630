/* Random choices, and numbers that lie at the edges of what a file's own regions allow. */
#ifndef FUZZ_MUTATOR_VALUES_H
#define FUZZ_MUTATOR_VALUES_H

#include "fuzz/mutator/fields.h"

void seed_choices(uint64_t seed);
/* From 0 to `count` - 1. */
size_t below(size_t count);

static inline bool one_in(size_t count) {
    return below(count) == 0;
}

#define ONE_OF(array) ((array)[below(sizeof(array) / sizeof((array)[0]))])

/* NULL if there are none. */
part *any_of(parts list);

/* A value that is likely to be accepted. */
uint64_t plausible_value(const part *file, field which);
/* One that is barely accepted, or barely not. */
uint64_t edge_value(const part *file, const part *item, const fields *all, size_t index);
/* The same, for a number of `size` bytes of which only its present value and its surroundings are known. */
uint64_t edge_number(const part *file, const part *near, uint64_t old, size_t size);

#endif
