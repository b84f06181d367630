/* Cooperative blocks: the lanes of a block take turns on one thread, from barrier to barrier. */
#ifndef WRP_CPU_LANES_H
#define WRP_CPU_LANES_H

#include "engine/cpu/exec.h"
#include "engine/cpu/runtime/imports.h"

/* They act on the calling thread's replay. */
extern const wrp_lane_calls wrp_cpu_lane_calls;

/* Leaves exec->lanes NULL if no launch runs blocks. Release them whether or not it succeeds. */
WRP_MUST_USE wrp_status wrp_cpu_reserve_lanes(wrp_exec *exec, wrp_error *err);
void wrp_cpu_release_lanes(wrp_exec *exec);

/* If a lane calls it, it does not return: the block is dropped, and the launch aborted from the caller's own stack. */
void wrp_cpu_abandon_block(wrp_exec *exec);

#endif
