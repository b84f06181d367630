/* Whether a workload's events order all of its work that conflicts. It goes by the listing, and runs nothing. */
#ifndef ORACLE_REFERENCE_RACES_H
#define ORACLE_REFERENCE_RACES_H

#include "oracle/case/case.h"

/* From the least grave. */
typedef enum order_fault {
    WELL_ORDERED,
    POSSIBLE_RACE, /* by a touch that is not certain */
    CERTAIN_RACE,
    LEFT_UNJOINED, /* a body ends without waiting for some of its work */
    NEVER_JOINED,  /* a stream is used before it has waited for an event of the body */
    NEVER_RECORDED /* the event that is waited for is not the body's */
} order_fault;

typedef struct order_verdict {
    order_fault fault;
    const char *words; /* NULL if it is well ordered */
} order_verdict;

/* The gravest fault, as if the wait `left_out` were not there. That may be NULL. */
order_verdict judge_order(pool *memory, const wrp_case *t, const statement *left_out);
/* Fails the job for any fault. */
void require_well_ordered(const wrp_case *t);

#endif
