/* Giving names to a plan's memory, and to by-value arguments. */
#ifndef WRP_GRAPH_BINDING_H
#define WRP_GRAPH_BINDING_H

#include "engine/graph/plan.h"

WRP_MUST_USE wrp_status wrp_plan_bind(wrp_plan *plan, const char *name, const wrp_view *view, wrp_error *err);
/* Its index in the program. A new one is copied, and a known one must be the same. */
WRP_MUST_USE wrp_status wrp_plan_name_value(wrp_plan *plan, wrp_named_value value, uint32_t *index, wrp_error *err);
/* Once regions are merged: finds out which bindings name a whole one, and sorts them. */
WRP_MUST_USE wrp_status wrp_plan_settle_bindings(wrp_plan *plan, wrp_error *err);

/* A binding of memory as a view of `buffer`, in which its first element is at `offset`. */
wrp_view wrp_binding_view(const wrp_binding *binding, wrp_buffer *buffer, uint64_t offset);

#endif
