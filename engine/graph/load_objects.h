#ifndef WRP_GRAPH_LOAD_OBJECTS_H
#define WRP_GRAPH_LOAD_OBJECTS_H

#include "engine/format/file.h"
#include "engine/graph/plan.h"

/* Builds the file's objects from the loaded regions, and relocates the handles and pointers that those store. */
WRP_MUST_USE wrp_status wrp_plan_load_objects(wrp_plan *plan, const wrp_file *file, wrp_error *err);

#endif
