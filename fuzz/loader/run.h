/* One input's run: how the engine is given it, and what must hold of every answer. */
#ifndef FUZZ_LOADER_RUN_H
#define FUZZ_LOADER_RUN_H

#include "fuzz/loader/choices.h"
#include "fuzz/support/target.h"

typedef struct run {
    choices chosen;
    wrp_limits limits;
    wrp_file_desc desc; /* of the input and its stand-in modules; it points at `limits` */
    wrp_error err;
    bool met_fault; /* in the last step */
} run;

/* `ceilings` are the limits wherever the input chooses none lower; 0 leaves the engine's default. */
void run_begin(run *current, const uint8_t *data, size_t size, wrp_limits ceilings);
/* Everything must have been released. */
void run_end(run *current);

/* Makes a call, which reports to current->err, with the step's faults. Its status must tell of a fault exactly if there
 * was one, and its message be fit to print. */
#define RUN_STEP(current, which, call) (step_begin(current, which), step_end(current, call))
void step_begin(run *current, step which);
wrp_status step_end(run *current, wrp_status status);

void require_printable(const char *message);

/* NULL if it is refused, which must be for a reason that a file can give, and name a byte. */
wrp_file *run_open(run *current);

#endif
