/* How far a float total may lie from the reference's, on a device that adds its terms in another order. */
#ifndef ORACLE_REFERENCE_SLACK_H
#define ORACLE_REFERENCE_SLACK_H

#include "oracle/reference/model.h"

/* All zero is the total of nothing. */
typedef struct exact_total {
    long double sum, magnitudes;
    uint64_t count;
    bool has_fraction;
} exact_total;

void exact_total_add(exact_total *total, double term);
/* The reference has just stored `rounded`, its own total, at `scalar`. The operation adds `term_count` terms in all. */
void model_give_slack(model *m, const uint8_t *scalar, wrp_type type, double rounded, const exact_total *total,
                      uint64_t term_count);

/* One for each scalar of the block, from its totals and its stated tolerance, or NULL for none. `reason` says why. */
const double *model_slack(model *m, pool *memory, size_t block, const char **reason);

#endif
