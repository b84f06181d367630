#include "engine/graph/capture.h"

#include "engine/base/options.h"
#include "engine/graph/binding.h"
#include "engine/graph/declarations.h"
#include "engine/graph/graph.h"
#include "engine/graph/object.h"
#include "engine/ops/ordering.h"

wrp_recorder *wrp_recorder_of(const wrp_stream *stream) {
    return pthread_getspecific(stream->device->capture_of_thread);
}

static const wrp_driver_calls *driver_of(const wrp_recorder *recorder) {
    return recorder->stream->device->backend->driver;
}

static void close_recorder(wrp_recorder *recorder) {
    wrp_stream *stream = recorder->stream;
    pthread_setspecific(stream->device->capture_of_thread, NULL);
    if (recorder->live) driver_of(recorder)->destroy_live(recorder->live);
    wrp_open_scope_deinit(&recorder->top);
    wrp_plan_deinit(&recorder->plan);
    wrp_block_destroy(wrp_device_allocator(stream->device), recorder, sizeof *recorder);
    wrp_stream_release(stream);
}

void wrp_capture_on_thread_exit(void *recorder) {
    close_recorder(recorder);
}

wrp_status wrp_recorder_check(const wrp_recorder *recorder, wrp_error *err) {
    if (!recorder || recorder->failure.status == WRP_OK) return WRP_OK;
    return WRP_FAIL(err, WRP_BAD_STATE, "the capture has already failed: %s", recorder->failure.message);
}

wrp_status wrp_recorder_note(wrp_recorder *recorder, wrp_status status, const wrp_error *err) {
    if (recorder && status != WRP_OK && recorder->failure.status == WRP_OK) recorder->failure = *err;
    return status;
}

/* Fails both the call and the capture. */
static wrp_status fail_recorder(wrp_recorder *recorder, wrp_status status, const char *what, const char *why,
                                wrp_error *err) {
    wrp_error failure;
    wrp_error_set(&failure, status, "%s %s", what, why);
    if (err) *err = failure;
    return wrp_recorder_note(recorder, status, &failure);
}

void wrp_recorder_enter(wrp_recorder *recorder) {
    if (recorder) recorder->open_calls++;
}

void wrp_recorder_leave(wrp_recorder *recorder) {
    if (recorder && --recorder->open_calls == 0 && recorder->abandoned) close_recorder(recorder);
}

static wrp_status call_body(wrp_stream *stream, wrp_body body, void *user, wrp_error *err) {
    err->status = WRP_OK;
    err->message[0] = '\0';
    wrp_status status = body(stream, user, err);
    if (status == WRP_OK) return WRP_OK;
    if (!err->message[0]) wrp_error_set(err, status, "a body returned '%s'", wrp_status_name(status));
    err->status = status;
    return status;
}

wrp_status wrp_run_body(wrp_stream *stream, wrp_body body, void *user, wrp_error *err) {
    if (!body) return WRP_OK;
    wrp_recorder *recorder = wrp_recorder_of(stream);
    bool was_paused = recorder && recorder->paused;
    wrp_status status = call_body(stream, body, user, err);
    if (!recorder && wrp_recorder_of(stream)) {
        wrp_capture_abort(stream);
        return status != WRP_OK ? status : WRP_FAIL(err, WRP_BAD_STATE, "a body began a capture and did not end it");
    }
    if (!recorder) return status;
    if (recorder->paused != was_paused && status == WRP_OK)
        fail_recorder(recorder, WRP_BAD_STATE, "a body", was_paused ? "resumed the capture" : "left the capture paused",
                      NULL);
    if (recorder->paused != was_paused) wrp_recorder_note(recorder, status, err);
    if (recorder->failure.status == WRP_OK) return status;
    /* Also when the body hid the failure. */
    *err = recorder->failure;
    return err->status;
}

wrp_status wrp_capture_forbid(wrp_stream *stream, const char *what, wrp_error *err) {
    wrp_recorder *recorder = wrp_recorder_of(stream);
    WRP_TRY(wrp_recorder_check(recorder, err));
    if (!recorder || recorder->paused) return WRP_OK;
    return fail_recorder(recorder, WRP_UNSUPPORTED, what, "cannot be recorded; pause the capture to do it at once",
                         err);
}

static wrp_status open_recorder(wrp_stream *stream, const wrp_capture_options *given, wrp_error *err) {
    wrp_device *device = stream->device;
    wrp_capture_options options;
    WRP_TRY(WRP_SIZED_READ(wrp_capture_options, &options, given, err));
    WRP_TRY(wrp_flags_check(options.flags, WRP_CAPTURE_NATIVE_ONLY, "capture", err));
    if (wrp_recorder_of(stream))
        return WRP_FAIL(err, WRP_BAD_STATE, "captures do not nest: this thread is already capturing on this device");
    wrp_recorder *recorder = wrp_block_create_zero(wrp_device_allocator(device), sizeof *recorder);
    if (!recorder || pthread_setspecific(device->capture_of_thread, recorder) != 0) {
        wrp_block_destroy(wrp_device_allocator(device), recorder, sizeof *recorder);
        return WRP_FAIL_NO_MEMORY(err, "a capture");
    }
    wrp_plan_init(&recorder->plan, &device->stream);
    recorder->stream = wrp_stream_retain(stream);
    recorder->top.origin = stream;
    recorder->scope = &recorder->top;
    recorder->flags = options.flags;
    recorder->eager = !device->supports_capture;
    if (recorder->eager || !driver_of(recorder)) return WRP_OK;
    wrp_status status = driver_of(recorder)->create_live(stream, &recorder->live, err);
    if (status == WRP_OK) status = driver_of(recorder)->resume_live(recorder->live, err);
    if (status != WRP_OK) close_recorder(recorder);
    return status;
}

wrp_status wrp_capture_begin(wrp_stream *stream, const wrp_capture_options *options, wrp_error *err) {
    WRP_REQUIRE(stream, err);
    if (!stream->device->supports_capture)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "the device was opened without capture support; use wrp_capture");
    return open_recorder(stream, options, err);
}

static wrp_status finish(wrp_recorder *recorder, wrp_graph **out, wrp_error *err) {
    if (recorder->failure.status != WRP_OK) {
        if (err) *err = recorder->failure;
        return recorder->failure.status;
    }
    WRP_REQUIRE(out, err);
    WRP_TRY(wrp_ordering_check(&recorder->plan.program, WRP_BAD_STATE, err));
    if (recorder->live && !recorder->paused) WRP_TRY(driver_of(recorder)->pause_live(recorder->live, err));
    /* Work before the capture may have stored handles. The graph then outlives any stream but the default one. */
    if (recorder->has_forked) wrp_device_await_stored(recorder->plan.device);
    recorder->plan.stream = recorder->stream;
    WRP_TRY(wrp_plan_adopt_handles(&recorder->plan, err));
    recorder->plan.stream = &recorder->stream->device->stream;
    WRP_TRY(wrp_plan_merge_regions(&recorder->plan, err));
    WRP_TRY(wrp_handles_index(&recorder->plan.program, WRP_INVALID_ARGUMENT, err));
    WRP_TRY(wrp_plan_settle_bindings(&recorder->plan, err));
    WRP_TRY(wrp_graph_create(&recorder->plan, recorder->live, out, err));
    (*out)->native_only = recorder->flags & WRP_CAPTURE_NATIVE_ONLY;
    if (!recorder->live) return WRP_OK;
    (*out)->foreign_nodes = driver_of(recorder)->foreign_nodes(recorder->live);
    if ((*out)->native_only) wrp_program_drop_ops(&(*out)->plan.program);
    return WRP_OK;
}

static wrp_status require_recorder(wrp_stream *stream, wrp_recorder **recorder, wrp_error *err) {
    WRP_REQUIRE(stream, err);
    *recorder = wrp_recorder_of(stream);
    return *recorder ? WRP_OK : WRP_FAIL(err, WRP_BAD_STATE, "this thread is not capturing on this device");
}

wrp_status wrp_capture_end(wrp_stream *stream, wrp_graph **out, wrp_error *err) {
    if (out) *out = NULL;
    wrp_recorder *recorder;
    WRP_TRY(require_recorder(stream, &recorder, err));
    if (recorder->open_calls)
        return fail_recorder(recorder, WRP_BAD_STATE, "a capture", "cannot end inside a body", err);
    wrp_status status = finish(recorder, out, err);
    close_recorder(recorder);
    return status;
}

void wrp_capture_abort(wrp_stream *stream) {
    wrp_recorder *recorder = stream ? wrp_recorder_of(stream) : NULL;
    if (!recorder) return;
    fail_recorder(recorder, WRP_ABORTED, "the capture", "was aborted", NULL);
    recorder->abandoned = true;
    if (!recorder->open_calls) close_recorder(recorder);
}

static wrp_status set_paused(wrp_stream *stream, bool paused, wrp_error *err) {
    wrp_recorder *recorder;
    WRP_TRY(require_recorder(stream, &recorder, err));
    WRP_TRY(wrp_recorder_check(recorder, err));
    if (recorder->paused == paused)
        return fail_recorder(recorder, WRP_BAD_STATE, "the capture", paused ? "is paused already" : "is not paused",
                             err);
    recorder->paused = paused;
    if (!recorder->live) return WRP_OK;
    wrp_error spare;
    if (!err) err = &spare;
    const wrp_driver_calls *driver = driver_of(recorder);
    return wrp_recorder_note(recorder, (paused ? driver->pause_live : driver->resume_live)(recorder->live, err), err);
}

wrp_status wrp_capture_pause(wrp_stream *stream, wrp_error *err) {
    return set_paused(stream, true, err);
}

wrp_status wrp_capture_resume(wrp_stream *stream, wrp_error *err) {
    return set_paused(stream, false, err);
}

wrp_capture_state wrp_capture_query(wrp_stream *stream) {
    const wrp_recorder *recorder = stream ? wrp_recorder_of(stream) : NULL;
    if (!recorder) return WRP_CAPTURE_NONE;
    if (recorder->failure.status != WRP_OK) return WRP_CAPTURE_FAILED;
    return recorder->paused ? WRP_CAPTURE_PAUSED : recorder->eager ? WRP_CAPTURE_EAGER : WRP_CAPTURE_RECORDING;
}

wrp_status wrp_capture_bind(wrp_stream *stream, const char *name, wrp_view view, wrp_error *err) {
    wrp_error spare;
    if (!err) err = &spare;
    wrp_recorder *recorder;
    WRP_TRY(require_recorder(stream, &recorder, err));
    WRP_TRY(wrp_recorder_check(recorder, err));
    return wrp_recorder_note(recorder, wrp_plan_bind(&recorder->plan, name, &view, err), err);
}

wrp_status wrp_capture(wrp_stream *stream, const wrp_capture_options *options, wrp_body body, void *user,
                       wrp_graph **out, wrp_error *err) {
    wrp_error spare;
    if (!err) err = &spare;
    WRP_REQUIRE(out, err);
    *out = NULL;
    WRP_REQUIRE(stream, err);
    WRP_TRY(open_recorder(stream, options, err));
    wrp_recorder *recorder = wrp_recorder_of(stream);
    /* Not wrp_recorder_leave: an aborted capture is closed by the end, which also reports it. */
    recorder->open_calls++;
    if (body) wrp_recorder_note(recorder, call_body(stream, body, user, err), err);
    recorder->open_calls--;
    return wrp_capture_end(stream, out, err);
}
