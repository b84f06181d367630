/* Executable graphs. An update swaps in a new snapshot, and launches already queued keep the old one. */
#include "conformance/cuda-model/model.h"

typedef struct exec {
    work *whole;
    mark last_launch;
} exec;

static void check_snapshot(const work *whole) {
    EACH (used, whole->footprint)
        if (used->of->kind == MODULE_CODE && used->of->released) violate("[M6] the graph uses an unloaded module");
    check_races(whole);
}

static CUresult check_sole_exec(const graph *source, CUgraphExec allowed) {
    REQUIRE(!source->parent, INVALID_VALUE, "[N11] a body belongs to its conditional node");
    if (source->exec == allowed || !peek_handle(HANDLE_exec, source->exec)) return CUDA_SUCCESS;
    EACH (each, source->nodes)
        REQUIRE(!(*each)->body, NOT_SUPPORTED, "[N10] a graph with conditionals has one executable at a time");
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags) {
    ENTER(ALLOCATES | UNSAFE);
    FIND(graph, source, hGraph);
    if (flags) violate("flags %#llx are not modelled", flags);
    TRY(check_sole_exec(source, NULL));
    work *whole = NULL;
    TRY(snapshot(source, &whole));
    check_snapshot(whole);
    exec *made = NEW(exec, 1);
    made->whole = whole;
    *phGraphExec = source->exec = open_handle(HANDLE_exec, made);
    counters.instantiations++;
    return CUDA_SUCCESS;
}

static CUgraphExecUpdateResult compare(const plan *old, const plan *wanted, CUgraphNode *culprit) {
    *culprit = NULL;
    if (old->steps.count != wanted->steps.count) return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    for (size_t i = 0; i < old->steps.count; i++) {
        const step *was = &old->steps.at[i], *now = &wanted->steps.at[i];
        *culprit = now->source;
        if (was->before.count != now->before.count ||
            (now->before.count && memcmp(was->before.at, now->before.at, now->before.count * sizeof(size_t)) != 0))
            return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
        if (was->work->type != now->work->type) return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
        if (!now->work->plan) continue;
        if (was->work->run != now->work->run) return CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
        CUgraphExecUpdateResult inner = compare(was->work->plan, now->work->plan, culprit);
        if (inner) return inner;
    }
    *culprit = NULL;
    return CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

static void swap_in(exec *updated, work *whole) {
    check_snapshot(whole);
    release_work(updated->whole);
    updated->whole = whole;
    counters.exec_updates++;
}

CUresult cuGraphExecUpdate(CUgraphExec hGraphExec, CUgraph hGraph, CUgraphExecUpdateResultInfo *resultInfo) {
    if (resultInfo) *resultInfo = (CUgraphExecUpdateResultInfo){.result = CU_GRAPH_EXEC_UPDATE_ERROR};
    ENTER(0);
    FIND(exec, updated, hGraphExec);
    FIND(graph, source, hGraph);
    REQUIRE(resultInfo, INVALID_VALUE, "no place for the result");
    TRY(check_sole_exec(source, hGraphExec));
    work *whole = NULL;
    TRY(snapshot(source, &whole));
    resultInfo->result = compare(updated->whole->plan, whole->plan, &resultInfo->errorNode);
    if (resultInfo->result) {
        release_work(whole);
        return REFUSE(GRAPH_EXEC_UPDATE_FAILURE, "[U3] the graph's shape differs from the executable's");
    }
    swap_in(updated, whole);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_KERNEL_NODE_PARAMS *nodeParams) {
    ENTER(0);
    FIND(exec, updated, hGraphExec);
    FIND(node, edited, hNode);
    const plan *top = updated->whole->plan;
    REQUIRE(edited->index < top->steps.count && top->steps.at[edited->index].source == hNode, INVALID_VALUE,
            "[U4] the node is not at the executable's top level");
    REQUIRE(edited->work->type == CU_GRAPH_NODE_TYPE_KERNEL, INVALID_VALUE, "the node is not a kernel");
    work *made = NULL;
    TRY(make_kernel(nodeParams, &made));
    swap_in(updated, with_step_replaced(updated->whole, edited->index, made));
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
    ENTER(FINISHES);
    FIND(exec, doomed, hGraphExec);
    close_handle(hGraphExec);
    release_work(doomed->whole);
    free(doomed);
    return injected_failure();
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
    ENTER(0);
    stream *on = NULL;
    TRY(find_usable_stream(hStream, &on));
    FIND(exec, launched, hGraphExec);
    REQUIRE(!on->capture, STREAM_CAPTURE_UNSUPPORTED, "a graph's launch cannot be captured");
    wait_for(on, launched->last_launch);
    submit(on, retain_work(launched->whole));
    launched->last_launch = (mark){on, on->queued};
    counters.graph_launches++;
    return CUDA_SUCCESS;
}
