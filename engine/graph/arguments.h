/* Turning a caller's wrp_arg into a value blob and its relocations. */
#ifndef WRP_GRAPH_ARGUMENTS_H
#define WRP_GRAPH_ARGUMENTS_H

#include "engine/graph/plan.h"

/* The result is in the program's arena, and has zeros wherever an address will go. */
WRP_MUST_USE wrp_status wrp_argument_pack(wrp_plan *plan, const wrp_arg *arg, wrp_argument *packed, wrp_error *err);

#endif
