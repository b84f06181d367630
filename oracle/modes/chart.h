/* How to see a workload's memory in its graph. */
#ifndef ORACLE_MODES_CHART_H
#define ORACLE_MODES_CHART_H

#include "oracle/modes/trace.h"

/* Where a case_buffer is in a graph. The id is 0 if the graph does not use it. */
typedef struct place {
    uint64_t region_id, offset;
} place;

typedef struct chart {
    place *places;      /* for each case_buffer */
    uint8_t **contents; /* for each block, as the capture left it; they stand in for bytes that no region holds */
    uint64_t *anchors;
    size_t *object_numbers; /* for each object: its index in the graph plus 1, or 0 if the graph does not hold it */
} chart;

chart chart_create(pool *memory, const wrp_case *t);
piece_list chart_pieces(pool *memory, const wrp_case *t, const chart *places, size_t block);

/* From the process that saves to the one that loads, through the job's folder. */
void chart_write(pool *memory, const char *folder, const wrp_case *t, const chart *places);
chart chart_read(pool *memory, const char *folder, const wrp_case *t);
/* It came with the anchors of the process that saved. `handles` has one for each of the graph's objects. `graph` is
 * NULL if it is Warp that has loaded the file. */
void chart_learn_anchors(pool *memory, const wrp_case *t, const chart *places, const uint64_t *handles,
                         size_t handle_count, const wrp_graph *graph);

/* Fails the job if the graph has no such region. */
wrp_region_info region_with_id(const wrp_graph *graph, uint64_t id);

#endif
