/* Changing a graph after it was captured or instantiated, and when queued work reads what it was given. */
#include "conformance/cuda-model/probe/probe.h"

#include <unistd.h>

static void pause_briefly(void *unused) {
    (void)unused;
    usleep(200 * 1000);
}

/* Keeps a real GPU from running the next work before the host has gone on. */
static void hold_stream(void) {
    MUST(cuLaunchHostFunc(rig.stream, pause_briefly, NULL));
}

static void set_digit(CUgraphNode node, int digit) {
    void **args = ARGS(WORD(1), &digit);
    CUDA_KERNEL_NODE_PARAMS params = rig_kernel_params(rig.append, args);
    MUST(cuGraphKernelNodeSetParams(node, &params));
}

/* The graph also holds a child, as one with a CUB call does. */
static void update_between_launches(int variant) {
    (void)variant;
    chain top = chain_new(), child = chain_new();
    CUgraphNode at_top = chain_kernel(&top, rig.append, ARGS(WORD(1), INT(1)));
    chain outer = chain_if(&top, 0), inner = chain_if(&outer, 0);
    CUgraphNode in_body = chain_kernel(&inner, rig.append, ARGS(WORD(1), INT(2)));
    chain_kernel(&child, rig.add, ARGS(WORD(2), INT(1)));
    chain_child(&inner, child.graph);
    CUgraphExec exec = rig_instantiate(top.graph);
    rig_write(0, 1);
    hold_stream();
    MUST(cuGraphLaunch(exec, rig.stream));
    for (int digit = 3; digit < 7; digit += 2) {
        CUgraphExecUpdateResultInfo info = {0};
        set_digit(at_top, digit);
        set_digit(in_body, digit + 1);
        MUST(cuGraphExecUpdate(exec, top.graph, &info));
        MUST(cuGraphLaunch(exec, rig.stream));
    }
    say("digits %d", rig_read(1));
    say("child ran %d times", rig_read(2));
}

static void set_params_in_exec(int in_body) {
    chain top = chain_new(), body = chain_if(&top, 0);
    CUgraphNode inside = chain_kernel(&body, rig.append, ARGS(WORD(1), INT(1)));
    CUgraphNode outside = chain_kernel(&top, rig.append, ARGS(WORD(1), INT(2)));
    CUgraphExec exec = rig_instantiate(top.graph);
    rig_write(0, 1);
    MUST(cuGraphLaunch(exec, rig.stream));
    void **args = ARGS(WORD(1), INT(3));
    CUDA_KERNEL_NODE_PARAMS params = rig_kernel_params(rig.append, args);
    say_result("edit", cu.cuGraphExecKernelNodeSetParams(exec, in_body ? inside : outside, &params));
    MUST(cuGraphLaunch(exec, rig.stream));
    say("digits %d", rig_read(1));
}

/* The digits come out in order only if the late edges hold, as the nodes are added in another order. */
static void extend_after_capture(int variant) {
    (void)variant;
    rig_begin();
    rig_launch(rig.stream, rig.append, ARGS(WORD(1), INT(3)));
    chain captured = {rig_end(), NULL}, front = captured;
    size_t count = 1;
    MUST(cuGraphGetNodes(captured.graph, &captured.tail, &count));
    chain_kernel(&front, rig.append, ARGS(WORD(1), INT(1)));
    chain body = chain_if(&front, 0);
    chain_kernel(&body, rig.append, ARGS(WORD(1), INT(2)));
    MUST(cuGraphAddDependencies(captured.graph, &front.tail, &captured.tail, NULL, 1));
    chain_kernel(&captured, rig.append, ARGS(WORD(1), INT(4)));
    CUgraphExec exec = rig_instantiate(captured.graph);
    for (int condition = 0; condition < 2; condition++) {
        rig_write(0, condition);
        MUST(cuGraphLaunch(exec, rig.stream));
    }
    say("digits %d", rig_read(1));
}

static void staging_race(int variant) {
    (void)variant;
    void *pinned = NULL;
    MUST(cuMemHostAlloc(&pinned, sizeof(int), 0));
    hold_stream();
    for (int word = 0; word < 2; word++) {
        *(volatile int *)pinned = word + 1;
        MUST(cuMemcpyHtoDAsync(rig.word[word], pinned, sizeof(int), rig.stream));
    }
    say("%d and %d", rig_read(0), rig_read(1));
}

static CUresult instantiate_in_body(CUgraph child) {
    chain top = chain_new(), body = chain_if(&top, 0);
    chain_child(&body, child);
    CUgraphExec exec = NULL;
    return cu.cuGraphInstantiateWithFlags(&exec, top.graph, 0);
}

static void pageable_copy(int variant) {
    (void)variant;
    static int source = 1;
    rig_begin();
    MUST(cuMemcpyHtoDAsync(rig.word[1], &source, sizeof source, rig.stream));
    CUgraph graph = rig_end();
    CUgraphExec exec = rig_instantiate(graph);
    source = 2;
    MUST(cuGraphLaunch(exec, rig.stream));
    say("copied %d", rig_read(1));
    say_result("in a body", instantiate_in_body(graph));
}

static void host_function_in_body(int variant) {
    (void)variant;
    rig_begin();
    hold_stream();
    say_result("instantiate", instantiate_in_body(rig_end()));
}

const probe_case update_cases[] = {
    {"U3 update bodies between launches", RELIED_ON, .run = update_between_launches},
    {"extend a graph after its capture", RELIED_ON, .run = extend_after_capture},
    {"U1 edit a node of the executable", INFORMATIONAL, set_params_in_exec, .variant = false},
    {"U4 edit a body's node of the executable", INFORMATIONAL, set_params_in_exec, .variant = true},
    {"U6 staging race", INFORMATIONAL, .run = staging_race},
    {"C16 pageable copy", INFORMATIONAL, .run = pageable_copy},
    {"N7 host function in a body", INFORMATIONAL, .run = host_function_in_body},
    {0},
};
