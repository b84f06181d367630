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

/* `setup` runs the workload from its seed. Any failure of the mode will do, but a hang must stay one, and no other
 * become one. */
shrunk shrink(pool *memory, const trial *setup, const oracle_mode *mode, bool is_hang);

/* Writes a case for `wrp verify` into a new folder: the workload as C, and where a capture can hold it, that capture
 * with its inputs and the reference's answers. Returns why it cannot, or NULL. */
const char *keep_failure(pool *memory, const shrunk *small, const oracle_mode *mode, const char *folder);

/* Does both for the generated workload of a failed row, and adds what came of it to the row. */
void shrink_row(const trial *setup, json_t *row, const char *failures_folder);

#endif
