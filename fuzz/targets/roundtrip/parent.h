/* Saving a capture that has a loaded graph as its child. */
#ifndef FUZZ_TARGETS_ROUNDTRIP_PARENT_H
#define FUZZ_TARGETS_ROUNDTRIP_PARENT_H

#include "fuzz/loader/run.h"

/* `child` was loaded from `original`. The file at `path` must then be valid, and hold its work and memory. */
void save_as_child(run *current, const wrp_file *original, wrp_graph *child, const char *path);

#endif
