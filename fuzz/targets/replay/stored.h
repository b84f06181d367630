/* The handles and pointers in a graph's memory, as a load leaves them. */
#ifndef FUZZ_TARGETS_REPLAY_STORED_H
#define FUZZ_TARGETS_REPLAY_STORED_H

#include "wrp.h"

/* Each leads where the file says, and a stored array's elements start inside its region. */
void require_relocated(const wrp_file *file, const wrp_graph *graph);

#endif
