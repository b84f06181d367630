/* The rounds of a graph, live or loaded. */
#ifndef ORACLE_MODES_GRAPH_ROUNDS_H
#define ORACLE_MODES_GRAPH_ROUNDS_H

#include "oracle/modes/capture.h"

/* `live` has the memory that the graph was captured with, and is NULL for a loaded one. The chart's contents change. */
void run_graph_rounds(const mode_job *job, const wrp_case *t, wrp_device *device, wrp_graph *graph, const chart *memory,
                      rig *live);

#endif
