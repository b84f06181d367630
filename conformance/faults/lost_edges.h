/* For faults in the order of streams. The program stays whole, so no search for races can see them. */
#ifndef FAULTS_LOST_EDGES_H
#define FAULTS_LOST_EDGES_H

#include "engine/ops/ordering.h"

/* A copy in which stream 0 waits for nothing. */
static inline const wrp_link *without_joins(const wrp_link *links, const wrp_program *program, wrp_arena *arena) {
    wrp_link *copy = links ? wrp_arena_copy(arena, links, program->ops.count * sizeof *links) : NULL;
    for (size_t i = 0; copy && i < program->ops.count; i++)
        if (!copy[i].stream) copy[i].awaited = WRP_NO_OP;
    return copy ? copy : links;
}

#endif
