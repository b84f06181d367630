/* Memory that is declared to hold handles or pointers, and what a plan takes in because of it. */
#ifndef WRP_GRAPH_DECLARATIONS_H
#define WRP_GRAPH_DECLARATIONS_H

#include "engine/graph/plan.h"

/* Before regions are merged: gives the program slots for the declarations on its memory, the objects and buffers that
 * those lead to now, and so on for theirs. */
WRP_MUST_USE wrp_status wrp_plan_adopt_handles(wrp_plan *plan, wrp_error *err);
/* Waits for every stream, if any memory is declared. */
void wrp_device_await_stored(wrp_device *device);
/* Fails if its memory has been declared to hold others since. */
WRP_MUST_USE wrp_status wrp_plan_check_declarations(const wrp_plan *plan, wrp_error *err);
/* Before work outside a graph reaches one of its regions: the slots of a file, of a rebound region, or of a buffer that
 * has gone are known only to the graph until then. */
WRP_MUST_USE wrp_status wrp_plan_declare_slots(wrp_plan *plan, size_t region, wrp_error *err);

#endif
