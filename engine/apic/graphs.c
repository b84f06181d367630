#include "engine/apic/contexts.h"
#include "engine/apic/errors.h"

#include <stdlib.h>

struct APICGraph {
    wrp_device *device;
    wrp_graph *graph;
    /* On CUDA: */
    wrp_stream *legacy;   /* Warp copies on it, so programs count on its order */
    wrp_stream *launched; /* kept, since releasing it would wait; the program may have destroyed its handle */
    void *launched_native;
};

static bool open_device(APICGraph *made, void *context, int device_type) {
    wrp_error err;
    if (device_type == APIC_DEVICE_CPU) return wrp_apic_holds(wrp_device_open(NULL, &made->device, &err), &err);
    if (device_type != APIC_DEVICE_CUDA)
        return wrp_apic_fail("the device type is %d, where CUDA is 0 and the CPU is 1", device_type);
    made->device = wrp_apic_open_gpu(context);
    return made->device && wrp_apic_holds(wrp_stream_wrap(made->device, NULL, &made->legacy, &err), &err);
}

APICGraph *wp_apic_load_graph(void *context, const char *path, int device_type) {
    APICGraph *made = calloc(1, sizeof *made);
    wrp_error err;
    if (!made)
        wrp_apic_fail("out of memory");
    else if (open_device(made, context, device_type) &&
             wrp_apic_holds(wrp_graph_load(made->device, path, &made->graph, &err), &err))
        return made;
    wp_apic_destroy_graph(made);
    return NULL;
}

/* For launches that the program made itself, which libwrp cannot know of. */
static bool await_legacy_stream(const APICGraph *graph) {
    wrp_error err;
    return !graph->legacy || wrp_apic_holds(wrp_stream_synchronize(graph->legacy, &err), &err);
}

void wp_apic_destroy_graph(APICGraph *graph) {
    if (!graph) return;
    await_legacy_stream(graph);
    wrp_graph_release(graph->graph);
    wrp_stream_release(graph->launched);
    wrp_stream_release(graph->legacy);
    wrp_device_release(graph->device);
    free(graph);
}

static bool is_given(const APICGraph *graph) {
    if (!graph) wrp_apic_fail("the graph is NULL");
    return graph;
}

int wp_apic_get_num_params(APICGraph *graph) {
    return graph ? (int)wrp_graph_binding_count(graph->graph) : 0;
}

const char *wp_apic_get_param_name(APICGraph *graph, int index) {
    return graph && index >= 0 ? wrp_graph_binding_name(graph->graph, (size_t)index) : NULL;
}

/* Programs ask these two in order to learn whether a name exists, so a miss is no error. */
static wrp_binding_info binding_or_empty(const APICGraph *graph, const char *name) {
    wrp_binding_info info = {.struct_size = sizeof info};
    return graph && wrp_graph_binding(graph->graph, name, &info, NULL) == WRP_OK ? info : (wrp_binding_info){0};
}

size_t wp_apic_get_param_size(APICGraph *graph, const char *name) {
    return binding_or_empty(graph, name).size;
}

void *wp_apic_get_param_ptr(APICGraph *graph, const char *name) {
    wrp_binding_info info = binding_or_empty(graph, name);
    void *pointer = NULL;
    wrp_error err;
    if (info.flags & WRP_BINDING_VIEW)
        wrp_apic_fail("parameter '%s' is a view, whose bytes need not lie end to end; set or get it", name);
    else if (info.size)
        wrp_apic_holds(wrp_graph_pointer(graph->graph, name, &pointer, NULL, &err), &err);
    return pointer;
}

typedef enum direction {
    INTO_GRAPH,
    OUT_OF_GRAPH
} direction;

static bool copy_on_gpu(const APICGraph *graph, const char *name, wrp_buffer *callers, direction way) {
    wrp_view ours, theirs = wrp_view_of(callers, WRP_U8);
    wrp_error err;
    /* A read waits for the launches and reports their failure, which a copy does not. */
    uint64_t region = binding_or_empty(graph, name).region_id;
    if (!wrp_apic_holds(wrp_graph_read(graph->graph, region, 0, &(char){0}, 0, &err), &err)) return false;
    wrp_status status = wrp_graph_view(graph->graph, name, &ours, &err);
    if (status == WRP_OK)
        status = way == INTO_GRAPH ? wrp_copy(graph->legacy, ours, theirs, &err)
                                   : wrp_copy(graph->legacy, theirs, ours, &err);
    wrp_buffer_release(ours.buffer);
    return wrp_apic_holds(status, &err) && await_legacy_stream(graph);
}

static bool transfer(const APICGraph *graph, const char *name, void *data, size_t size, direction way) {
    wrp_error err;
    if (!is_given(graph) || !await_legacy_stream(graph)) return false;
    wrp_binding_info info = binding_or_empty(graph, name);
    if (graph->legacy && data && size && size == info.size && !(info.flags & WRP_BINDING_VALUE)) {
        wrp_buffer *callers;
        wrp_status status = wrp_buffer_wrap(graph->device, data, size, NULL, NULL, &callers, &err);
        /* That is the answer for memory that only the host reaches. */
        if (status != WRP_INVALID_ARGUMENT) {
            bool is_done = wrp_apic_holds(status, &err) && copy_on_gpu(graph, name, callers, way);
            wrp_buffer_release(callers);
            return is_done;
        }
    }
    return wrp_apic_holds(way == INTO_GRAPH ? wrp_graph_set(graph->graph, name, data, size, &err)
                                            : wrp_graph_get(graph->graph, name, data, size, &err),
                          &err);
}

bool wp_apic_set_param(APICGraph *graph, const char *name, const void *data, size_t size) {
    return transfer(graph, name, (void *)data, size, INTO_GRAPH);
}

bool wp_apic_get_param(APICGraph *graph, const char *name, void *data, size_t size) {
    return transfer(graph, name, data, size, OUT_OF_GRAPH);
}

bool wp_apic_cpu_replay_graph(APICGraph *graph) {
    wrp_error err;
    if (!is_given(graph)) return false;
    if (graph->legacy) return wrp_apic_fail("the graph was loaded for CUDA; run it with wp_apic_launch");
    return wrp_apic_holds(wrp_graph_launch(graph->graph, NULL, &err), &err);
}

static bool is_for_cuda(const APICGraph *graph) {
    return is_given(graph) &&
           (graph->legacy || wrp_apic_fail("the graph was loaded for the CPU; run it with wp_apic_cpu_replay_graph"));
}

bool wp_apic_launch(APICGraph *graph, void *stream) {
    wrp_error err;
    if (!is_for_cuda(graph)) return false;
    if (!graph->launched || graph->launched_native != stream) {
        wrp_stream_release(graph->launched);
        graph->launched_native = stream;
        if (!wrp_apic_holds(wrp_stream_wrap(graph->device, stream, &graph->launched, &err), &err)) return false;
    }
    return wrp_apic_holds(wrp_graph_launch(graph->graph, graph->launched, &err), &err);
}

void *wp_apic_get_cuda_graph(APICGraph *graph) {
    void *native = NULL;
    wrp_error err;
    if (is_for_cuda(graph)) wrp_apic_holds(wrp_graph_native(graph->graph, &native, NULL, &err), &err);
    return native;
}

void *wp_apic_get_cuda_graph_exec(APICGraph *graph) {
    void *executable = NULL;
    wrp_error err;
    if (is_for_cuda(graph)) wrp_apic_holds(wrp_graph_native(graph->graph, NULL, &executable, &err), &err);
    return executable;
}
