/* Reduces a generated workload that fails, and keeps what is left. */
#ifndef ORACLE_SHRINK_SHRINK_H
#define ORACLE_SHRINK_SHRINK_H

#include "oracle/trial.h"

typedef struct shrunk {
    trial setup; /* runs it */
    wrp_case *t; /* NULL if the failure did not come again */
    size_t operations_before;
    bool is_minimal; /* no one gene can go and no one choice be lowered; false if time ran out first */
} shrunk;

/* `setup` runs the workload from its seed, and fails in that mode with that kind. */
shrunk shrink(pool *memory, const trial *setup, const oracle_mode *mode, failure_kind kind);

/* Shrinks and keeps the generated workload of a failed row, and adds what came of it to the row. */
void shrink_row(const trial *setup, json_t *row, const char *failures_folder);

#endif
