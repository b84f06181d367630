/* Which streams a capture records, at its top level and in each body. */
#include "engine/graph/capture.h"
#include "engine/ops/ordering.h"

/* WRP_MOST_STREAMS if it has not joined. */
static uint32_t number_of(const wrp_open_scope *scope, const wrp_stream *stream) {
    if (stream == scope->origin) return 0;
    for (uint32_t i = 0; i < scope->joined.count; i++)
        if (scope->joined.items[i] == stream) return i + 1;
    return WRP_MOST_STREAMS;
}

bool wrp_recorder_has_stream(const wrp_recorder *recorder, const wrp_stream *stream) {
    for (const wrp_open_scope *scope = recorder->scope; scope; scope = scope->outer)
        if (number_of(scope, stream) != WRP_MOST_STREAMS) return true;
    return false;
}

static wrp_status follow_device(wrp_recorder *recorder, wrp_error *err) {
    if (!recorder->live) return WRP_OK;
    return recorder->plan.device->backend->driver->follow_live(recorder->live, recorder->plan.program.ops.count,
                                                               recorder->nesting, err);
}

wrp_status wrp_recorder_follow(wrp_recorder *recorder, const wrp_stream *stream, wrp_error *err) {
    wrp_open_scope *scope = recorder->scope;
    uint32_t number = number_of(scope, stream);
    if (number == WRP_MOST_STREAMS)
        return WRP_FAIL(err, WRP_UNSUPPORTED,
                        "this stream has not joined the %s; let it wait for an event that was recorded there",
                        scope->outer ? "body" : "capture");
    WRP_TRY(follow_device(recorder, err));
    if (number == scope->stream) return WRP_OK;
    scope->stream = number;
    return wrp_plan_add(&recorder->plan, WRP_OP_STREAM, &(wrp_stream_op){number}, err);
}

wrp_status wrp_recorder_admit(wrp_recorder *recorder, wrp_stream *stream, wrp_error *err) {
    wrp_open_scope *scope = recorder->scope;
    if (number_of(scope, stream) != WRP_MOST_STREAMS) return WRP_OK;
    if (stream->is_shared && !wrp_recorder_has_stream(recorder, stream))
        return WRP_FAIL(err, WRP_UNSUPPORTED,
                        "the caller has this stream's native handle, and work issued through that would miss the "
                        "capture; let a stream from wrp_stream_create join instead");
    if (scope->joined.count + 1 == WRP_MOST_STREAMS)
        return WRP_FAIL(err, WRP_OVER_LIMIT, "a capture or body has at most %d streams", WRP_MOST_STREAMS);
    if (!WRP_LIST_PUSH(wrp_plan_allocator(&recorder->plan), scope->joined, stream))
        return WRP_FAIL_NO_MEMORY(err, "a capture");
    wrp_stream_retain(stream);
    recorder->has_forked = true;
    return WRP_OK;
}

void wrp_open_scope_deinit(wrp_open_scope *scope) {
    WRP_EACH (stream, scope->joined) wrp_stream_release(*stream);
    WRP_LIST_DESTROY(wrp_device_allocator(scope->origin->device), scope->joined);
}

wrp_status wrp_recorder_add_body(wrp_recorder *recorder, wrp_stream *stream, wrp_body body, void *user,
                                 wrp_error *err) {
    wrp_open_scope scope = {.outer = recorder->scope, .origin = stream};
    recorder->scope = &scope;
    recorder->nesting++;
    wrp_status status = wrp_run_body(stream, body, user, err);
    if (status == WRP_OK) status = follow_device(recorder, err);
    recorder->nesting--;
    recorder->scope = scope.outer;
    wrp_open_scope_deinit(&scope);
    return status;
}

wrp_status wrp_recorder_check_nesting(const wrp_recorder *recorder, uint64_t more, wrp_error *err) {
    uint64_t limit = recorder->plan.program.limits.nesting;
    if (recorder->nesting + more <= limit) return WRP_OK;
    return WRP_FAIL(err, WRP_OVER_LIMIT, "bodies nest too deep; the limit nesting is %" PRIu64, limit);
}
