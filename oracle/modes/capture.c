#include "oracle/modes/capture.h"

#include "oracle/support/isolate.h"

#include <pthread.h>

typedef struct capture_job {
    rig *rig;
    const mode_job *job;
} capture_job;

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

/* The engine has no strided copy or fill, and must say so, not leave one out. */
static void refuse_strided_work(rig *r) {
    wrp_error err;
    wrp_buffer *buffer;
    job_require(wrp_alloc(r->stream, 6 * sizeof(int32_t), 0, &buffer, &err), "making a buffer", &err);
    wrp_view all = wrp_view_of(buffer, WRP_I32);
    wrp_view column = wrp_view_slice(all, 0, 0, 2, 2), row = wrp_view_slice(all, 0, 4, 2, 1);
    for (int which = 0; which < 3; which++) {
        record_doomed_work(r);
        wrp_status status = which == 0   ? wrp_copy(r->stream, column, row, NULL)
                            : which == 1 ? wrp_copy(r->stream, row, column, NULL)
                                         : wrp_fill(r->stream, column, &which, sizeof which, NULL);
        expect_status(status, WRP_UNSUPPORTED, which < 2 ? "a strided copy" : "a strided fill");
        expect_failed_end(r, WRP_UNSUPPORTED, "the end after a strided copy or fill");
    }
    wrp_buffer_release(buffer);
}

static void fail_some_captures(rig *r) {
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

    record_doomed_work(r);
    job_require(wrp_capture_bind(r->stream, "part", wrp_view_bytes(flag, 0, 2), &err), "binding", &err);
    expect_failed_end(r, WRP_UNSUPPORTED, "the end after a partial binding");
    wrp_buffer_release(flag);
    refuse_strided_work(r);
}

static void expect_byte(wrp_stream *stream, wrp_view view, uint8_t wanted, const char *what) {
    uint8_t byte;
    wrp_error err;
    job_require(wrp_read(stream, view, &byte, 1, &err), what, &err);
    if (byte != wanted) wrong_answer("%s: want the byte %u, got %u", what, wanted, byte);
}

/* Eager work, and a whole capture, that must neither enter the open capture nor be held up by it. */
static void *work_elsewhere(void *device) {
    wrp_stream *stream = wrp_device_stream(device);
    wrp_buffer *buffer;
    wrp_graph *graph;
    wrp_error err;
    job_require(wrp_alloc(stream, 1, 0, &buffer, &err), "allocating beside a capture", &err);
    wrp_view view = wrp_view_of(buffer, WRP_U8);
    job_require(wrp_fill_byte(stream, view, 1, &err), "filling beside a capture", &err);
    job_require(wrp_capture_begin(stream, NULL, &err), "capturing beside a capture", &err);
    job_require(wrp_fill_byte(stream, view, 2, &err), "recording beside a capture", &err);
    job_require(wrp_capture_end(stream, &graph, &err), "ending beside a capture", &err);
    expect_byte(stream, view, 1, "eager work beside a capture");
    job_require(wrp_graph_launch(graph, NULL, &err), "launching beside a capture", &err);
    expect_byte(stream, view, 2, "a graph captured beside a capture");
    wrp_graph_release(graph);
    wrp_buffer_release(buffer);
    return NULL;
}

static void keep_process_busy(const capture_job *capture) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work_elsewhere, capture->rig->device) != 0) job_fail("cannot start a thread");
    wrp_device *other = open_device(capture->job, capture->rig->t, 0);
    work_elsewhere(other);
    wrp_device_release(other);
    pthread_join(thread, NULL);
}

static wrp_status record(wrp_stream *stream, void *user, wrp_error *err) {
    const capture_job *capture = user;
    rig *r = capture->rig;
    if (r->t->options & WRP_CASE_AFTER_FAILURES)
        expect_status(wrp_capture_begin(stream, NULL, NULL), WRP_BAD_STATE, "a nested capture");
    if (r->t->options & WRP_CASE_BUSY_PROCESS) keep_process_busy(capture);
    r->capturing = true;
    wrp_status status = rig_issue(r, &r->t->step, err);
    r->capturing = false;
    EACH (block, r->t->blocks)
        if (status == WRP_OK && block->bound)
            status =
                wrp_capture_bind(stream, block->name, wrp_view_of(r->buffers[block->whole->index], block->type), err);
    EACH (binding, r->t->bindings)
        if (status == WRP_OK) status = wrp_capture_bind(stream, binding->name, rig_view(r, binding->view), err);
    return status;
}

/* By address, since holding on to a released temporary would do the graph's job for it. */
static place locate(const rig *r, wrp_graph *graph, const case_buffer *buffer) {
    wrp_buffer *probe;
    wrp_error err;
    place found;
    job_require(wrp_buffer_wrap(r->device, r->addresses[buffer->index], buffer->size, NULL, NULL, &probe, &err),
                "wrapping", &err);
    wrp_status status = wrp_graph_locate(graph, probe, &found.region_id, &found.offset, &err);
    wrp_buffer_release(probe);
    if (status == WRP_NOT_FOUND) return (place){0};
    job_require(status, "locating a buffer", &err);
    return found;
}

static void require_captured(rig *r, wrp_status status, const wrp_error *err) {
    skip_if_refused_by_name(r, status, err);
    const char *what = "the capture";
    if (r->failed)
        what = pool_format(&r->memory, "the capture, at operation %s (%s),",
                           path_of(&r->memory, &r->t->step, r->failed), operation_name(r->failed));
    job_require(status, what, err);
}

/* An engine that knows a graph by its addresses will take the real one for this. */
static wrp_graph *capture_sibling(capture_job *capture) {
    wrp_graph *sibling;
    wrp_error err;
    capture->rig->is_sibling = true;
    require_captured(capture->rig, wrp_capture(capture->rig->stream, NULL, record, capture, &sibling, &err), &err);
    capture->rig->is_sibling = false;
    return sibling;
}

wrp_graph *capture_workload(rig *r, const mode_job *job, const chart *memory) {
    capture_job capture = {r, job};
    wrp_graph *graph = NULL;
    wrp_error err;
    job_phase("during the capture");
    if (r->t->options & WRP_CASE_AFTER_FAILURES) fail_some_captures(r);
    wrp_graph *sibling = r->t->options & WRP_CASE_SIBLING ? capture_sibling(&capture) : NULL;
    wrp_status status;
    if (r->t->options & WRP_CASE_CALLBACK) {
        status = wrp_capture(r->stream, NULL, record, &capture, &graph, &err);
    } else {
        job_require(wrp_capture_begin(r->stream, NULL, &err), "beginning the capture", &err);
        status = record(r->stream, &capture, &err);
        if (status == WRP_OK) status = wrp_capture_end(r->stream, &graph, &err);
    }
    require_captured(r, status, &err);
    wrp_graph_release(sibling);
    if (!wrp_device_supports_capture(r->device) || !wrp_graph_replays(graph))
        wrong_answer("a device with capture support, or its graph, claims not to replay");

    for (size_t i = 0; i < r->t->objects.count; i++) {
        memory->handles[i] = r->handles[i];
        for (size_t k = 0; k < wrp_graph_object_count(graph); k++)
            if (wrp_graph_object(graph, k) == r->objects[i]) memory->object_numbers[i] = k + 1;
    }
    rig_release_modules_and_objects(r);
    for (size_t i = 0; i < r->t->blocks.count; i++) rig_get(r, i, memory->contents[i]);
    EACH (buffer, r->t->buffers) memory->places[(*buffer)->index] = locate(r, graph, *buffer);
    EACH (buffer, r->t->buffers) {
        const case_block *block = &r->t->blocks.items[(*buffer)->block];
        bool callers = block->role == ROLE_INPUT || block->role == ROLE_OUTPUT;
        if (!callers || (*buffer)->wrapped || block->foreign) rig_release_buffer(r, (*buffer)->index);
    }
    if (r->t->options & WRP_CASE_WARMED_UP) job_require(wrp_graph_launch(graph, NULL, &err), "warming up", &err);
    return graph;
}
