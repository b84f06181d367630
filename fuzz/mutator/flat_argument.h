/* The argument entries of format 3, to and from the value and relocations that a tree has for any version. */
#ifndef FUZZ_MUTATOR_FLAT_ARGUMENT_H
#define FUZZ_MUTATOR_FLAT_ARGUMENT_H

#include "fuzz/mutator/tree.h"

enum {
    FLAT_RANK_AT = 1,
    FLAT_NUMBER_AT = 2,
    FLAT_REGION_AT = 4,
    FLAT_OFFSET_AT = 8,   /* or a value's size */
    FLAT_EXTENTS_AT = 16, /* or its bytes */
    FLAT_STRIDES_AT = 48,
    FLAT_ELEMENT_SIZE_AT = 80,
    FLAT_ENTRY_SIZE = 88
};

part *argument_from_flat(const uint8_t *entry);
/* It keeps what the format has room for: one array with no gradient, a handle, or 64 bytes. */
blob flat_entry_of(const part *argument);

#endif
