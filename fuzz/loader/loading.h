/* Loading an input that has validated. */
#ifndef FUZZ_LOADER_LOADING_H
#define FUZZ_LOADER_LOADING_H

#include "fuzz/loader/run.h"

/* What keeps a run short. */
extern const wrp_limits limits_for_loading;

/* On a CPU device of its own. What validates must load, so it is NULL only after a fault, or for a file
 * that needs CUDA or a compiler. */
wrp_graph *run_load(run *current, const wrp_file_desc *desc, const wrp_file *validated);

/* A capture of nothing but a launch of the loaded graph. NULL after a fault, or if its kernels clash. */
wrp_graph *run_capture_as_child(run *current, wrp_graph *child);

#endif
