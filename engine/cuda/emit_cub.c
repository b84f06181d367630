/* A call of CUB, on a stream or as a child node. */
#include "engine/cuda/emit.h"

static wrp_status call_cub(const wrp_emitter *e, const wrp_cub_call *call, CUdeviceptr scratch, size_t *scratch_size,
                           CUstream stream) {
    const char *failure = e->gpu->cub(call, scratch, scratch_size, stream);
    return failure ? WRP_FAIL(e->err, WRP_RUN_FAILED, "CUB failed: %s", failure) : WRP_OK;
}

/* Anything else in a body would show only at instantiation, as a bare "invalid value". */
static wrp_status check_fit_for_a_body(wrp_emitter *e, CUgraph graph, wrp_error *err) {
    wrp_gpu *gpu = e->gpu;
    size_t count;
    WRP_TRY_CU(cuGraphGetNodes, graph, NULL, &count);
    CUgraphNode *nodes = wrp_arena_take(&e->arena, count, sizeof(CUgraphNode));
    if (!nodes) return WRP_FAIL_NO_MEMORY(err, "a list of nodes");
    WRP_TRY_CU(cuGraphGetNodes, graph, nodes, &count);
    for (size_t i = 0; i < count; i++) {
        CUgraphNodeType type;
        WRP_TRY_CU(cuGraphNodeGetType, nodes[i], &type);
        if (type != CU_GRAPH_NODE_TYPE_KERNEL && type != CU_GRAPH_NODE_TYPE_MEMSET && type != CU_GRAPH_NODE_TYPE_MEMCPY)
            return WRP_FAIL(err, WRP_UNSUPPORTED, "CUB made a graph node of type %d, which a body cannot hold", type);
    }
    return WRP_OK;
}

/* Through a graph of its own, so that a failure in the capture destroys nothing else. */
static void add_cub_node(wrp_emitter *e, const wrp_cub_call *call, CUdeviceptr scratch, size_t scratch_size) {
    wrp_gpu *gpu = e->gpu;
    wrp_chain *chain = wrp_emit_chain_for_work(e);
    CUgraph captured = NULL;
    CUgraphNode node;
    if (!WRP_EMIT_CU(e, cuStreamBeginCapture, gpu->errands, CU_STREAM_CAPTURE_MODE_RELAXED)) return;
    wrp_emit_try(e, call_cub(e, call, scratch, &scratch_size, gpu->errands));
    CUresult ended = gpu->cuStreamEndCapture(gpu->errands, &captured);
    if (WRP_EMIT_TRY(e, wrp_gpu_check(gpu, ended, "cuStreamEndCapture", e->err)) &&
        wrp_emit_try(e, check_fit_for_a_body(e, captured, e->err)) &&
        WRP_EMIT_CU(e, cuGraphAddChildGraphNode, &node, WRP_AFTER_TAIL(chain), WRP_TAIL_COUNT(chain), captured))
        chain->tail = node;
    if (ended == CUDA_SUCCESS) gpu->cuGraphDestroy(captured);
}

void wrp_emit_cub(wrp_emitter *e, wrp_cub_call call) {
    size_t scratch_size = 0;
    if (!call.count || !WRP_EMIT_TRY(e, wrp_gpu_open_cub(e->gpu, e->err)) ||
        !wrp_emit_try(e, call_cub(e, &call, 0, &scratch_size, e->gpu->errands)))
        return;
    uint64_t used_before = e->scratch_used;
    CUdeviceptr scratch = wrp_emit_scratch(e, scratch_size, 1);
    e->scratch_used = used_before;
    if (e->pass == WRP_RUNNING) (void)WRP_EMIT_TRY(e, call_cub(e, &call, scratch, &scratch_size, e->stream));
    if (e->pass == WRP_BUILDING) add_cub_node(e, &call, scratch, scratch_size);
}
