/* The markers that put a list of records on streams. No one of them is valid without others. */
#ifndef FUZZ_MUTATOR_STREAMS_H
#define FUZZ_MUTATOR_STREAMS_H

#include "fuzz/mutator/tree.h"

/* Replaces the list's markers with new ones that keep the rules. Its work may then race. */
void spread_over_streams(part *file, parts *records);

#endif
