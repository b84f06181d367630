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
    bool holds_handles;        /* the device has declarations that end with it */
    wrp_buffer *older, *newer; /* of the device, under its lock; an empty buffer is in no list */
};

/* Allocates at once, whatever is being captured. `flags` are WRP_ALLOC_*. */
WRP_MUST_USE wrp_status wrp_buffer_create(wrp_device *device, uint64_t size, uint64_t flags, wrp_buffer **out,
                                          wrp_error *err);

/* `may_be_known` looks first for a declaration that covers it. */
WRP_MUST_USE wrp_status wrp_buffer_declare(wrp_buffer *buffer, wrp_handle_run run, bool may_be_known, wrp_error *err);

/* The buffers that a device had at one time, retained, for finding where pointers lead. */
typedef struct wrp_buffer_census {
    wrp_device *device;             /* NULL until it is taken */
    WRP_LIST(wrp_buffer *) buffers; /* by address; none lies within another */
} wrp_buffer_census;

/* Deinitialise it either way. */
WRP_MUST_USE wrp_status wrp_buffer_census_take(wrp_buffer_census *census, wrp_device *device, wrp_error *err);
/* Of those that hold the byte, the one that reaches furthest. NULL if there is none. */
wrp_buffer *wrp_buffer_census_find(const wrp_buffer_census *census, uint64_t address);
void wrp_buffer_census_deinit(wrp_buffer_census *census);

#endif
