/* A copy of all of a graph's regions, laid end to end. */
#ifndef FUZZ_TARGETS_REPLAY_SNAPSHOT_H
#define FUZZ_TARGETS_REPLAY_SNAPSHOT_H

#include "wrp.h"

/* The caller frees it. */
uint8_t *take_snapshot(const wrp_graph *graph);
/* Behind the engine's back. */
void restore_snapshot(const wrp_graph *graph, const uint8_t *snapshot);
bool matches_snapshot(const wrp_graph *graph, const uint8_t *snapshot);
/* Where the region with that id starts in one. */
size_t place_in_snapshot(const wrp_graph *graph, uint64_t region_id);

#endif
