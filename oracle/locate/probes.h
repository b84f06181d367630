/* A graph cannot be halted between two operations, so to see inside a round, the program is given probes: launches
 * that copy all of its memory into a log. Each probe that runs is a stop, and the first is at the start of the round.
 */
#ifndef ORACLE_LOCATE_PROBES_H
#define ORACLE_LOCATE_PROBES_H

#include "oracle/case/case.h"

/* The stops that are kept: `first`, first + stride and so on, one in each slot. */
typedef struct probe_plan {
    uint64_t first, stride, slots;
    /* The reference needs no probes. It traces those stops of this round, and finds what writes one byte. */
    bool traces_stops;
    unsigned round;
    size_t watched_block;
    uint64_t watched_byte; /* with NO_BYTE, it finds what fails */
} probe_plan;

#define NO_BYTE UINT64_MAX

enum {
    START_POINT = 1, /* each probe is a point with a number */
    /* The blocks that follow the workload's own. There is a log for each of those. */
    CLOCK_BLOCK = 0,
    POINTS_BLOCK,
    FIRST_LOG_BLOCK
};

/* Fills in each statement's `probes`. */
void number_probes(const statement_list *step);
void add_probes(wrp_case *t, const probe_plan *plan, const char *scratch);
/* Writes their kernels' source into the folder, and returns its path. */
const char *provide_probe_kernels(pool *memory, const char *folder);
wrp_bytes probe_kernels(void);

#endif
