/* The one kernel that stands for every kernel of an input. With it linked in, nothing can load or link a module. */
#ifndef FUZZ_LOADER_KERNEL_H
#define FUZZ_LOADER_KERNEL_H

#include "wrp.h"

/* Launches a CPU graph. Its kernels reach all that validation vouches for, and write what the race search allows. */
wrp_status launch_with_stand_in_kernel(wrp_graph *graph, wrp_error *err);

#endif
