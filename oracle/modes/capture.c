#include "oracle/modes/capture.h"

#include "oracle/modes/children.h"
#include "oracle/modes/failed_captures.h"
#include "oracle/support/isolate.h"

#include <pthread.h>
#include <string.h>

typedef struct capture_job {
    rig *rig;
    const mode_job *job;
} capture_job;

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
    if (r->t->options & WRP_CASE_AFTER_FAILURES) try_nested_capture(stream);
    if (r->t->options & WRP_CASE_BUSY_PROCESS) keep_process_busy(capture);
    r->capturing = true;
    wrp_status status = rig_issue(r, &r->t->step, err);
    r->capturing = false;
    EACH (block, r->t->blocks)
        if (status == WRP_OK && block->bound && !block->is_value)
            status =
                wrp_capture_bind(stream, block->name, wrp_view_of(r->buffers[block->whole->index], block->type), err);
    EACH (binding, r->t->bindings)
        if (status == WRP_OK) status = wrp_capture_bind(stream, binding->name, rig_view(r, binding->view), err);
    return status;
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
    capture_children(r, job);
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

    memcpy(memory->anchors, r->anchors, anchor_count(r->t) * sizeof *r->anchors);
    for (size_t i = 0; i < r->t->objects.count; i++)
        for (size_t k = 0; k < wrp_graph_object_count(graph); k++)
            if (wrp_graph_object(graph, k) == r->objects[i]) memory->object_numbers[i] = k + 1;
    rig_release_all_but_memory(r);
    for (size_t i = 0; i < r->t->blocks.count; i++) rig_get(r, i, memory->contents[i]);
    EACH (buffer, r->t->buffers) memory->places[(*buffer)->index] = rig_locate(r, graph, *buffer);
    EACH (buffer, r->t->buffers) {
        const case_block *block = &r->t->blocks.items[(*buffer)->block];
        bool callers = block->role == ROLE_INPUT || block->role == ROLE_OUTPUT;
        if (!callers || (*buffer)->wrapped || block->foreign) rig_release_buffer(r, (*buffer)->index);
    }
    if (r->t->options & WRP_CASE_WARMED_UP) job_require(wrp_graph_launch(graph, NULL, &err), "warming up", &err);
    return graph;
}
