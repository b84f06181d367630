#include "engine/cuda/live.h"

/* Another thread's unsafe calls are not our concern, but this one's would be missing from the graph. */
static const CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;

wrp_status wrp_frontier_of(wrp_gpu *gpu, CUstream stream, wrp_frontier *frontier, wrp_error *err) {
    CUstreamCaptureStatus state;
    *frontier = (wrp_frontier){0};
    WRP_TRY_CU(cuStreamGetCaptureInfo, stream, &state, NULL, &frontier->graph, &frontier->tails, NULL,
               &frontier->tail_count);
    if (state == CU_STREAM_CAPTURE_STATUS_ACTIVE) return WRP_OK;
    return WRP_FAIL(err, WRP_BAD_STATE,
                    state == CU_STREAM_CAPTURE_STATUS_NONE
                        ? "the stream is not in a CUDA capture"
                        : "the CUDA capture was invalidated, by a call that CUDA forbids during one");
}

wrp_status wrp_frontier_join(wrp_gpu *gpu, const wrp_frontier *frontier, CUgraphNode *joined, wrp_error *err) {
    *joined = frontier->tail_count ? frontier->tails[0] : NULL;
    if (frontier->tail_count < 2) return WRP_OK;
    return WRP_CU(gpu, err, cuGraphAddEmptyNode, joined, frontier->graph, frontier->tails, frontier->tail_count);
}

static void hand_back(wrp_gpu *gpu, wrp_live *live) {
    if (live->holds_stream) wrp_gpu_stream_end_detour(gpu, wrp_gpu_stream_of(live->stream));
    live->holds_stream = false;
}

wrp_status wrp_live_resume(wrp_gpu *gpu, wrp_live *live, wrp_error *err) {
    wrp_gpu_stream *stream = wrp_gpu_stream_of(live->stream);
    if (!stream->on_detour) {
        WRP_TRY(wrp_gpu_stream_start_detour(gpu, stream, err));
        live->holds_stream = true;
    } else if (!live->spare) {
        WRP_TRY_CU(cuStreamCreate, &live->spare, CU_STREAM_NON_BLOCKING);
    }
    live->captured = live->holds_stream ? stream->own : live->spare;
    wrp_status status = live->graph ? WRP_CU(gpu, err, cuStreamBeginCaptureToGraph, live->captured, live->graph,
                                             live->tails.items, NULL, live->tails.count, mode)
                                    : WRP_CU(gpu, err, cuStreamBeginCapture, live->captured, mode);
    live->active = status == WRP_OK;
    if (!live->active) hand_back(gpu, live);
    return status;
}

static wrp_status start_section(wrp_gpu *gpu, wrp_live *live, const wrp_frontier *frontier, size_t first_op,
                                wrp_error *err) {
    wrp_section_place section = {.first_op = first_op};
    size_t added = frontier->tail_count < 2 ? 1 : 2;
    WRP_TRY(wrp_frontier_join(gpu, frontier, &section.after, err));
    WRP_TRY_CU(cuGraphAddEmptyNode, &section.before, frontier->graph, section.after ? &section.after : NULL,
               section.after != NULL);
    live->node_count += added;
    live->own_node_count += added;
    WRP_TRY_CU(cuStreamUpdateCaptureDependencies, live->captured, &section.before, NULL, 1,
               CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    if (WRP_LIST_PUSH(wrp_device_allocator(gpu->device), live->sections, section)) return WRP_OK;
    return WRP_FAIL_NO_MEMORY(err, "a capture");
}

wrp_status wrp_live_follow(wrp_gpu *gpu, wrp_live *live, size_t next_op, bool in_body, wrp_error *err) {
    wrp_frontier frontier;
    size_t known_count = live->node_count;
    WRP_TRY(wrp_frontier_of(gpu, live->captured, &frontier, err));
    WRP_TRY_CU(cuGraphGetNodes, frontier.graph, NULL, &live->node_count);
    if (live->sections.count && live->node_count == known_count && frontier.tail_count == 1 &&
        frontier.tails[0] == live->sections.items[live->sections.count - 1].before)
        return WRP_OK;
    if (!in_body) return start_section(gpu, live, &frontier, next_op, err);
    return WRP_FAIL(err, WRP_UNSUPPORTED, "a CUDA call was made outside wrp in a body, where it cannot be captured");
}

static wrp_status keep_tails(wrp_gpu *gpu, wrp_live *live, wrp_error *err) {
    wrp_frontier frontier;
    WRP_TRY(wrp_frontier_of(gpu, live->captured, &frontier, err));
    live->tails.count = 0;
    for (size_t i = 0; i < frontier.tail_count; i++)
        if (!WRP_LIST_PUSH(wrp_device_allocator(gpu->device), live->tails, frontier.tails[i]))
            return WRP_FAIL_NO_MEMORY(err, "a capture");
    return WRP_OK;
}

wrp_status wrp_live_pause(wrp_gpu *gpu, wrp_live *live, wrp_error *err) {
    if (!live->active) return WRP_OK;
    wrp_status status = keep_tails(gpu, live, err);
    /* Even an invalidated capture must be ended. If that fails, the driver has destroyed the graph. */
    CUgraph graph = NULL;
    CUresult ended = gpu->cuStreamEndCapture(live->captured, &graph);
    live->graph = ended == CUDA_SUCCESS ? graph : NULL;
    live->active = false;
    if (status == WRP_OK) status = wrp_gpu_check(gpu, ended, "cuStreamEndCapture", err);
    wrp_gpu_skip_log(gpu);
    hand_back(gpu, live);
    WRP_TRY(status);
    return WRP_CU(gpu, err, cuGraphGetNodes, live->graph, NULL, &live->node_count);
}

void wrp_live_destroy(wrp_gpu *gpu, wrp_live *live) {
    const wrp_allocator *allocator = wrp_device_allocator(gpu->device);
    (void)!wrp_live_pause(gpu, live, NULL);
    if (live->graph) gpu->cuGraphDestroy(live->graph);
    if (live->spare) gpu->cuStreamDestroy(live->spare);
    WRP_LIST_DESTROY(allocator, live->tails);
    WRP_LIST_DESTROY(allocator, live->sections);
    wrp_block_destroy(allocator, live, sizeof *live);
}
