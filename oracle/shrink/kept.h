/* A failure that is kept as a case for `wrp verify`: the workload as C, and where a capture can hold it, that capture
 * with its inputs and the reference's answers. */
#ifndef ORACLE_SHRINK_KEPT_H
#define ORACLE_SHRINK_KEPT_H

#include "oracle/shrink/shrink.h"
#include "oracle/verify.h"

#define KEPT_FILE "workload.c"

/* Into a new folder. Returns why it cannot, or NULL. */
const char *keep_failure(pool *memory, const shrunk *small, const oracle_mode *mode, const char *folder);
/* The capture and its rounds alone, into a new folder. The model runs a capture only beside the twins of its modules,
 * so for it the capture is the CPU's. */
outcome export_capture(pool *memory, const trial *setup, const oracle_mode *mode, const char *folder);

bool is_kept_failure(const char *folder);
/* The one that failed, or NULL if the case names none. */
const char *kept_mode(const char *folder);
/* As verify_case. */
json_t *verify_kept_failure(const verify_settings *settings, const char *folder, const char *row);

#endif
