/* A valid file may ask for years, and that would be no find. */
#ifndef FUZZ_TARGETS_REPLAY_COST_H
#define FUZZ_TARGETS_REPLAY_COST_H

#include "engine/ops/program.h"

/* Even if every loop takes all its turns. */
bool is_quick_to_launch(const wrp_program *program);

#endif
