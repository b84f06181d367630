#include "engine/graph/graph.h"

#include "engine/graph/issue.h"

wrp_status wrp_graph_create(wrp_plan *plan, wrp_graph **out, wrp_error *err) {
    wrp_device *device = plan->device;
    wrp_graph *graph = wrp_block_create_zero(wrp_device_allocator(device), sizeof *graph);
    if (!graph) return WRP_FAIL_NO_MEMORY(err, "a graph");
    graph->references = 1;
    graph->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    graph->plan = *plan;
    *plan = (wrp_plan){0};
    if (device->supports_capture) {
        wrp_status status = device->backend->prepare(&graph->plan, &graph->exec, err);
        if (status != WRP_OK) {
            wrp_graph_release(graph);
            return status;
        }
        graph->builds++;
    }
    *out = graph;
    return WRP_OK;
}

wrp_graph *wrp_graph_retain(wrp_graph *graph) {
    if (graph) wrp_refcount_raise(&graph->references);
    return graph;
}

void wrp_graph_release(wrp_graph *graph) {
    if (!graph || !wrp_refcount_drop(&graph->references)) return;
    wrp_device *device = wrp_device_retain(graph->plan.device);
    if (graph->exec) device->backend->destroy(graph->exec);
    wrp_plan_deinit(&graph->plan);
    pthread_mutex_destroy(&graph->lock);
    wrp_block_destroy(wrp_device_allocator(device), graph, sizeof *graph);
    wrp_device_release(device);
}

bool wrp_graph_replays(const wrp_graph *graph) {
    return graph->exec != NULL;
}

uint64_t wrp_graph_builds(wrp_graph *graph) {
    pthread_mutex_lock(&graph->lock);
    uint64_t builds = graph->builds;
    pthread_mutex_unlock(&graph->lock);
    return builds;
}

wrp_status wrp_graph_launch(wrp_graph *graph, wrp_stream *stream, wrp_error *err) {
    /* First, so that no launch inside a capture fails without failing the capture. */
    if (stream) WRP_TRY(wrp_capture_forbid(stream, "launching a graph", err));
    WRP_REQUIRE(graph, err);
    if (!stream) return wrp_graph_launch(graph, &graph->plan.device->stream, err);
    if (stream->device != graph->plan.device)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the graph and the stream belong to different devices");
    if (!graph->exec) return WRP_OK;
    wrp_eager_work_count++;
    pthread_mutex_lock(&graph->lock);
    wrp_status status = stream->device->backend->launch(graph->exec, stream, err);
    pthread_mutex_unlock(&graph->lock);
    return status;
}

size_t wrp_graph_object_count(const wrp_graph *graph) {
    return graph->plan.objects.count;
}

wrp_object *wrp_graph_object(const wrp_graph *graph, size_t index) {
    return index < graph->plan.objects.count ? graph->plan.objects.items[index] : NULL;
}
