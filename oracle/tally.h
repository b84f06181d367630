/* How many workloads really compared each operation and feature, in each mode. */
#ifndef ORACLE_TALLY_H
#define ORACLE_TALLY_H

#include <jansson.h>

/* {"workloads", "operations": {NAME: {MODE: count}}, "features": the same, "kernels": {MODE: how many different}} */
typedef struct tally {
    json_t *counts;
    json_t *kernels; /* for each mode, those that were seen */
} tally;

tally tally_create(void);
/* One workload's rows, and its coverage or NULL. */
void tally_add(tally *sum, const json_t *rows, const json_t *coverage);
void tally_print(const tally *sum, const char *of_what);
/* Returns the counts. */
json_t *tally_close(tally *sum);

#endif
