/* Any bytes as a recipe:
 *
 *     recipe = choices  gene...        of the root, and then its work
 *     gene   = kind  choices  body...  as many bodies as the kind has; or a shared block's number, and its choices
 *     body   = count  gene...
 *     choices = seed(2)  count  (index  value(2))...
 *
 * A gene first draws all of its choices from its seed, as a generated workload does, so a few random bytes make
 * sensible work. The pairs then replace single ones, so that the fuzzer can change one thing and keep the rest. */
#ifndef FUZZ_TARGETS_DIFFERENTIAL_GENES_H
#define FUZZ_TARGETS_DIFFERENTIAL_GENES_H

#include "fuzz/support/input.h"
#include "oracle/generate/generate.h"

/* It is measured. */
recipe *recipe_from_input(pool *memory, input in);

#endif
