/* What a mode saw: the status and all memory, after the capture and after each round. A mode's process only writes its
 * trace. The comparison is made by the parent, which no kernel can have damaged. */
#ifndef ORACLE_MODES_TRACE_H
#define ORACLE_MODES_TRACE_H

#include "oracle/case/case.h"
#include "oracle/modes/leeway.h"

#include <stdio.h>

typedef struct block_doubts {
    const uint8_t *unspecified; /* a mark for each byte that no comparison may depend on */
    const double *slack;        /* for each scalar */
    const char *reason;         /* for the slack */
} block_doubts;

/* Inside a job: */
FILE *trace_create(const char *path);
void trace_status(FILE *trace, const char *stage, wrp_status status, const char *message);
/* `doubts` may be all NULL. Only the reference's count. */
void trace_block(FILE *trace, const case_block *block, const uint8_t *bytes, block_doubts doubts);
void trace_close(FILE *trace);

/* Visits the blocks as each round left them. One `is_certain` if a device with that leeway must give these very bytes.
 */
void trace_each_block(const char *path, leeway allowed,
                      void (*visit)(void *user, size_t round, const char *name, const uint8_t *bytes, bool is_certain),
                      void *user);

/* It fails with the first difference. A pass says which tolerances it needed, and why. */
outcome trace_compare(pool *memory, const char *reference_path, const char *path, leeway allowed);

#endif
