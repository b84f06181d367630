/* Captures, and calls with bodies. A body is a part of the input, and makes any calls at all each time that it runs. */
#include "fuzz/targets/api/world.h"

enum {
    DEEPEST_BODY = 4
};

typedef struct body {
    input calls;
    wrp_status returns;
    bool explains, is_null;
    unsigned runs;
} body;

typedef struct call_with_bodies {
    world *w;
    device_slot *on;
    wrp_stream *stream;
    body bodies[2];
    bool must_fail;
} call_with_bodies;

static body some_body(world *w) {
    body chosen = {.calls = take_body(w), .is_null = w->depth == DEEPEST_BODY};
    if (!rarely(w)) return chosen;
    chosen.returns = choose(w, 2) ? WRP_ABORTED : WRP_OK;
    chosen.is_null |= chosen.returns == WRP_OK;
    chosen.explains = choose(w, 2);
    return chosen;
}

static wrp_status run_body(call_with_bodies *call, body *b, wrp_stream *stream, wrp_error *err) {
    world *w = call->w;
    FUZZ_REQUIRE(err && stream == call->stream, "a body was given no error, or another stream");
    FUZZ_REQUIRE(!call->must_fail, "a body ran after its call had failed");
    input rest = w->rest, choices = w->in;
    w->rest = b->calls;
    w->depth++;
    make_calls(w);
    w->depth--;
    w->rest = rest;
    w->in = choices;
    w->on = call->on;
    b->runs++;
    if (b->explains) *err = (wrp_error){b->returns, "the body gave up"};
    return b->returns;
}

static wrp_status run_control_body(call_with_bodies *call, size_t which, wrp_stream *stream, wrp_error *err) {
    capture_model before = call->on->capture;
    enter_control_body(&call->on->capture);
    wrp_status status = run_body(call, &call->bodies[which], stream, err);
    call->must_fail = after_control_body(&call->on->capture, &before, status);
    return status;
}

static wrp_status first_body(wrp_stream *stream, void *call, wrp_error *err) {
    return run_control_body(call, 0, stream, err);
}

static wrp_status second_body(wrp_stream *stream, void *call, wrp_error *err) {
    return run_control_body(call, 1, stream, err);
}

typedef enum control_kind {
    IF,
    WHILE,
    DO_WHILE
} control_kind;

static void require_runs(const call_with_bodies *call, control_kind kind, bool was_recorded) {
    const body *bodies = call->bodies;
    for (size_t i = 0; i < 2 && was_recorded; i++)
        FUZZ_REQUIRE(bodies[i].runs == !bodies[i].is_null, "a body was recorded %u times", bodies[i].runs);
    unsigned runs = bodies[0].runs + bodies[1].runs, most = kind == IF ? 1 : MOST_LOOP_TURNS + (kind == DO_WHILE);
    FUZZ_REQUIRE(was_recorded || runs <= most, "bodies ran %u times", runs);
    FUZZ_REQUIRE(kind != DO_WHILE || runs || bodies[0].is_null, "the body of a do-while did not run");
}

static void call_control(world *w, control_kind kind) {
    wrp_view condition = some_view(w, WRP_I32, 1, 1);
    call_with_bodies call = {.w = w, .on = w->on, .stream = stream_of(w), .bodies = {some_body(w), {.is_null = true}}};
    if (kind == IF) call.bodies[1] = some_body(w);
    wrp_body first = call.bodies[0].is_null ? NULL : first_body, second = call.bodies[1].is_null ? NULL : second_body;
    capture_model before = w->on->capture;
    enter_control(&w->on->capture);
    wrp_status status = kind == IF
                            ? wrp_if(stream_of(w), condition, first, second, &call, w->err)
                            : (kind == WHILE ? wrp_while : wrp_do_while)(stream_of(w), condition, first, &call, w->err);
    after_control(&w->on->capture, &before, status);
    if (!check_status(w, status)) return;
    FUZZ_REQUIRE(!call.must_fail, "a call succeeded, though its body failed or changed the capture");
    require_runs(&call, kind, is_recording(&before));
}

void call_if(world *w) {
    call_control(w, IF);
}

void call_while(world *w) {
    call_control(w, WHILE);
}

void call_do_while(world *w) {
    call_control(w, DO_WHILE);
}

static const wrp_capture_options *some_options(world *w) {
    return lend_sized(w, &WRP_SIZED(wrp_capture_options, .flags = mostly(w, 0)));
}

static wrp_status capture_body(wrp_stream *stream, void *user, wrp_error *err) {
    call_with_bodies *call = user;
    enter_capture_body(&call->on->capture);
    wrp_status status = run_body(call, &call->bodies[0], stream, err);
    after_capture_body(&call->on->capture, status);
    return status;
}

void call_capture(world *w) {
    const wrp_capture_options *options = some_options(w);
    call_with_bodies call = {.w = w, .on = w->on, .stream = stream_of(w), .bodies = {some_body(w)}};
    const body *only = &call.bodies[0];
    wrp_graph *graph = UNSET(wrp_graph);
    wrp_status status = wrp_capture(stream_of(w), options, only->is_null ? NULL : capture_body, &call, &graph, w->err);
    if (only->runs) after_end(&w->on->capture, status);
    if (!check_made(w, status, graph)) return;
    FUZZ_REQUIRE(only->runs == !only->is_null && !w->on->capture.is_open, "a capture's body ran %u times, or it nested",
                 only->runs);
    put_graph(w, graph);
}

void call_begin(world *w) {
    wrp_status status = wrp_capture_begin(stream_of(w), some_options(w), w->err);
    check_status(w, status);
    after_begin(&w->on->capture, status);
}

void call_end(world *w) {
    wrp_graph *graph = UNSET(wrp_graph);
    wrp_status status = wrp_capture_end(stream_of(w), &graph, w->err);
    after_end(&w->on->capture, status);
    if (check_made(w, status, graph)) put_graph(w, graph);
}

void call_abort(world *w) {
    wrp_capture_abort(stream_of(w));
    after_abort(&w->on->capture);
}

static void pause_or_resume(world *w, bool pauses) {
    wrp_status status = (pauses ? wrp_capture_pause : wrp_capture_resume)(stream_of(w), w->err);
    check_status(w, status);
    after_pause(&w->on->capture, pauses, status);
}

void call_pause(world *w) {
    pause_or_resume(w, true);
}

void call_resume(world *w) {
    pause_or_resume(w, false);
}

void call_bind(world *w) {
    const char *name = some_name(w);
    wrp_buffer *buffer = *some_buffer(w);
    wrp_type type = TYPE_AMONG(w, WRP_U8, WRP_I32, WRP_F32, WRP_U64);
    unsigned form = choose(w, 4);
    wrp_view view = form < 2 ? wrp_view_of(buffer, type) : some_view(w, type, 1, choose(w, form == 2 ? 100 : 8));
    if (form == 3) view = with_more_axes(w, view);
    wrp_status status = wrp_capture_bind(stream_of(w), name, view, w->err);
    check_status(w, status);
    after_bind(&w->on->capture, status);
}

void call_synchronize(world *w) {
    wrp_status status = wrp_stream_synchronize(stream_of(w), w->err);
    check_status(w, status);
    after_unrecordable(&w->on->capture, status);
}
