/* The reference's side of locating: the stops of one round, as probes would see them. */
#ifndef ORACLE_LOCATE_STOPS_H
#define ORACLE_LOCATE_STOPS_H

#include "oracle/locate/probes.h"
#include "oracle/modes/trace.h"
#include "oracle/reference/model.h"

/* In the job's folder. It has a stage for each kept stop, whose code is its point, or 0 where the round fails, and
 * whose message is the operation in JSON. A last stage has {"stops", "writer", "host_state"}. */
#define STOPS_TRACE "stops"

typedef struct stop_tracer stop_tracer;

stop_tracer *start_tracing(model *m, const probe_plan *plan, const char *folder);
/* As model_run of the workload's step. */
wrp_status run_tracing_stops(stop_tracer *tracer);
/* `first` is the workload as it was first described. */
void finish_tracing(stop_tracer *tracer, const wrp_case *first);

block_doubts doubts_of(model *m, pool *memory, size_t block);

#endif
