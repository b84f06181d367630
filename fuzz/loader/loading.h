/* Loading an input that has validated. */
#ifndef FUZZ_LOADER_LOADING_H
#define FUZZ_LOADER_LOADING_H

#include "fuzz/loader/run.h"

/* What keeps a run short. */
extern const wrp_limits limits_for_loading;

/* On a CPU device of its own. What validates must load, so it is NULL only after a fault, or for a CUDA file. */
wrp_graph *run_load(run *current, const wrp_file_desc *desc, const wrp_file *validated);

#endif
