/* Stream capture: what it allows, and what becomes of one that fails. */
#include "conformance/cuda-model/probe/probe.h"

#include <malloc.h>
#include <stdlib.h>

static void append_digit(CUstream on, int digit) {
    rig_launch(on, rig.append, ARGS(WORD(1), &digit));
}

static void say_digits(CUgraph graph) {
    CUgraphExec exec = rig_instantiate(graph);
    MUST(cuGraphLaunch(exec, rig.stream));
    MUST(cuGraphLaunch(exec, rig.stream));
    say("digits %d", rig_read(1));
}

static void say_end(CUstream on) {
    CUgraph graph = NULL;
    say_result("end", cu.cuStreamEndCapture(on, &graph));
}

static void order_streams(CUstream first, CUstream second, CUevent event) {
    MUST(cuEventRecord(event, first));
    MUST(cuStreamWaitEvent(second, event, 0));
}

static void fork_and_join(int joins) {
    CUstream side = rig_new_stream();
    CUevent event = rig_new_event();
    rig_begin();
    append_digit(rig.stream, 1);
    order_streams(rig.stream, side, event);
    append_digit(side, 2);
    if (joins) order_streams(side, rig.stream, event);
    append_digit(rig.stream, 3);
    if (joins)
        say_digits(rig_end());
    else
        say_end(rig.stream);
}

/* The capture so far, which must have one tail. */
static chain captured_chain(void) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    chain captured = {0};
    const CUgraphNode *tails = NULL;
    size_t count = 0;
    MUST(cuStreamGetCaptureInfo(rig.stream, &status, NULL, &captured.graph, &tails, NULL, &count));
    if (count == 1)
        captured.tail = tails[0];
    else
        say("%zu tails", count);
    return captured;
}

static void splice(int variant) {
    (void)variant;
    rig_write(0, 1);
    rig_begin();
    append_digit(rig.stream, 1);
    chain captured = captured_chain(), body = chain_if(&captured, 0), child = chain_new();
    chain_kernel(&body, rig.append, ARGS(WORD(1), INT(2)));
    chain_kernel(&child, rig.append, ARGS(WORD(1), INT(3)));
    chain_child(&captured, child.graph);
    MUST(cuGraphDestroy(child.graph));
    MUST(cuStreamUpdateCaptureDependencies(rig.stream, &captured.tail, NULL, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES));
    append_digit(rig.stream, 4);
    say_digits(rig_end());
}

static void begin_into(const chain *to) {
    MUST(cuStreamBeginCaptureToGraph(rig.stream, to->graph, to->tail ? &to->tail : NULL, NULL, to->tail != NULL,
                                     CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
}

static void pause_and_resume(int waits_for_old_event) {
    CUevent event = rig_new_event();
    rig_begin();
    append_digit(rig.stream, 1);
    MUST(cuEventRecord(event, rig.stream));
    chain captured = captured_chain();
    captured.graph = rig_end();
    append_digit(rig.stream, 9);
    begin_into(&captured);
    append_digit(rig.stream, 2);
    if (!waits_for_old_event) {
        say_digits(rig_end());
        return;
    }
    say_result("wait", cu.cuStreamWaitEvent(rig.stream, event, 0));
    say_end(rig.stream);
}

typedef enum unsafe_call {
    ALLOCATE,
    FREE,
    PIN,
    LOAD_MODULE,
    UNLOAD_MODULE,
    INSTANTIATE,
    AWAIT_STREAM,
    AWAIT_EVENT,
    UNSAFE_CALL_COUNT
} unsafe_call;

/* What the unsafe calls act on. It is made before the capture. */
typedef struct targets {
    char *image;
    CUmodule module;
    CUgraph graph;
    CUstream side;
    CUevent event;
} targets;

static targets make_targets(void) {
    chain other = chain_new();
    targets made = {rig_read_image("kernels.ptx"), NULL, other.graph, rig_new_stream(), rig_new_event()};
    MUST(cuModuleLoadDataEx(&made.module, made.image, 0, NULL, NULL));
    chain_kernel(&other, rig.add, ARGS(WORD(2), INT(1)));
    rig_launch(made.side, rig.add, ARGS(WORD(2), INT(1)));
    /* On the stream that is about to capture. */
    rig_launch(rig.stream, rig.add, ARGS(WORD(0), INT(1)));
    MUST(cuEventRecord(made.event, rig.stream));
    return made;
}

static CUresult make_unsafe_call(unsafe_call which, const targets *on) {
    CUdeviceptr memory = 0;
    void *pinned = NULL;
    CUmodule module = NULL;
    CUgraphExec exec = NULL;
    switch (which) {
    case ALLOCATE: return cu.cuMemAlloc(&memory, 8 << 20);
    case FREE: return cu.cuMemFree(rig.word[3]);
    case PIN: return cu.cuMemHostAlloc(&pinned, 64, 0);
    case LOAD_MODULE: return cu.cuModuleLoadDataEx(&module, on->image, 0, NULL, NULL);
    case UNLOAD_MODULE: return cu.cuModuleUnload(on->module);
    case INSTANTIATE: return cu.cuGraphInstantiateWithFlags(&exec, on->graph, 0);
    case AWAIT_STREAM: return cu.cuStreamSynchronize(on->side);
    case AWAIT_EVENT: return cu.cuEventSynchronize(on->event);
    case UNSAFE_CALL_COUNT: break;
    }
    abort();
}

static void unsafe_while_relaxed(int which) {
    targets on = make_targets();
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    rig_begin();
    append_digit(rig.stream, 1);
    MUST(cuThreadExchangeStreamCaptureMode(&mode));
    say_result("call", make_unsafe_call((unsafe_call)which, &on));
    MUST(cuThreadExchangeStreamCaptureMode(&mode));
    append_digit(rig.stream, 2);
    say_digits(rig_end());
    free(on.image);
}

static void unsafe_calls(int variant) {
    (void)variant;
    static const char *const names[] = {"allocate", "free", "pin", "load", "unload", "instantiate", "stream", "event"};
    targets on = make_targets();
    for (unsafe_call which = 0; which < UNSAFE_CALL_COUNT; which++) {
        CUgraph graph = NULL;
        rig_begin();
        CUresult result = make_unsafe_call(which, &on);
        say("%s: %d, end %d", names[which], result, cu.cuStreamEndCapture(rig.stream, &graph));
    }
    free(on.image);
}

static void legacy_stream(int flags) {
    CUstream capturing = NULL;
    MUST(cuStreamCreate(&capturing, (unsigned)flags));
    MUST(cuStreamBeginCapture(capturing, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    say_result("launch", rig_try_launch(NULL, rig.add, ARGS(WORD(1), INT(1))));
    say_end(capturing);
    MUST(cuCtxSynchronize());
    say("ran %d times", rig_read(1));
}

static void wrong_state(int variant) {
    (void)variant;
    say_end(rig.stream);
    say_result("dependencies", cu.cuStreamUpdateCaptureDependencies(rig.stream, NULL, NULL, 0, 0));
    rig_begin();
    say_result("second begin", cu.cuStreamBeginCapture(rig.stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    say_end(rig.stream);
}

static void fail_capture(void) {
    append_digit(rig.stream, 1);
    say_result("synchronize", cu.cuStreamSynchronize(rig.stream));
    say_end(rig.stream);
}

static void recover_from_failure(int variant) {
    (void)variant;
    rig_begin();
    fail_capture();
    rig_begin();
    append_digit(rig.stream, 2);
    say_digits(rig_end());
}

/* If the graph was destroyed this uses freed memory, which glibc is asked to spoil so that it shows. */
static void failed_end_into_graph(int variant) {
    (void)variant;
    mallopt(M_PERTURB, 0xa5);
    chain own = chain_new();
    chain_kernel(&own, rig.append, ARGS(WORD(1), INT(3)));
    begin_into(&own);
    fail_capture();
    size_t count = 0;
    MUST(cuGraphGetNodes(own.graph, NULL, &count));
    say("the graph has %zu nodes", count);
    say_result("destroy", cu.cuGraphDestroy(own.graph));
}

static void failed_capture_into_body(int variant) {
    (void)variant;
    chain top = chain_new(), body = chain_if(&top, 0);
    begin_into(&body);
    fail_capture();
    say_result("destroy", cu.cuGraphDestroy(top.graph));
}

const probe_case capture_cases[] = {
    {"C5 fork and join", RELIED_ON, fork_and_join, .variant = true},
    {"C6 fork with no join", INFORMATIONAL, fork_and_join, .variant = false},
    {"C11 splice nodes into a capture", RELIED_ON, .run = splice},
    {"C12 pause and resume", RELIED_ON, pause_and_resume, .variant = false},
    {"C13 event from before a pause", INFORMATIONAL, pause_and_resume, .variant = true},
    {"C8 capture again after a failure", RELIED_ON, .run = recover_from_failure},
    {"C2 relaxed: allocate", RELIED_ON, unsafe_while_relaxed, .variant = ALLOCATE},
    {"C2 relaxed: free", RELIED_ON, unsafe_while_relaxed, .variant = FREE},
    {"C2 relaxed: load a module", RELIED_ON, unsafe_while_relaxed, .variant = LOAD_MODULE},
    {"C2 relaxed: unload a module", RELIED_ON, unsafe_while_relaxed, .variant = UNLOAD_MODULE},
    {"C2 relaxed: instantiate", RELIED_ON, unsafe_while_relaxed, .variant = INSTANTIATE},
    {"C2 relaxed: wait for another stream", RELIED_ON, unsafe_while_relaxed, .variant = AWAIT_STREAM},
    {"C2 relaxed: wait for an earlier event", RELIED_ON, unsafe_while_relaxed, .variant = AWAIT_EVENT},
    {"C2 unsafe calls", INFORMATIONAL, .run = unsafe_calls},
    {"C4 legacy stream, blocking capture", INFORMATIONAL, legacy_stream, .variant = CU_STREAM_DEFAULT},
    {"C4 legacy stream, non-blocking capture", INFORMATIONAL, legacy_stream, .variant = CU_STREAM_NON_BLOCKING},
    {"C10 wrong state", INFORMATIONAL, .run = wrong_state},
    {0},
};

const probe_case crashing_cases[] = {
    {"C9 failed end of a capture into a graph", INFORMATIONAL, .run = failed_end_into_graph},
    {"C14 failed capture into a body", INFORMATIONAL, .run = failed_capture_into_body},
    {0},
};
