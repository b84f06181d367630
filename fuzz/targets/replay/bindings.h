/* Getting and setting each binding of a graph that was just loaded. */
#ifndef FUZZ_TARGETS_REPLAY_BINDINGS_H
#define FUZZ_TARGETS_REPLAY_BINDINGS_H

#include "fuzz/loader/run.h"

/* Its named values are left changed, and its memory as it was. */
void use_bindings(run *current, wrp_graph *graph);

#endif
