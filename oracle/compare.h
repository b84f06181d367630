/* Compares what a mode saw with what the reference saw. */
#ifndef ORACLE_COMPARE_H
#define ORACLE_COMPARE_H

#include "oracle/modes/trace.h"
#include "oracle/support/text.h"

#include <jansson.h>

typedef struct block_difference {
    const char *text; /* NULL if there is none */
    traced_block want, got;
    scalar_difference bytes;
} block_difference;

typedef struct trace_comparison {
    outcome outcome;         /* it fails with the first difference; a pass says which tolerances it needed, and why */
    bool differs_in_a_stage; /* and not in how many there are */
    size_t stage;            /* 0 comes before the first round */
    block_difference block;  /* none if it is the status that differs */
} trace_comparison;

trace_comparison compare_traces(pool *memory, const trace *want, const trace *got, leeway allowed);
/* They have one size. */
block_difference compare_blocks(pool *memory, const traced_block *want, const traced_block *got, leeway allowed);

/* The keys of a failure's "location" that say where two arrays differ. */
json_t *difference_as_json(const scalar_difference *found, const uint8_t *want, const uint8_t *got);

/* Whether a device with that leeway must give these very bytes. */
bool is_certain(const traced_block *block, leeway allowed);

#endif
