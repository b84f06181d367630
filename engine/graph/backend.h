/* What a kind of device provides. A backend sees only plans whose every operation has been checked. */
#ifndef WRP_GRAPH_BACKEND_H
#define WRP_GRAPH_BACKEND_H

#include "engine/ops/program.h"

typedef struct wrp_plan wrp_plan;
/* A plan made ready to launch. Each backend has its own kind. */
typedef struct wrp_exec wrp_exec;
/* The device's own capture of a stream, which runs beside a recorder. */
typedef struct wrp_live wrp_live;

/* What only a device with a driver has: work that outlasts its call, and streams and graphs that others use too. */
typedef struct wrp_driver_calls {
    /* Sets device->native, and what describes the device. `close` also follows an open that failed. */
    wrp_status (*open)(wrp_device *device, const wrp_device_options *options, int ordinal, wrp_error *err);
    void (*close)(wrp_device *device);
    /* Sets stream->native: a new stream for NULL, otherwise the caller's. close_stream also follows a failure. */
    wrp_status (*open_stream)(wrp_stream *stream, void *const *callers, wrp_error *err);
    void (*close_stream)(wrp_stream *stream);
    void *(*stream_handle)(wrp_stream *stream, const wrp_live *live);

    wrp_status (*create_event)(wrp_device *device, void **out, wrp_error *err);
    void (*destroy_event)(wrp_device *device, void *event);
    wrp_status (*record_event)(wrp_stream *stream, void *event, wrp_error *err);
    wrp_status (*wait_for_event)(wrp_stream *stream, void *event, wrp_error *err);

    /* Zeroed host memory that the device reaches at the same address. `size` is never 0. */
    wrp_status (*allocate_host)(wrp_device *device, uint64_t size, void **out, wrp_error *err);
    void (*free_host)(wrp_device *device, void *memory);
    wrp_status (*check_memory)(wrp_device *device, void *memory, uint64_t size, wrp_error *err);
    /* Waits for the work on every stream, before something that it may use goes away. */
    void (*quiesce)(wrp_device *device);
    void (*destroy_object)(wrp_object *object);
    /* What only the loaded kernel can tell about a launch that is about to enter the plan. */
    wrp_status (*check_launch)(const wrp_plan *plan, const wrp_launch_op *launch, wrp_error *err);

    /* A live capture starts out paused. Its thread makes all of these calls. */
    wrp_status (*create_live)(wrp_stream *stream, wrp_live **out, wrp_error *err);
    wrp_status (*resume_live)(wrp_live *live, wrp_error *err);
    /* Looks for the caller's own work, before the operation with this index and at the end of a body. */
    wrp_status (*follow_live)(wrp_live *live, size_t next_op, bool in_body, wrp_error *err);
    /* It is paused afterwards, even if this fails. */
    wrp_status (*pause_live)(wrp_live *live, wrp_error *err);
    /* Of a paused one: how many nodes the caller's own work has added. */
    size_t (*foreign_nodes)(const wrp_live *live);
    void (*destroy_live)(wrp_live *live);

    /* Waits for the graph's launches, and reports a failure that nothing has reported yet. */
    wrp_status (*settle)(wrp_exec *exec, wrp_error *err);
    wrp_status (*expose)(wrp_exec *exec, void **graph, void **executable, wrp_error *err);
    wrp_status (*issue)(wrp_exec *exec, wrp_stream *stream, wrp_error *err);
} wrp_driver_calls;

typedef struct wrp_backend {
    const char *name;
    wrp_target target;
    const char *forward_suffix, *backward_suffix; /* of a kernel's entry points */
    const wrp_driver_calls *driver;               /* NULL for the CPU */

    /* `size` is never 0. */
    wrp_status (*allocate)(wrp_device *device, uint64_t size, bool zeroed, void **out, wrp_error *err);
    void (*free)(wrp_device *device, void *memory, uint64_t size);
    /* All three wait for the stream's work. Only the last reports a launch that failed. */
    wrp_status (*upload)(wrp_stream *stream, void *dst, const void *src, size_t size, wrp_error *err);
    wrp_status (*download)(wrp_stream *stream, void *dst, const void *src, size_t size, wrp_error *err);
    wrp_status (*synchronize)(wrp_stream *stream, wrp_error *err);

    /* Sets and clears module->loaded. unload_module also follows a load that failed. */
    wrp_status (*load_module)(wrp_module *module, wrp_error *err);
    void (*unload_module)(wrp_module *module);
    /* NULL where there is no such step. It loads nothing, and the library is in the module's arena. */
    wrp_status (*link_module)(wrp_module *module, wrp_bytes *library, wrp_error *err);

    /* Sets object->built, from arrays that it reads through the stream, and from a checked state unless that is empty.
     */
    wrp_status (*build_object)(wrp_object *object, wrp_bytes state, wrp_stream *stream, wrp_error *err);

    /* Runs a plan of plain operations and launches once, on its stream, with no graph. */
    wrp_status (*run)(const wrp_plan *plan, wrp_error *err);
    /* Resolves all that can be resolved, so that `launch` parses, looks up and allocates nothing. `live` is the paused
     * capture that the plan came from, or NULL. */
    wrp_status (*prepare)(const wrp_plan *plan, wrp_live *live, wrp_exec **out, wrp_error *err);
    wrp_status (*launch)(wrp_exec *exec, wrp_stream *stream, wrp_error *err);
    /* Runs one operation that has no bodies on the default stream, and waits for it. A failure names it. */
    wrp_status (*step)(wrp_exec *exec, size_t op, wrp_error *err);
    uint64_t (*builds)(const wrp_exec *exec);
    /* The plan's address for this region has changed. */
    wrp_status (*rebind)(wrp_exec *exec, size_t region, wrp_error *err);
    /* The bytes of one of the program's named values have. */
    void (*follow_value)(wrp_exec *exec, size_t value);
    /* As wrp_graph_set_order. NULL where the device chooses. */
    void (*set_order)(wrp_exec *exec, uint64_t seed);
    void (*destroy)(wrp_exec *exec);
} wrp_backend;

extern const wrp_backend wrp_cpu_backend;
/* NULL in a build that had no CUDA toolkit. */
extern const wrp_backend *const wrp_cuda_backend;

#endif
