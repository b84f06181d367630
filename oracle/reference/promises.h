/* A false wrp_arg_read_only would hide a race, so the reference holds each launch to it. */
#ifndef ORACLE_REFERENCE_PROMISES_H
#define ORACLE_REFERENCE_PROMISES_H

#include "oracle/reference/footprint.h"
#include "oracle/reference/model.h"

typedef struct read_only_memory {
    footprint touches;
    const uint8_t **before; /* for each touch that only reads a block */
} read_only_memory;

/* Before the launch, and after it. The second fails the job for a byte that changed and that no argument may write. */
read_only_memory note_read_only(pool *memory, const model *m, const statement *launch);
void check_read_only(const model *m, const statement *launch, const read_only_memory *promised);

#endif
