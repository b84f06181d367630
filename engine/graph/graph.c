#include "engine/graph/graph.h"

#include "engine/graph/child.h"
#include "engine/graph/issue.h"
#include "engine/ops/ordering.h"

wrp_status wrp_graph_create(wrp_plan *plan, wrp_live *live, wrp_graph **out, wrp_error *err) {
    wrp_device *device = plan->device;
    wrp_graph *graph = wrp_block_create_zero(wrp_device_allocator(device), sizeof *graph);
    if (!graph) return WRP_FAIL_NO_MEMORY(err, "a graph");
    graph->references = 1;
    graph->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    graph->plan = *plan;
    *plan = (wrp_plan){0};
    if (device->supports_capture) {
        wrp_status status = device->backend->prepare(&graph->plan, live, &graph->exec, err);
        if (status != WRP_OK) {
            wrp_graph_release(graph);
            return status;
        }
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
    uint64_t builds = graph->exec ? graph->plan.device->backend->builds(graph->exec) : 0;
    pthread_mutex_unlock(&graph->lock);
    return builds;
}

static wrp_status check_same_device(const wrp_graph *graph, const wrp_stream *stream, wrp_error *err) {
    if (stream->device == graph->plan.device) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the graph and the stream belong to different devices");
}

wrp_status wrp_graph_launch(wrp_graph *graph, wrp_stream *stream, wrp_error *err) {
    if (!stream) {
        WRP_REQUIRE(graph, err);
        stream = &graph->plan.device->stream;
    }
    if (wrp_recorder_records(wrp_recorder_of(stream)))
        return wrp_issue(stream, "child graph", wrp_plan_add_child, graph, err);
    /* First, so that no launch inside a capture fails without failing the capture. */
    WRP_TRY(wrp_capture_forbid(stream, "launching a graph", err));
    WRP_REQUIRE(graph, err);
    WRP_TRY(check_same_device(graph, stream, err));
    if (!graph->exec) return WRP_OK;
    wrp_eager_work_count += graph->native_only || graph->foreign_nodes || wrp_program_has_work(&graph->plan.program, 0);
    pthread_mutex_lock(&graph->lock);
    wrp_status status = stream->device->backend->launch(graph->exec, stream, err);
    pthread_mutex_unlock(&graph->lock);
    return status;
}

void wrp_graph_set_order(wrp_graph *graph, uint64_t seed) {
    if (!graph || !graph->exec || !graph->plan.device->backend->set_order) return;
    pthread_mutex_lock(&graph->lock);
    graph->plan.device->backend->set_order(graph->exec, seed);
    pthread_mutex_unlock(&graph->lock);
}

wrp_status wrp_graph_settle(wrp_graph *graph, wrp_error *err) {
    const wrp_driver_calls *driver = graph->plan.device->backend->driver;
    if (graph->plan.has_lent) wrp_device_quiesce(graph->plan.device); /* a parent may be running on any stream */
    return driver && graph->exec ? driver->settle(graph->exec, err) : WRP_OK;
}

static wrp_status check_replays(const wrp_graph *graph, wrp_error *err) {
    if (graph->exec) return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED, "nothing was recorded: the device was opened without capture support");
}

wrp_status wrp_graph_check_recorded(const wrp_graph *graph, const char *action, wrp_error *err) {
    WRP_TRY(check_replays(graph, err));
    if (graph->native_only)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "a graph captured with WRP_CAPTURE_NATIVE_ONLY cannot be %s", action);
    if (!graph->foreign_nodes) return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED,
                    "the graph cannot be %s: CUDA calls made outside wrp added %zu of its nodes, which would be lost; "
                    "wrp records no texture copy, and no work on a volume or on another GPU",
                    action, graph->foreign_nodes);
}

static wrp_status check_native(const wrp_graph *graph, wrp_error *err) {
    WRP_REQUIRE(graph, err);
    if (!graph->plan.device->backend->driver) return WRP_FAIL(err, WRP_UNSUPPORTED, "the CPU has no native graphs");
    return check_replays(graph, err);
}

wrp_status wrp_graph_native(wrp_graph *graph, void **native_graph, void **native_executable, wrp_error *err) {
    void *found[2] = {NULL, NULL};
    wrp_status status = check_native(graph, err);
    if (status == WRP_OK) {
        pthread_mutex_lock(&graph->lock);
        status = graph->plan.device->backend->driver->expose(graph->exec, &found[0], &found[1], err);
        pthread_mutex_unlock(&graph->lock);
    }
    if (native_graph) *native_graph = found[0];
    if (native_executable) *native_executable = found[1];
    return status;
}

wrp_status wrp_graph_issue(wrp_graph *graph, wrp_stream *stream, wrp_error *err) {
    WRP_REQUIRE(stream, err);
    WRP_TRY(wrp_capture_forbid(stream, "issuing a graph", err));
    WRP_TRY(check_native(graph, err));
    WRP_TRY(check_same_device(graph, stream, err));
    WRP_TRY(wrp_graph_check_recorded(graph, "issued", err));
    pthread_mutex_lock(&graph->lock);
    wrp_status status = stream->device->backend->driver->issue(graph->exec, stream, err);
    pthread_mutex_unlock(&graph->lock);
    return status;
}

size_t wrp_graph_object_count(const wrp_graph *graph) {
    return graph->plan.objects.count;
}

wrp_object *wrp_graph_object(const wrp_graph *graph, size_t index) {
    return index < graph->plan.objects.count ? graph->plan.objects.items[index] : NULL;
}
