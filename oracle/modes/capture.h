/* Capturing a workload, as its options ask. */
#ifndef ORACLE_MODES_CAPTURE_H
#define ORACLE_MODES_CAPTURE_H

#include "oracle/modes/rig.h"

/* Where a case_buffer is in a graph. The id is 0 if the graph does not use it. */
typedef struct place {
    uint64_t region_id, offset;
} place;

/* How to see a workload's memory in its graph. */
typedef struct chart {
    place *places;          /* for each case_buffer */
    uint8_t **contents;     /* for each block, as the capture left it; they stand in for bytes that no region holds */
    uint64_t *handles;      /* for each object */
    size_t *object_numbers; /* for each object: its index in the graph plus 1, or 0 if the graph does not hold it */
} chart;

chart chart_create(pool *memory, const wrp_case *t);

/* Afterwards the rig holds only inputs and outputs: the graph must keep all else alive. */
wrp_graph *capture_workload(rig *r, const mode_job *job, const chart *memory);

#endif
