#ifndef FAULTS_TEMPORARIES_H
#define FAULTS_TEMPORARIES_H

#include "conformance/faults/fault.h"
#include "engine/graph/graph.h"

/* Whether the buffer was allocated during the capture that made this plan. */
static inline bool is_temporary(const wrp_plan *plan, const wrp_buffer *buffer) {
    for (size_t i = 0; !plan->loaded && !buffer->wrapped && i < plan->placements.count; i++)
        if (plan->placements.items[i].address == buffer->memory) return plan->program.regions.items[i].size_only;
    return false;
}

#endif
