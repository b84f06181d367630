/* What a kind of device provides. A backend sees only plans whose every operation has been checked. */
#ifndef WRP_GRAPH_BACKEND_H
#define WRP_GRAPH_BACKEND_H

#include "engine/ops/program.h"

typedef struct wrp_plan wrp_plan;
/* A plan made ready to launch. Each backend has its own kind. */
typedef struct wrp_exec wrp_exec;

typedef struct wrp_backend {
    const char *name;
    wrp_target target;
    const char *forward_suffix, *backward_suffix; /* of a kernel's entry points */

    /* `size` is never 0. */
    wrp_status (*allocate)(wrp_device *device, uint64_t size, bool zeroed, void **out, wrp_error *err);
    void (*free)(wrp_device *device, void *memory, uint64_t size);
    /* All three wait for the work issued before them. */
    wrp_status (*upload)(wrp_device *device, void *dst, const void *src, size_t size, wrp_error *err);
    wrp_status (*download)(wrp_device *device, void *dst, const void *src, size_t size, wrp_error *err);
    wrp_status (*synchronize)(wrp_stream *stream, wrp_error *err);

    /* Sets and clears module->loaded. unload_module also follows a load that failed. */
    wrp_status (*load_module)(wrp_module *module, wrp_error *err);
    void (*unload_module)(wrp_module *module);

    /* Sets object->built, in the object's arena. */
    wrp_status (*build_object)(wrp_object *object, wrp_error *err);
    /* Whether building the mesh again, as a load does, would give the same. */
    bool (*mesh_is_current)(const wrp_object *mesh);

    /* Runs a plan of plain operations and launches once, with no graph. */
    wrp_status (*run)(const wrp_plan *plan, wrp_stream *stream, wrp_error *err);

    /* Resolves all that can be resolved, so that `launch` parses, looks up and allocates nothing. */
    wrp_status (*prepare)(const wrp_plan *plan, wrp_exec **out, wrp_error *err);
    wrp_status (*launch)(wrp_exec *exec, wrp_stream *stream, wrp_error *err);
    /* The plan's address for this region has changed. */
    wrp_status (*rebind)(wrp_exec *exec, size_t region, wrp_error *err);
    void (*destroy)(wrp_exec *exec);
} wrp_backend;

extern const wrp_backend wrp_cpu_backend;

#endif
