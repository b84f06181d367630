/* The fault of Warp that a workload lists. Only a job knows the workload, and only its parent compares. */
#ifndef ORACLE_MODES_WARP_FAULTS_H
#define ORACLE_MODES_WARP_FAULTS_H

#include "oracle/case/case.h"
#include "oracle/support/isolate.h"

/* Inside the job, once nothing is left to fail but Warp. */
void announce_warp_fault(pool *memory, const char *folder, const wrp_case *t);
/* If the job announced one: the listed failure becomes a skip, and its absence a failure. */
outcome judge_warp_fault(pool *memory, const char *folder, outcome found);

#endif
