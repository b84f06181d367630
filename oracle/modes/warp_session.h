/* Real Warp, in a Python process that forks for each file. The Python is $WRP_WARP_PYTHON, or else the one that
 * `ci/setup warp` puts beside this program. */
#ifndef ORACLE_MODES_WARP_SESSION_H
#define ORACLE_MODES_WARP_SESSION_H

#include "oracle/support/isolate.h"

/* Passes with Warp's name and version, or cannot run. The first call starts it, for this process and its later forks,
 * and it ends with the last of them. */
outcome warp_start(pool *memory);

/* A process of Warp's with one file loaded. It ends with the job. */
typedef struct warp_session {
    pool *memory;
    int channel, leash, log;
} warp_session;

/* Inside a job, which they fail if Warp crashes. Each returns Warp's error, or NULL. To print one is to have one. */
WRP_MUST_USE const char *warp_load(warp_session *session, pool *memory, const char *path);
WRP_MUST_USE const char *warp_set(warp_session *session, const char *binding, const void *bytes, size_t size);
WRP_MUST_USE const char *warp_get(warp_session *session, const char *binding, void *bytes, size_t size);
WRP_MUST_USE const char *warp_launch(warp_session *session);

#endif
