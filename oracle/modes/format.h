/* Which format a workload's graph must be saved in. */
#ifndef ORACLE_MODES_FORMAT_H
#define ORACLE_MODES_FORMAT_H

#include "oracle/modes/modes.h"

/* Fails the job unless the first half of a loaded mode saved in that format. True if it is WRPX. */
bool check_format(pool *memory, const mode_job *job, const wrp_case *t);

/* Whether a binding of it names all of its buffer, in order. */
bool is_whole_buffer(const wrp_view *view);

#endif
