/* A new image of this program, with addresses of its own, that runs jobs one after another. A job that does not pass
 * ends it, and the next job starts another. */
#ifndef ORACLE_SUPPORT_WORKER_H
#define ORACLE_SUPPORT_WORKER_H

#include "oracle/support/isolate.h"

#include <sys/types.h>

/* All zero is one that is not running. */
typedef struct worker {
    pid_t process;
    int channel, report_file;
} worker;

typedef struct worker_job {
    wrp_bytes message; /* `serve` gets a copy */
    unsigned timeout_seconds;
    bool in_fork; /* so that it leaves nothing in the worker, and cannot end it */
} worker_job;

outcome worker_run(worker *w, pool *memory, const worker_job *job);
void worker_stop(worker *w);

/* The program hands over to worker_serve what follows this verb. */
#define WORKER_VERB "--worker"
_Noreturn void worker_serve(int argc, char **argv, void (*serve)(void *job));

#endif
