/* The oracle: runs each workload of a file in each mode, and compares all with the reference. */
#ifndef ORACLE_CHECK_H
#define ORACLE_CHECK_H

#include "oracle/results.h"

typedef struct oracle_mode {
    const char *name;
    void (*run)(const void *job);
} oracle_mode;

enum {
    MODE_COUNT = 4
};

/* The reference is the first. */
extern const oracle_mode all_modes[MODE_COUNT];

typedef struct check_settings {
    const char *scratch;
    bool modes[MODE_COUNT];
    const char *only; /* a pattern for the names of rows, or NULL */
    unsigned timeout_seconds;
} check_settings;

bool is_selected(const check_settings *settings, const char *row);
void check_file(const check_settings *settings, const char *source, results *all);

#endif
