/* The verdict on each workload in each mode, as a table and as JSON. */
#ifndef ORACLE_RESULTS_H
#define ORACLE_RESULTS_H

#include "oracle/support/isolate.h"

typedef struct result_row {
    const char *workload, *mode;
    outcome outcome;
    const char *command; /* repeats it */
} result_row;

/* What some modes ran on, or why they could not. Skips with that very detail are not printed one by one. */
typedef struct device_note {
    const char *prefix; /* of the modes' names, such as "cuda" */
    outcome found;
} device_note;

typedef struct results {
    pool memory;
    LIST(result_row) rows;
    LIST(const char *) modes; /* the table's columns */
    LIST(device_note) devices;
    size_t printed;
    bool could_not_run; /* some input could not even be tried */
} results;

/* The strings must last as long as the results. */
void results_add(results *all, const char *workload, const char *mode, outcome found, const char *command);
/* Prints the rows added since the last call, which are one workload's, as a line of the table. */
void results_print_line(results *all);
/* Each note, skip and failure, then the totals. */
void results_print_summary(results *all);
WRP_MUST_USE bool results_write_json(const results *all, const char *path);
size_t results_count(const results *all, verdict kind);

/* As one word of a shell command. */
const char *shell_word(pool *memory, const char *text);

#endif
