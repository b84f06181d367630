#ifndef WRP_GRAPH_BUFFER_H
#define WRP_GRAPH_BUFFER_H

#include "engine/graph/device.h"

struct wrp_buffer {
    wrp_refcount references;
    wrp_device *device;
    uint8_t *memory; /* NULL if empty */
    uint64_t size;
    bool wrapped, on_host;
    void (*on_release)(void *user);
    void *user;
    bool holds_handles; /* the device has declarations that end with it */
};

/* Allocates at once, whatever is being captured. `flags` are WRP_ALLOC_*. */
WRP_MUST_USE wrp_status wrp_buffer_create(wrp_device *device, uint64_t size, uint64_t flags, wrp_buffer **out,
                                          wrp_error *err);

#endif
