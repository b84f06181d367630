#include "oracle/modes/failed_captures.h"

static void expect_status(wrp_status got, wrp_status wanted, const char *what) {
    if (got != wanted)
        wrong_answer("%s: want status '%s', got '%s'", what, wrp_status_name(wanted), wrp_status_name(got));
}

/* Records a fill of every block, none of which may ever run. */
static void record_doomed_work(rig *r) {
    wrp_error err;
    job_require(wrp_capture_begin(r->stream, NULL, &err), "beginning a capture", &err);
    for (size_t i = 0; i < r->t->buffers.count; i++)
        if (r->buffers[i])
            job_require(wrp_fill_byte(r->stream, wrp_view_of(r->buffers[i], WRP_U8), 0x66, &err), "recording", &err);
}

static wrp_status give_up(wrp_stream *stream, void *user, wrp_error *err) {
    (void)stream, (void)user, (void)err;
    return WRP_ABORTED;
}

static void expect_failed_end(const rig *r, wrp_status wanted, const char *what) {
    wrp_graph *graph;
    expect_status(wrp_capture_end(r->stream, &graph, NULL), wanted, what);
    if (graph) wrong_answer("%s gave a graph", what);
}

static void leave_a_stream_unjoined(rig *r, wrp_view view) {
    wrp_error err;
    wrp_stream *side;
    wrp_event *fork;
    job_require(wrp_stream_create(r->device, &side, &err), "making a stream", &err);
    job_require(wrp_event_create(r->device, &fork, &err), "making an event", &err);
    record_doomed_work(r);
    job_require(wrp_event_record(r->stream, fork, &err), "recording an event", &err);
    job_require(wrp_event_wait(side, fork, &err), "joining a capture", &err);
    job_require(wrp_fill_byte(side, view, 0x66, &err), "recording on a second stream", &err);
    expect_failed_end(r, WRP_BAD_STATE, "the end with a stream that nothing has waited for");
    wrp_event_release(fork);
    wrp_stream_release(side);
}

void fail_some_captures(rig *r) {
    wrp_error err;
    wrp_buffer *flag;
    job_require(wrp_alloc(r->stream, sizeof(int32_t), 0, &flag, &err), "making a buffer", &err);
    record_doomed_work(r);
    wrp_capture_abort(r->stream);

    record_doomed_work(r);
    expect_status(wrp_fill_byte(r->stream, wrp_view_bytes(flag, 1, 4), 0, NULL), WRP_INVALID_ARGUMENT, "a bad fill");
    expect_failed_end(r, WRP_INVALID_ARGUMENT, "the end after a bad fill");

    record_doomed_work(r);
    expect_status(wrp_while(r->stream, wrp_view_of(flag, WRP_I32), give_up, NULL, NULL), WRP_ABORTED, "a bad body");
    expect_failed_end(r, WRP_ABORTED, "the end after a bad body");

    leave_a_stream_unjoined(r, wrp_view_of(flag, WRP_I32));
    wrp_buffer_release(flag);
}

void try_nested_capture(wrp_stream *stream) {
    expect_status(wrp_capture_begin(stream, NULL, NULL), WRP_BAD_STATE, "a nested capture");
}
