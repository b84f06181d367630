/* The oracle: runs one workload in each mode, and compares each with the reference. */
#ifndef ORACLE_CHECK_H
#define ORACLE_CHECK_H

#include "oracle/results.h"
#include "oracle/trial.h"

typedef struct check_settings {
    bool modes[MODE_COUNT];
    bool required[MODE_COUNT];              /* if one of these cannot run, that is an error and not just a skip */
    const char *why_absent[PLATFORM_KINDS]; /* NULL for one that is there */
    const char *save_folder;                /* or NULL */
} check_settings;

/* FILE/WORKLOAD, or generated/SEED. */
const char *row_name(pool *memory, const mode_job *job);

/* Returns its rows. The job's folder is made and removed. `coverage` may be NULL. */
json_t *check_workload(const check_settings *settings, const trial *setup, json_t **coverage);

#endif
