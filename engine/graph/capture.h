/* One thread's capture on one device, and the single path by which work is either recorded or run. */
#ifndef WRP_GRAPH_CAPTURE_H
#define WRP_GRAPH_CAPTURE_H

#include "engine/graph/plan.h"

/* The streams and events of the capture's top level, or of a body that is being recorded. */
typedef struct wrp_open_scope {
    struct wrp_open_scope *outer;
    wrp_stream *origin;            /* its stream 0 */
    WRP_LIST(wrp_stream *) joined; /* the others; retained */
    uint32_t stream, event_count;  /* the first is the one that operations are on now */
    uint64_t serial;               /* that its events carry; 0 until it has one */
} wrp_open_scope;

typedef struct wrp_recorder {
    wrp_plan plan;
    wrp_stream *stream; /* retained */
    wrp_live *live;     /* NULL unless the device has a capture of its own */
    uint64_t flags;
    bool eager; /* the device has no capture support: the plan gathers bindings alone */
    bool paused, has_forked;
    bool abandoned;      /* aborted from inside a body */
    uint32_t open_calls; /* calls on this thread's stack that will use the recorder again once a body returns */
    uint32_t nesting;    /* recorded bodies that are open */
    wrp_open_scope top, *scope;
    wrp_error failure; /* the first; its status is WRP_OK until then */
} wrp_recorder;

/* NULL if the calling thread is not capturing on the stream's device. */
wrp_recorder *wrp_recorder_of(const wrp_stream *stream);

static inline bool wrp_recorder_records(const wrp_recorder *recorder) {
    return recorder && !recorder->paused && !recorder->eager;
}

/* Refuses to go on after a failure. `recorder` may be NULL, here and below. */
WRP_MUST_USE wrp_status wrp_recorder_check(const wrp_recorder *recorder, wrp_error *err);
/* Returns `status`. If that is the first failure, the capture keeps `err`, which is not NULL. */
wrp_status wrp_recorder_note(wrp_recorder *recorder, wrp_status status, const wrp_error *err);

/* ---- scope.c ---- */

/* Before recording an operation that was issued on `stream`. */
WRP_MUST_USE wrp_status wrp_recorder_follow(wrp_recorder *recorder, const wrp_stream *stream, wrp_error *err);
/* Lets a stream into the present scope, unless it is there. */
WRP_MUST_USE wrp_status wrp_recorder_admit(wrp_recorder *recorder, wrp_stream *stream, wrp_error *err);
/* Whether the stream is in any scope that is open. */
bool wrp_recorder_has_stream(const wrp_recorder *recorder, const wrp_stream *stream);
/* Records a body in a scope of its own. */
WRP_MUST_USE wrp_status wrp_recorder_add_body(wrp_recorder *recorder, wrp_stream *stream, wrp_body body, void *user,
                                              wrp_error *err);
/* Fails unless bodies can nest so much deeper than they do now. */
WRP_MUST_USE wrp_status wrp_recorder_check_nesting(const wrp_recorder *recorder, uint64_t more, wrp_error *err);
void wrp_open_scope_deinit(wrp_open_scope *scope);

/* ---- capture.c ---- */

/* Around a call that runs bodies, so that the recorder outlives them. It may be gone after leaving. */
void wrp_recorder_enter(wrp_recorder *recorder);
void wrp_recorder_leave(wrp_recorder *recorder);
/* Runs a body, which must leave the thread's capture as it found it. `err` is not NULL. */
WRP_MUST_USE wrp_status wrp_run_body(wrp_stream *stream, wrp_body body, void *user, wrp_error *err);

/* Refuses what cannot be recorded, and fails the capture, unless there is none or it is paused. */
WRP_MUST_USE wrp_status wrp_capture_forbid(wrp_stream *stream, const char *what, wrp_error *err);

void wrp_capture_on_thread_exit(void *recorder);

#endif
