/* The verdict on each workload in each mode, as a table and as JSON. A row is the JSON object that is written for it.
 */
#ifndef ORACLE_RESULTS_H
#define ORACLE_RESULTS_H

#include "oracle/support/escape.h"
#include "oracle/support/isolate.h"

#include <jansson.h>

/* `command` repeats it. */
json_t *result_row(const char *workload, const char *mode, outcome found, const char *command);
const char *row_text(const json_t *row, const char *key);
bool row_is(const json_t *row, verdict kind);

/* What some modes ran on, or why they could not. Skips with that very detail are not printed one by one. */
typedef struct device_note {
    const char *prefix; /* of the modes' names, such as "cuda" */
    outcome found;
} device_note;

/* Start with all zero, and fill in the modes and devices before the first row. */
typedef struct results {
    pool memory;
    LIST(const char *) modes; /* the table's columns */
    LIST(device_note) devices;
    uint64_t counts[VERDICT_KINDS];
    bool could_not_run; /* some input could not even be tried */
    bool is_empty_shard;
    json_t *more; /* further keys for the JSON, or NULL */

    FILE *json; /* rows go there as they come, since a run may have millions */
    bool has_heading;
    json_t *remarks, *failures, *shrunk; /* the rows that the summary prints */
    json_t *generated_skips;             /* how many there are for each reason */
    uint64_t unprinted_failures;
} results;

/* Before the first row. */
WRP_MUST_USE bool results_open_json(results *all, const char *path);
/* The rows of one workload. They are a line of the table, unless they are generated and none has failed. */
void results_add(results *all, json_t *rows, bool is_generated);
/* Each note, skip and failure, then the totals. */
void results_print_summary(results *all);
/* False if the JSON could not be written. */
WRP_MUST_USE bool results_close(results *all);

#endif
