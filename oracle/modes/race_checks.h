/* Holds the engine's search for races to the reference's. */
#ifndef ORACLE_MODES_RACE_CHECKS_H
#define ORACLE_MODES_RACE_CHECKS_H

#include "oracle/modes/rig.h"

/* `wanted` is WRP_OK or WRP_RACE. */
void expect_races_in_graph(wrp_graph *graph, wrp_status wanted, const char *what);
void expect_races_in_file(const char *path, wrp_status wanted, const char *what);

/* Captures the workload without each of its waits in turn, and runs none of those graphs. The engine must find what the
 * reference does: a race, a stream that is not waited for, or nothing. */
void try_without_each_wait(rig *r, const mode_job *job);

#endif
