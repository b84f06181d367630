/* What a mode saw: the status and all memory, after the capture and after each round. A mode's process only writes its
 * trace. The comparison is made by the parent, which no kernel can have damaged. */
#ifndef ORACLE_MODES_TRACE_H
#define ORACLE_MODES_TRACE_H

#include "oracle/case/case.h"

#include <stdio.h>

/* Inside a job: */
FILE *trace_create(const char *path);
void trace_status(FILE *trace, const char *stage, wrp_status status, const char *message);
/* `unspecified` marks bytes that no comparison may depend on. Only the reference's marks count. It may be NULL. */
void trace_block(FILE *trace, const case_block *block, const uint8_t *bytes, const uint8_t *unspecified);
void trace_close(FILE *trace);

/* The first difference, or NULL. */
const char *trace_compare(pool *memory, const char *reference_path, const char *path);

#endif
