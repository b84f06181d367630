/* What wrp.h says of one thread's capture on one device. Each after_* function is given what the engine returned,
 * requires that to be a result that the state allows, and moves the state on. */
#ifndef FUZZ_TARGETS_API_CAPTURE_MODEL_H
#define FUZZ_TARGETS_API_CAPTURE_MODEL_H

#include "fuzz/targets/api/scope_model.h"

typedef struct capture_model {
    /* Of the device: */
    bool lacks_support;
    unsigned stream; /* that calls are given */
    uint64_t scopes_opened;

    /* Of the capture: */
    bool is_open, is_paused, is_aborted;
    wrp_status failure;             /* the first */
    unsigned open_calls;            /* that run bodies, and began with the capture open */
    scope_model scope;              /* the innermost */
    bool has_unjoined[CERTAINTIES]; /* in a body that has ended */
    bool was_released[STREAMS];     /* a new stream in its place would be another one to the engine */
} capture_model;

void require_state(const capture_model *m, wrp_capture_state state);
/* Whether an operation would be recorded, and not run. */
bool is_recording(const capture_model *m);

/* Of a call that adds nothing to a capture, and fails it by failing. */
void after_refusable(capture_model *m, wrp_status status);
void after_work(capture_model *m, unsigned stream, certainty sureness, wrp_status status);
/* Work on the stream in use, which may have had nothing to do. */
void after_operation(capture_model *m, wrp_status status);
/* A call that cannot be recorded, such as a read. */
void after_unrecordable(capture_model *m, wrp_status status);
void after_bind(capture_model *m, wrp_status status);
void after_begin(capture_model *m, wrp_status status);
void after_end(capture_model *m, wrp_status status);
void after_abort(capture_model *m);
/* Or a resume. */
void after_pause(capture_model *m, bool pauses, wrp_status status);

/* Of an event of the capture's device. */
void after_record(capture_model *m, event_model *event, wrp_status status);
void after_wait(capture_model *m, const event_model *event, wrp_status status);

/* An if or a loop. `before` is the state as the call, or the body, began. */
void enter_control(capture_model *m);
void enter_control_body(capture_model *m);
/* Returns whether the call must now fail. */
bool after_control_body(capture_model *m, const capture_model *before, wrp_status returned);
void after_control(capture_model *m, const capture_model *before, wrp_status status);

/* The body of wrp_capture, which is followed by an end. */
void enter_capture_body(capture_model *m);
void after_capture_body(capture_model *m, wrp_status returned);

#endif
