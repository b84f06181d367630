/* The reference's side of locating: the steps of one round, as probes would see them. */
#ifndef ORACLE_LOCATE_STEPS_H
#define ORACLE_LOCATE_STEPS_H

#include "oracle/locate/probes.h"
#include "oracle/modes/trace.h"
#include "oracle/reference/model.h"

/* In the job's folder. It has a stage for each kept step, whose code is its point, or 0 where the round fails, and
 * whose message is the operation in JSON. A last stage has {"steps", "writer", "host_state"}. */
#define STEPS_TRACE "steps"

/* As model_run of the step. `first` is the workload as it was described for round 0. */
wrp_status run_tracing_steps(model *m, const wrp_case *first, const probe_plan *plan, const char *folder);
block_doubts doubts_of(model *m, pool *memory, size_t block);

#endif
