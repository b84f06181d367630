/* Streams and events. Work waits in a queue until the host waits for it. */
#include "conformance/cuda-model/model.h"

typedef struct item {
    struct item *next;
    work *work; /* NULL for a wait */
    mark awaited;
} item;

stream *acting_stream;
bool runs_in_disorder;

static stream legacy;
/* Also the destroyed ones, whose work may be queued and whose marks may be held. */
static LIST(stream *) streams;

bool is_legacy(const stream *which) {
    return which == &legacy;
}

CUresult find_stream(CUstream handle, stream **out) {
    if (handle == CU_STREAM_PER_THREAD)
        violate("the per-thread stream is not modelled");    // NOLINT(performance-no-int-to-ptr)
    bool is_special = !handle || handle == CU_STREAM_LEGACY; // NOLINT(performance-no-int-to-ptr)
    if (is_special) TRY(check_device_state(0));
    acting_stream = *out = is_special ? &legacy : resolve_handle(HANDLE_stream, handle);
    take_back_tails(*out);
    return CUDA_SUCCESS;
}

CUresult find_usable_stream(CUstream handle, stream **out) {
    TRY(find_stream(handle, out));
    REQUIRE(!is_legacy(*out) || !invalidate_blocking_captures(), STREAM_CAPTURE_IMPLICIT,
            "[C4] the legacy stream is used while a blocking stream captures");
    REQUIRE(!(*out)->capture || !(*out)->capture->is_invalid, STREAM_CAPTURE_INVALIDATED,
            "[C8] the capture has already failed");
    return CUDA_SUCCESS;
}

static mark end_of(stream *which) {
    return (mark){which, which->queued};
}

static bool is_reached(mark point) {
    return !point.stream || point.stream->done >= point.position;
}

static void append(stream *to, work *action, mark awaited) {
    item *added = NEW(item, 1);
    *added = (item){NULL, action, awaited};
    *(to->first ? &to->last->next : &to->first) = added;
    to->last = added;
    to->queued++;
}

void wait_for(stream *waiter, mark point) {
    if (point.stream != waiter && !is_reached(point)) append(waiter, NULL, point);
}

static void wait_implicitly(stream *waiter) {
    if (waiter->blocks) wait_for(waiter, end_of(&legacy));
    if (!is_legacy(waiter)) return;
    EACH (other, streams)
        if ((*other)->blocks) wait_for(waiter, end_of(*other));
}

void submit(stream *to, work *action) {
    if (to->capture) {
        capture_work(to, action);
        return;
    }
    /* Nothing can be released while it has queued uses, so this holds until the work has run. */
    EACH (used, action->footprint) {
        if (used->of->released)
            violate("[M6] %s uses %s", action->name,
                    used->of->kind == MODULE_CODE ? "an unloaded module" : "freed memory");
        used->of->queued_uses++;
    }
    wait_implicitly(to);
    append(to, action, (mark){0});
    counters.queued_items++;
}

static void run_queued(work *action) {
    run_launch(action);
    EACH (used, action->footprint) {
        check_guards(used->of);
        used->of->queued_uses--;
    }
    release_work(action);
    counters.queued_items--;
}

/* A wait is for something queued earlier, so the recursion enters no stream twice. */
static void run_until(mark point) {
    while (!is_reached(point)) {
        item *next = point.stream->first;
        if (next->work)
            run_queued(next->work);
        else
            run_until(next->awaited);
        point.stream->first = next->next;
        point.stream->done++;
        free(next);
    }
}

static void drain(mark point) {
    if (is_reached(point)) return;
    runs_in_disorder = wants_disorder();
    set_device_memory_open(true);
    run_until(point);
    set_device_memory_open(false);
}

static void drain_everything(void) {
    EACH (each, streams) drain(end_of(*each));
    drain(end_of(&legacy));
}

void reset_streams(void) {
    drain_everything(); /* only waits are left */
    EACH (each, streams) free(*each);
    CLEAR(streams);
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
    ENTER(ALLOCATES);
    REQUIRE(Flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE, "unknown flags");
    stream *made = NEW(stream, 1);
    made->blocks = Flags != CU_STREAM_NON_BLOCKING;
    PUSH(streams, made);
    *phStream = open_handle(HANDLE_stream, made);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
    ENTER(FINISHES);
    FIND(stream, doomed, hStream);
    if (doomed->capture) violate("[C8] the stream is still capturing");
    close_handle(hStream);
    return injected_failure();
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx) {
    ENTER(NO_CONTEXT);
    stream *asked = NULL;
    TRY(find_stream(hStream, &asked));
    *pctx = primary_context();
    return CUDA_SUCCESS;
}

static CUresult find_stream_to_await(CUstream handle, stream **out) {
    TRY(find_usable_stream(handle, out));
    REQUIRE(!(*out)->capture, STREAM_CAPTURE_UNSUPPORTED, "[C3] the stream is capturing");
    TRY(check_unsafe_call());
    if (is_legacy(*out)) wait_implicitly(*out);
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream hStream) {
    ENTER(FINISHES);
    stream *awaited = NULL;
    TRY(find_stream_to_await(hStream, &awaited));
    counters.synchronizations++;
    drain(end_of(awaited));
    return injected_failure();
}

CUresult cuStreamQuery(CUstream hStream) {
    ENTER(0);
    stream *asked = NULL;
    TRY(find_stream_to_await(hStream, &asked));
    while (asked->first && !asked->first->work && is_reached(asked->first->awaited))
        drain((mark){asked, asked->done + 1});
    if (!asked->first) return CUDA_SUCCESS;
    /* One item a query, so that polling ends. */
    drain((mark){asked, asked->done + 1});
    return CUDA_ERROR_NOT_READY;
}

CUresult cuCtxSynchronize(void) {
    ENTER(FINISHES);
    REQUIRE(!invalidate_all_captures(), STREAM_CAPTURE_UNSUPPORTED, "[C3] a stream of the context is capturing");
    counters.synchronizations++;
    drain_everything();
    return injected_failure();
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
    ENTER(ALLOCATES);
    if (Flags & ~(unsigned)(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
        violate("flags %#x are not modelled", Flags);
    *phEvent = open_handle(HANDLE_event, NEW(event, 1));
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
    ENTER(FINISHES);
    FIND(event, doomed, hEvent);
    close_handle(hEvent);
    free(doomed->tails.at);
    free(doomed);
    return injected_failure();
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    ENTER(0);
    stream *on = NULL;
    TRY(find_usable_stream(hStream, &on));
    FIND(event, recorded, hEvent);
    free(recorded->tails.at);
    *recorded = (event){0};
    if (on->capture) {
        capture_record(on, recorded);
        return CUDA_SUCCESS;
    }
    wait_implicitly(on);
    recorded->recorded = end_of(on);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
    ENTER(0);
    stream *waiter = NULL;
    TRY(find_usable_stream(hStream, &waiter));
    FIND(event, awaited, hEvent);
    if (Flags) violate("flags %#x are not modelled", Flags);
    if (awaited->capture_id) return capture_wait(waiter, awaited);
    REQUIRE(!waiter->capture || !awaited->recorded.stream, STREAM_CAPTURE_ISOLATION,
            "[C7] the event was recorded outside the capture");
    wait_for(waiter, awaited->recorded);
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent) {
    ENTER(FINISHES);
    FIND(event, awaited, hEvent);
    if (awaited->capture_id) return refuse_captured_event(awaited);
    TRY(check_unsafe_call());
    counters.synchronizations++;
    drain(awaited->recorded);
    return injected_failure();
}
