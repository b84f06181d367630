/* Stream capture. A capturing stream is a set of tail nodes, and a captured event is a copy of such a set. */
#include "conformance/cuda-model/model.h"

static LIST(capture *) captures;
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

/* Unlike a pthread_t, it is not reused. */
static uint64_t this_thread(void) {
    static _Thread_local uint64_t number;
    if (!number) number = next_stamp();
    return number;
}

static bool forbids_unsafe_calls(const capture *open) {
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED || open->mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
    return open->thread == this_thread() ||
           (thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL && open->mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
}

static bool has_blocking_stream(const capture *open) {
    EACH (member, open->streams)
        if ((*member)->blocks) return true;
    return false;
}

static bool invalidate_where(bool (*applies)(const capture *)) {
    bool found = false;
    EACH (open, captures)
        if (!applies || applies(*open)) found = (*open)->is_invalid = true;
    return found;
}

bool invalidate_all_captures(void) {
    return invalidate_where(NULL);
}

bool invalidate_blocking_captures(void) {
    return invalidate_where(has_blocking_stream);
}

CUresult check_unsafe_call(void) {
    REQUIRE(!invalidate_where(forbids_unsafe_calls), STREAM_CAPTURE_UNSUPPORTED, "[C2] unsafe during a capture");
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    ENTER(NO_CONTEXT | NEVER_FAILED);
    CUstreamCaptureMode wanted = *mode;
    REQUIRE(wanted <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE, "an unknown mode");
    *mode = thread_mode;
    thread_mode = wanted;
    return CUDA_SUCCESS;
}

static void add_tails(node_list *tails, node_list added) {
    uint64_t stamp = next_stamp();
    EACH (tail, *tails) (*tail)->stamp = stamp;
    EACH (tail, added)
        if ((*tail)->stamp != stamp) PUSH(*tails, *tail);
}

void capture_work(stream *on, work *action) {
    node *added = add_node(on->capture->graph, on->tails, action);
    added->needs_join = true;
    on->tails = (node_list){0};
    PUSH(on->tails, added);
}

void capture_record(stream *on, event *recorded) {
    recorded->capture_id = on->capture->id;
    add_tails(&recorded->tails, on->tails);
}

static capture *capture_of(const event *captured) {
    EACH (open, captures)
        if ((*open)->id == captured->capture_id) return *open;
    return NULL;
}

CUresult refuse_captured_event(const event *captured) {
    capture *open = capture_of(captured);
    REQUIRE(open, INVALID_VALUE, "[C13] the event was recorded in a capture that has ended");
    open->is_invalid = true;
    return REFUSE(CAPTURED_EVENT, "[C3] the event was recorded in a capture");
}

static void join_capture(capture *open, stream *member) {
    member->capture = open;
    PUSH(open->streams, member);
}

CUresult capture_wait(stream *waiter, const event *awaited) {
    capture *open = capture_of(awaited);
    if (!open) return refuse_captured_event(awaited);
    REQUIRE(!open->is_invalid, STREAM_CAPTURE_INVALIDATED, "[C8] the event's capture has already failed");
    open->is_invalid = is_legacy(waiter) || (waiter->capture && waiter->capture != open);
    REQUIRE(!is_legacy(waiter), STREAM_CAPTURE_IMPLICIT, "[C4] the legacy stream cannot join a capture");
    REQUIRE(!open->is_invalid, STREAM_CAPTURE_MERGE, "[C7] the event belongs to another capture");
    if (!waiter->capture) join_capture(open, waiter);
    add_tails(&waiter->tails, awaited->tails);
    return CUDA_SUCCESS;
}

static CUresult find_idle_stream(CUstream handle, CUstreamCaptureMode mode, stream **out) {
    TRY(find_stream(handle, out));
    REQUIRE(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE, "an unknown mode");
    REQUIRE(!is_legacy(*out), STREAM_CAPTURE_UNSUPPORTED, "[C4] the legacy stream cannot be captured");
    REQUIRE(!(*out)->capture, ILLEGAL_STATE, "[C10] the stream is already capturing");
    return CUDA_SUCCESS;
}

static void open_capture(stream *origin, graph *into, CUstreamCaptureMode mode) {
    capture *open = NEW(capture, 1);
    *open = (capture){.id = next_stamp(), .graph = into, .mode = mode, .thread = this_thread()};
    into->capture = open;
    join_capture(open, origin);
    PUSH(captures, open);
    counters.open_captures++;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
    ENTER(ALLOCATES);
    stream *origin = NULL;
    TRY(find_idle_stream(hStream, mode, &origin));
    open_capture(origin, new_graph(NULL), mode);
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCaptureToGraph(CUstream hStream, CUgraph hGraph, const CUgraphNode *dependencies,
                                     const CUgraphEdgeData *dependencyData, size_t numDependencies,
                                     CUstreamCaptureMode mode) {
    ENTER(ALLOCATES);
    stream *origin = NULL;
    TRY(find_idle_stream(hStream, mode, &origin));
    FIND(graph, into, hGraph);
    REQUIRE(!into->capture, ILLEGAL_STATE, "[C10] the graph is already being captured into");
    forbid_edge_data(dependencyData, numDependencies);
    TRY(find_nodes(into, dependencies, numDependencies, &origin->tails));
    open_capture(origin, into, mode);
    return CUDA_SUCCESS;
}

void take_back_tails(stream *lender) {
    if (!lender->lent_tails) return;
    explicit_bzero(lender->lent_tails, lender->lent_count * sizeof(void *));
    free(lender->lent_tails);
    lender->lent_tails = NULL;
}

static void close_capture(capture *open) {
    EACH (member, open->streams) {
        (*member)->capture = NULL;
        take_back_tails(*member);
        CLEAR((*member)->tails);
    }
    EACH (listed, captures)
        if (*listed == open) *listed = captures.at[--captures.count];
    if (!captures.count) CLEAR(captures);
    counters.open_captures--;
    open->graph->capture = NULL;
    free(open->streams.at);
    free(open);
}

static CUresult check_complete(const stream *origin) {
    REQUIRE(!origin->capture->is_invalid, STREAM_CAPTURE_INVALIDATED, "[C8] the capture had failed");
    EACH (tail, origin->tails) (*tail)->needs_join = false;
    EACH (each, origin->capture->graph->nodes)
        REQUIRE(!(*each)->needs_join, STREAM_CAPTURE_UNJOINED, "[C6] a fork was not joined");
    return injected_failure();
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
    ENTER(FINISHES);
    if (phGraph) *phGraph = NULL;
    stream *origin = NULL;
    TRY(find_stream(hStream, &origin));
    capture *open = origin->capture;
    REQUIRE(open, ILLEGAL_STATE, "[C10] the stream is not capturing");
    REQUIRE(open->streams.at[0] == origin, STREAM_CAPTURE_UNMATCHED, "[C6] the capture began on another stream");
    REQUIRE(open->mode == CU_STREAM_CAPTURE_MODE_RELAXED || open->thread == this_thread(), STREAM_CAPTURE_WRONG_THREAD,
            "[C6] the capture began on another thread");
    graph *captured = open->graph;
    CUresult result = check_complete(origin);
    if (result && captured->parent) violate("[C14] a capture into a conditional's body failed");
    close_capture(open);
    if (result)
        destroy_graph(captured);
    else if (phGraph)
        *phGraph = captured->handle;
    return result;
}

static CUresult find_status(CUstream handle, stream **out, CUstreamCaptureStatus *status) {
    TRY(find_stream(handle, out));
    EACH (open, captures)
        REQUIRE(!is_legacy(*out) || !has_blocking_stream(*open), STREAM_CAPTURE_IMPLICIT,
                "[C4] a blocking stream is capturing");
    const capture *open = (*out)->capture;
    *status = !open              ? CU_STREAM_CAPTURE_STATUS_NONE
              : open->is_invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                 : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) {
    ENTER(0);
    stream *asked = NULL;
    return find_status(hStream, &asked, captureStatus);
}

CUresult cuStreamGetCaptureInfo(CUstream hStream, CUstreamCaptureStatus *captureStatus_out, cuuint64_t *id_out,
                                CUgraph *graph_out, const CUgraphNode **dependencies_out,
                                const CUgraphEdgeData **edgeData_out, size_t *numDependencies_out) {
    ENTER(0);
    stream *asked = NULL;
    TRY(find_status(hStream, &asked, captureStatus_out));
    REQUIRE(dependencies_out || !edgeData_out, INVALID_VALUE, "edge data is asked for without the dependencies");
    if (*captureStatus_out != CU_STREAM_CAPTURE_STATUS_ACTIVE) return CUDA_SUCCESS;
    size_t count = asked->lent_count = asked->tails.count;
    /* The edge data, all zero, follows the nodes. */
    asked->lent_tails = zeroed(count, sizeof(void *) + sizeof(CUgraphEdgeData));
    for (size_t i = 0; i < count; i++) asked->lent_tails[i] = asked->tails.at[i]->handle;
    if (id_out) *id_out = asked->capture->id;
    if (graph_out) *graph_out = asked->capture->graph->handle;
    if (dependencies_out) *dependencies_out = asked->lent_tails;
    if (edgeData_out) *edgeData_out = (const CUgraphEdgeData *)(asked->lent_tails + count);
    if (numDependencies_out) *numDependencies_out = count;
    return CUDA_SUCCESS;
}

CUresult cuStreamUpdateCaptureDependencies(CUstream hStream, CUgraphNode *dependencies,
                                           const CUgraphEdgeData *dependencyData, size_t numDependencies,
                                           unsigned flags) {
    ENTER(0);
    const stream *lender = peek_handle(HANDLE_stream, hStream);
    if (lender && numDependencies && dependencies && dependencies == lender->lent_tails)
        violate("[C11] the array from cuStreamGetCaptureInfo dies at this call");
    stream *on = NULL;
    TRY(find_usable_stream(hStream, &on));
    REQUIRE(on->capture, ILLEGAL_STATE, "[C10] the stream is not capturing");
    REQUIRE(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES, INVALID_VALUE, "unknown flags");
    forbid_edge_data(dependencyData, numDependencies);
    node_list given = {0};
    TRY(find_nodes(on->capture->graph, dependencies, numDependencies, &given));
    if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) {
        uint64_t stamp = next_stamp();
        EACH (kept, given) (*kept)->stamp = stamp;
        EACH (tail, on->tails) (*tail)->needs_join &= (*tail)->stamp == stamp;
        on->tails.count = 0;
    }
    add_tails(&on->tails, given);
    free(given.at);
    return CUDA_SUCCESS;
}
