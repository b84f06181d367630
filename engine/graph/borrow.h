/* A graph's region as a buffer, for work outside the graph. */
#ifndef WRP_GRAPH_BORROW_H
#define WRP_GRAPH_BORROW_H

#include "engine/graph/plan.h"

typedef struct wrp_loan {
    wrp_buffer *buffer; /* a new reference, which keeps the memory alive and not the graph */
    uint64_t start;     /* of the region in the buffer; it wraps if the region has padding in front */
} wrp_loan;

/* Of the region's present memory. The handles and pointers that it stores are declared from then on. */
WRP_MUST_USE wrp_status wrp_plan_lend(wrp_plan *plan, size_t region, wrp_loan *loan, wrp_error *err);

#endif
