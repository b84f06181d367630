/* The fork that every operation passes: into the thread's capture, or to the device at once. */
#ifndef WRP_GRAPH_ISSUE_H
#define WRP_GRAPH_ISSUE_H

#include "engine/graph/capture.h"

/* Checks a call and appends its operations, if it has anything to do. */
typedef wrp_status (*wrp_builder)(wrp_plan *plan, const void *call, wrp_error *err);

WRP_MUST_USE wrp_status wrp_issue(wrp_stream *stream, const char *name, wrp_builder build, const void *call,
                                  wrp_error *err);

/* Work that runs while a capture is paused must not use that capture's allocations, which have not happened yet. */
WRP_MUST_USE wrp_status wrp_issue_check_allocated(const wrp_recorder *recorder, const wrp_plan *plan, wrp_error *err);

/* How many operations this thread has run at once. It tells an eager loop whether its body is empty. */
extern _Thread_local uint64_t wrp_eager_work_count;

#endif
