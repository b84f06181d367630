/* Runs one workload in one mode, in processes of its own. */
#ifndef ORACLE_TRIAL_H
#define ORACLE_TRIAL_H

#include "oracle/compare.h"
#include "oracle/modes/modes.h"

typedef struct oracle_mode {
    const char *name;
    mode_stage stage; /* STAGE_SAVE is followed by STAGE_LOAD, or by Warp */
    platform_kind on;
} oracle_mode;

enum {
    MODE_COUNT = 11
};

extern const oracle_mode all_modes[MODE_COUNT];
#define REFERENCE_MODE (&all_modes[0])
#define EAGER_MODE (&all_modes[1])

/* NULL if there is none of that name. */
const oracle_mode *find_mode(const char *name);

typedef struct worker_pairs {
    worker of[PLATFORM_KINDS][2]; /* for each platform, one that runs and one that loads */
    worker warm[STAGE_COUNT];     /* for each stage on the CPU */
} worker_pairs;

void stop_workers(worker_pairs *workers);

typedef struct trial {
    mode_job job; /* each run has a folder below the job's, and the mode's platform */
    unsigned timeout_seconds;
    const char *row;         /* its name in the results */
    worker_pairs *reused;    /* for CUDA and its model; or NULL */
    worker *warm;            /* for each stage on the CPU; or NULL */
    bool at_other_addresses; /* than a fork has */
} trial;

typedef struct mode_run {
    outcome outcome;
    mode_job job;
    trace seen; /* if it got through its rounds */
} mode_run;

/* Its folder lasts until the mode is run again. */
mode_run run_trial(pool *memory, const trial *setup, const oracle_mode *mode);
/* A difference in its rounds comes before any failure after them. */
trace_comparison judge_run(pool *memory, const mode_run *reference, const mode_run *run);

#endif
