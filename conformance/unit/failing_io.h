/* Stands between the engine and the C library's calls on files and processes, and can fail one, or all from one on. */
#ifndef UNIT_FAILING_IO_H
#define UNIT_FAILING_IO_H

#include <stdbool.h>

typedef struct failing_io {
    long calls, fail_at; /* fail_at counts from 1; while it is 0, nothing is counted */
    bool keep_failing;
    bool stutters;      /* reads are interrupted, and give a few bytes at a time */
    const char *failed; /* the first function that did */
} failing_io;

extern failing_io io;

/* Each fails with EIO. */
extern const char *const failing_functions[];

#endif
