/* The calls with which a workload spreads its work over streams. */
#include "oracle/case/case.h"
#include "oracle/support/isolate.h"

enum {
    MOST_STREAMS = 256,
    MOST_EVENTS = 1 << 16
};

void wrp_case_stream(wrp_case *t, unsigned stream) {
    if (stream >= MOST_STREAMS) bad_workload("streams are numbered below %d", MOST_STREAMS);
    if (innermost_body(t)->paused) bad_workload("work done while paused has one stream");
    innermost_body(t)->stream = stream;
    if (stream >= t->stream_count) t->stream_count = stream + 1;
}

static void add_event(wrp_case *t, statement_kind kind, unsigned event) {
    if (event >= MOST_EVENTS) bad_workload("events are numbered below %d", MOST_EVENTS);
    if (innermost_body(t)->paused) bad_workload("work done while paused has no events");
    case_add_statement(t, kind)->event = event;
    if (event >= t->event_count) t->event_count = event + 1;
}

void wrp_case_event_record(wrp_case *t, unsigned event) {
    add_event(t, DO_EVENT_RECORD, event);
}

void wrp_case_event_wait(wrp_case *t, unsigned event) {
    add_event(t, DO_EVENT_WAIT, event);
}
