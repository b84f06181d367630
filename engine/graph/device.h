#ifndef WRP_GRAPH_DEVICE_H
#define WRP_GRAPH_DEVICE_H

#include "engine/base/crew.h"
#include "engine/base/refcount.h"
#include "engine/graph/backend.h"

#include <pthread.h>

struct wrp_stream {
    wrp_refcount references; /* the default stream counts with its device instead */
    wrp_device *device;
    void *native;          /* the backend's */
    atomic_bool is_shared; /* the caller has its native handle, and may issue work that we do not see */
};

/* Memory that was declared to hold handles, or pointers. It goes by address, since other buffers may wrap the same
 * memory. */
typedef struct wrp_handle_run {
    const wrp_buffer *buffer; /* not retained */
    uint64_t address, step, count;
    wrp_stored_kind kind; /* of an array, these are its data, and its gradient has a run of pointers */
} wrp_handle_run;

struct wrp_device {
    wrp_refcount references;
    const wrp_backend *backend;
    void *native; /* the backend's */
    const char *name, *description;
    uint32_t arch;
    int driver_version; /* 13000 for CUDA 13.0 */
    wrp_arena arena;    /* its allocator is the device's */
    wrp_limits limits;
    bool supports_capture, compiles;
    const char *cache_dir; /* NULL if the user has none */
    const char *compiler, *nvrtc_library;
    uint32_t vector_bits;
    pthread_key_t capture_of_thread;
    wrp_stream stream;

    wrp_crew crew;

    /* All above but the crew is fixed once the device is open. The lock guards these lists, and objects' reference
     * counts. */
    pthread_mutex_t lock;
    WRP_LIST(wrp_object *) objects; /* every live one, by handle */
    WRP_LIST(wrp_handle_run) declarations;
    uint64_t last_scope_serial;
    wrp_buffer *newest_buffer; /* every live one follows it, for stored pointers to be traced to */
};

static inline const wrp_allocator *wrp_device_allocator(const wrp_device *device) {
    return &device->arena.allocator;
}

/* A caller's description, with the device's allocator and limits where it gives none. */
WRP_MUST_USE wrp_status wrp_device_file_desc(const wrp_device *device, const wrp_file_desc *given, wrp_file_desc *desc,
                                             wrp_error *err);

/* Call it before freeing what issued work may still use. */
static inline void wrp_device_quiesce(wrp_device *device) {
    if (device->backend->driver) device->backend->driver->quiesce(device);
}

#endif
