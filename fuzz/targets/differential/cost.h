/* A recipe may ask for hours of valid work, which a fuzzer would report as a hang. */
#ifndef FUZZ_TARGETS_DIFFERENTIAL_COST_H
#define FUZZ_TARGETS_DIFFERENTIAL_COST_H

#include "oracle/generate/generate.h"

/* It goes by the measured recipe, and not by a clock, so it is the same on every machine. */
bool is_affordable(recipe *r, const char *source);

#endif
