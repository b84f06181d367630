/* What a mode saw: the status and all memory, after the capture and after each round. A mode's process only writes its
 * trace. The comparison is made by the parent, which no kernel can have damaged. */
#ifndef ORACLE_MODES_TRACE_H
#define ORACLE_MODES_TRACE_H

#include "oracle/case/case.h"
#include "oracle/modes/leeway.h"

#include <stdio.h>

typedef struct block_doubts {
    const uint8_t *unspecified; /* a mark for each byte that no comparison may depend on */
    const void *slack;          /* a double for each scalar, at any alignment */
    const char *reason;         /* for the slack */
} block_doubts;

/* A span of a block that a graph's region holds. */
typedef struct traced_piece {
    uint64_t offset, size, region_id;
} traced_piece;

typedef LIST(traced_piece) piece_list;

/* Inside a job: */
FILE *trace_create(const char *path);
void trace_status(FILE *file, const char *stage, uint32_t code, const char *message);
/* `doubts` may be all NULL. Only the reference's count. */
void trace_block(FILE *file, const case_block *block, const uint8_t *bytes, block_doubts doubts, piece_list pieces);
void trace_close(FILE *file);

typedef struct traced_block {
    size_t index;
    const char *name;
    wrp_type type;
    bool bound;
    const uint8_t *bytes;
    size_t size;
    block_doubts doubts;
    case_tolerance tolerance;
    piece_list pieces;
} traced_block;

typedef struct traced_stage {
    const char *name, *message;
    uint32_t code; /* a round's wrp_status */
    LIST(traced_block) blocks;
} traced_stage;

typedef LIST(traced_stage) trace;

/* False if it is missing or cut short. */
WRP_MUST_USE bool trace_read(pool *memory, const char *path, trace *stages);

#endif
