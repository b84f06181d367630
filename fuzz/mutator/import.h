/* Bringing a part of one file into another. */
#ifndef FUZZ_MUTATOR_IMPORT_H
#define FUZZ_MUTATOR_IMPORT_H

#include "fuzz/mutator/tree.h"

/* A copy, for the caller to put in a list. The regions, objects and named values that it refers to are copied too. */
part *import_part(part *file, const part *donor, const part *item);

#endif
