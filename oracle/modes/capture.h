/* Capturing a workload, as its options ask. */
#ifndef ORACLE_MODES_CAPTURE_H
#define ORACLE_MODES_CAPTURE_H

#include "oracle/modes/chart.h"
#include "oracle/modes/rig.h"

/* Afterwards the rig holds only inputs and outputs: the graph must keep all else alive. */
wrp_graph *capture_workload(rig *r, const mode_job *job, const chart *memory);

#endif
