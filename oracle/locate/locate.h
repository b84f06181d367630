/* Explains a mode's failure, by running the workload again in other ways. */
#ifndef ORACLE_LOCATE_LOCATE_H
#define ORACLE_LOCATE_LOCATE_H

#include "oracle/trial.h"

typedef struct explanation {
    outcome outcome;  /* with further lines, and perhaps of another kind */
    json_t *location; /* or NULL */
} explanation;

explanation explain_failure(pool *memory, const trial *setup, const oracle_mode *mode, const mode_run *reference,
                            const mode_run *failed, const trace_comparison *found);

/* If the workload differs from itself, that is the failure. If only the engine does, it adds a line to say so. */
outcome check_repeatable(pool *memory, const trial *setup, const mode_run *reference, outcome failed);

#endif
