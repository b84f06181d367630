/* The eager modes: the engine with no capture. */
#include "oracle/modes/rig.h"
#include "oracle/support/heap.h"
#include "oracle/support/isolate.h"

typedef struct eager_mode {
    rig rig; /* first, so that this is a rig to rig_put and rig_get */
    descriptions described;
    const wrp_case *now;
    bool has_stepped;
} eager_mode;

static wrp_status issue_step(wrp_stream *stream, void *state, wrp_error *err) {
    (void)stream;
    eager_mode *mode = state;
    wrp_status status = rig_issue(&mode->rig, &mode->now->step, err);
    skip_if_refused_by_name(&mode->rig, status, err);
    return status;
}

/* The work happens inside wrp_capture, and the launch must add nothing to it. */
static wrp_status capture_without_support(eager_mode *mode, wrp_error *err) {
    wrp_graph *graph;
    wrp_status status = wrp_capture(mode->rig.stream, NULL, issue_step, mode, &graph, err);
    if (status != WRP_OK) return status;
    if (wrp_device_supports_capture(mode->rig.device) || wrp_graph_replays(graph))
        wrong_answer("a device opened without capture support, or its graph, claims to replay");
    status = wrp_graph_launch(graph, NULL, err);
    wrp_graph_release(graph);
    return status;
}

static wrp_status take_step(eager_mode *mode, wrp_error *err) {
    if (mode->has_stepped) mode->now = describe_again(&mode->described);
    mode->has_stepped = true;
    if (mode->rig.t->options & WRP_CASE_NO_CAPTURE) return capture_without_support(mode, err);
    return issue_step(mode->rig.stream, mode, err);
}

static wrp_status step(void *state, int round, wrp_error *err) {
    (void)round;
    eager_mode *mode = state;
    wrp_status status = WRP_OK;
    for (unsigned i = 0; i < mode->rig.t->steps && status == WRP_OK; i++) status = take_step(mode, err);
    return status;
}

static void run_paused(void *r, const statement_list *body) {
    wrp_error err;
    wrp_status status = rig_issue(r, body, &err);
    skip_if_refused_by_name(r, status, &err);
    job_require(status, "work done while paused", &err);
}

void run_eager(const void *input) {
    const mode_job *job = input;
    heap_vary((uint8_t)(2 * job->variant));
    eager_mode mode = {0};
    const wrp_case *t = mode.now = describe_first(&mode.described, job);
    rig_open(&mode.rig, job, t, t->options & WRP_CASE_NO_CAPTURE ? WRP_DEVICE_NO_CAPTURE : 0);
    each_paused_body(&t->step, run_paused, &mode.rig);
    wrp_error err;
    if (t->options & WRP_CASE_WARMED_UP) job_require(take_step(&mode, &err), "warming up", &err);
    run_rounds(t, &(subject){.state = &mode, .anchors = mode.rig.anchors, .put = rig_put, .get = rig_get, .step = step},
               "before the first round", job->trace_path);
    rig_close(&mode.rig);
    platform_check_empty(&job->on);
    free_descriptions(&mode.described);
}
