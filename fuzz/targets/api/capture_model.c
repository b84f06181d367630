#include "fuzz/targets/api/capture_model.h"

#include "fuzz/support/target.h"

static bool has_failed(const capture_model *m) {
    return m->failure != WRP_OK;
}

static void fail_with(capture_model *m, wrp_status status) {
    if (m->is_open && !has_failed(m)) m->failure = status;
}

static void close_capture(capture_model *m) {
    *m = (capture_model){.lacks_support = m->lacks_support, .stream = m->stream, .scopes_opened = m->scopes_opened};
}

static void open_scope(capture_model *m) {
    m->scope = scope_on(m->stream, ++m->scopes_opened);
}

static void close_scope(capture_model *m) {
    for (certainty each = POSSIBLE; each < CERTAINTIES; each++)
        m->has_unjoined[each] |= has_unjoined_work(&m->scope, each);
}

static void require_status(wrp_status got, wrp_status want, const char *what) {
    FUZZ_REQUIRE(got == want, "%s: want '%s', got '%s'", what, wrp_status_name(want), wrp_status_name(got));
}

void require_state(const capture_model *m, wrp_capture_state state) {
    wrp_capture_state want = !m->is_open        ? WRP_CAPTURE_NONE
                             : has_failed(m)    ? WRP_CAPTURE_FAILED
                             : m->is_paused     ? WRP_CAPTURE_PAUSED
                             : m->lacks_support ? WRP_CAPTURE_EAGER
                                                : WRP_CAPTURE_RECORDING;
    FUZZ_REQUIRE(state == want, "the capture's state is %d, and should be %d", state, want);
}

bool is_recording(const capture_model *m) {
    return m->is_open && !m->is_paused && !m->lacks_support;
}

void after_refusable(capture_model *m, wrp_status status) {
    if (has_failed(m)) require_status(status, WRP_BAD_STATE, "work in a failed capture");
    if (!m->is_paused) fail_with(m, status);
}

static void require_joined(const capture_model *m, unsigned stream, wrp_status status) {
    if (is_recording(m) && !has_failed(m) && !m->scope.has_joined[stream])
        require_status(status, WRP_UNSUPPORTED, "a call on a stream that has not joined");
}

void after_work(capture_model *m, unsigned stream, certainty sureness, wrp_status status) {
    require_joined(m, stream, status);
    if (is_recording(m)) note_work(&m->scope, stream, sureness);
    after_refusable(m, status);
}

void after_operation(capture_model *m, wrp_status status) {
    after_work(m, m->stream, POSSIBLE, status);
}

/* Only a recorded call needs memory, or counts against a limit. */
static void require_taken(const capture_model *m, wrp_status status, const char *what) {
    if (!is_recording(m) || (status != WRP_NO_MEMORY && status != WRP_OVER_LIMIT)) require_status(status, WRP_OK, what);
}

void after_record(capture_model *m, event_model *event, wrp_status status) {
    require_joined(m, m->stream, status);
    if (!has_failed(m) && (!is_recording(m) || m->scope.has_joined[m->stream])) require_taken(m, status, "a record");
    if (status == WRP_OK) *event = is_recording(m) ? note_record(&m->scope, m->stream) : (event_model){0};
    after_refusable(m, status);
}

void after_wait(capture_model *m, const event_model *event, wrp_status status) {
    if (event->scope_serial != (is_recording(m) ? m->scope.serial : 0))
        require_status(status, WRP_BAD_STATE, "a wait for an event of another scope");
    else if (!has_failed(m))
        require_taken(m, status, "a wait");
    if (status == WRP_OK && is_recording(m)) note_wait(&m->scope, m->stream, event);
    after_refusable(m, status);
}

void after_unrecordable(capture_model *m, wrp_status status) {
    if (m->is_open && !m->is_paused && !has_failed(m))
        require_status(status, WRP_UNSUPPORTED, "a call that cannot be recorded");
    after_refusable(m, status);
}

void after_bind(capture_model *m, wrp_status status) {
    if (!m->is_open || has_failed(m)) require_status(status, WRP_BAD_STATE, "a binding with no sound capture");
    fail_with(m, status);
}

void after_begin(capture_model *m, wrp_status status) {
    if (status != WRP_OK) return;
    FUZZ_REQUIRE(!m->is_open && !m->lacks_support, "a capture began inside another, or without support");
    m->is_open = true;
    open_scope(m);
}

void after_end(capture_model *m, wrp_status status) {
    if (!m->is_open || m->open_calls) {
        require_status(status, WRP_BAD_STATE, "an end with no capture, or inside a body");
        fail_with(m, status);
        return;
    }
    close_scope(m);
    if (has_failed(m))
        require_status(status, m->failure, "the end of a failed capture");
    else if (status == WRP_BAD_STATE)
        FUZZ_REQUIRE(m->has_unjoined[POSSIBLE], "a sound capture cannot end");
    else if (status != WRP_NO_MEMORY)
        FUZZ_REQUIRE(!m->has_unjoined[CERTAIN], "a capture with an unjoined stream ends as '%s'",
                     wrp_status_name(status));
    close_capture(m);
}

void after_abort(capture_model *m) {
    fail_with(m, WRP_ABORTED);
    m->is_aborted = true;
    if (!m->open_calls) close_capture(m);
}

void after_pause(capture_model *m, bool pauses, wrp_status status) {
    bool is_allowed = m->is_open && !has_failed(m) && m->is_paused != pauses;
    require_status(status, is_allowed ? WRP_OK : WRP_BAD_STATE, pauses ? "a pause" : "a resume");
    if (is_allowed) m->is_paused = pauses;
    fail_with(m, status);
}

void enter_control(capture_model *m) {
    m->open_calls += m->is_open;
}

void enter_control_body(capture_model *m) {
    if (!is_recording(m)) return;
    FUZZ_REQUIRE(m->scope.has_joined[m->stream], "a body was recorded on a stream that has not joined");
    open_scope(m);
}

bool after_control_body(capture_model *m, const capture_model *before, wrp_status returned) {
    FUZZ_REQUIRE(!has_failed(before), "a body was called in a failed capture");
    m->stream = before->stream;
    if (is_recording(before)) {
        close_scope(m);
        m->scope = before->scope;
    }
    if (!before->is_open && m->is_open) {
        close_capture(m);
        return true;
    }
    if (m->is_paused != before->is_paused) fail_with(m, returned == WRP_OK ? WRP_BAD_STATE : returned);
    return returned != WRP_OK || has_failed(m);
}

void after_control(capture_model *m, const capture_model *before, wrp_status status) {
    if (!before->is_open) return;
    if (has_failed(before)) require_status(status, WRP_BAD_STATE, "an if or a loop in a failed capture");
    require_joined(before, before->stream, status);
    if (is_recording(before)) note_work(&m->scope, before->stream, CERTAIN);
    if (!before->is_paused) fail_with(m, status);
    if (!--m->open_calls && m->is_aborted) close_capture(m);
}

void enter_capture_body(capture_model *m) {
    FUZZ_REQUIRE(!m->is_open, "wrp_capture ran its body inside another capture");
    m->is_open = true;
    m->open_calls = 1;
    open_scope(m);
}

void after_capture_body(capture_model *m, wrp_status returned) {
    fail_with(m, returned);
    m->open_calls = 0;
}
