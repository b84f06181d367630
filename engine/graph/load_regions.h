#ifndef WRP_GRAPH_LOAD_REGIONS_H
#define WRP_GRAPH_LOAD_REGIONS_H

#include "engine/base/files.h"
#include "engine/graph/plan.h"

/* Gives each region of a plan that came from a file its memory, and its contents. */
WRP_MUST_USE wrp_status wrp_plan_load_regions(wrp_plan *plan, const wrp_source *source, wrp_error *err);

#endif
