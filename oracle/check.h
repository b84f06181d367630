/* The oracle: runs each workload of a file in each mode, and compares all with the reference. */
#ifndef ORACLE_CHECK_H
#define ORACLE_CHECK_H

#include "oracle/modes/modes.h"
#include "oracle/results.h"

typedef struct oracle_mode {
    const char *name;
    mode_stage stage; /* STAGE_SAVE is followed by STAGE_LOAD */
    platform_kind on;
} oracle_mode;

enum {
    MODE_COUNT = 10
};

/* The reference is the first. */
extern const oracle_mode all_modes[MODE_COUNT];

typedef struct check_settings {
    const char *scratch;
    bool modes[MODE_COUNT];
    bool modes_were_named; /* so one that cannot run is an error, and not just a skip */
    const char *only;      /* a pattern for the names of rows, or NULL */
    unsigned timeout_seconds;
    const char *prebuilt, *save_folder; /* or NULL */
    bool disorder;
    bool reuse_processes;                   /* in the modes of CUDA and its model, since a context is slow to make */
    const char *why_absent[PLATFORM_KINDS]; /* NULL for one that is there */
} check_settings;

bool is_selected(const check_settings *settings, const char *row);
void check_file(const check_settings *settings, const char *source, results *all);

#endif
