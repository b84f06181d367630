/* Objects, the device's registry of them, and their place in a plan. */
#ifndef WRP_GRAPH_OBJECT_H
#define WRP_GRAPH_OBJECT_H

#include "engine/base/digest.h"
#include "engine/graph/plan.h"
#include "engine/ops/handles.h"
#include "engine/ops/objects.h"

typedef struct wrp_object_array {
    wrp_buffer *buffer; /* NULL if absent or empty */
    uint64_t offset;
} wrp_object_array;

struct wrp_object {
    size_t references; /* under the device's lock, so that the registry never hands out one that is going */
    wrp_device *device;
    wrp_arena arena;
    wrp_object_shape shape;
    wrp_object_array arrays[WRP_OBJECT_ARRAYS]; /* retained */
    void *built;                                /* what kernels read; its address is the handle */
    wrp_digest built_from;
    atomic_bool has_own_tree; /* a mesh that was refitted, or loaded with a state: its arrays do not give its tree */
};

static inline void *wrp_object_array_at(const wrp_object *object, size_t which) {
    const wrp_object_array *array = &object->arrays[which];
    return array->buffer ? array->buffer->memory + array->offset : NULL;
}

/* The arrays are large enough for the shape. The state is empty, or has been checked. */
WRP_MUST_USE wrp_status wrp_object_create(wrp_stream *stream, const wrp_object_shape *shape,
                                          const wrp_object_array arrays[WRP_OBJECT_ARRAYS], wrp_bytes state,
                                          wrp_object **out, wrp_error *err);
/* Of what a mesh's tree depends on, as that is now. It is 0 for other objects. */
WRP_MUST_USE wrp_status wrp_object_digest(const wrp_object *object, wrp_stream *stream, wrp_digest *digest,
                                          wrp_error *err);
/* What a file must hold, beyond the arrays, for a load to answer as the object does now. It may be empty. */
WRP_MUST_USE wrp_status wrp_object_read_state(const wrp_object *object, wrp_stream *stream, wrp_arena *arena,
                                              wrp_bytes *state, wrp_error *err);
/* A new reference to the live object that has this handle, or NULL. */
wrp_object *wrp_object_find(wrp_device *device, uint64_t handle);

/* Retains the object as the plan's next. */
WRP_MUST_USE wrp_status wrp_plan_hold_object(wrp_plan *plan, wrp_object *object, wrp_error *err);
/* The object's index in the plan. If it is new there, its arrays become regions. */
WRP_MUST_USE wrp_status wrp_plan_use_object(wrp_plan *plan, wrp_object *object, uint32_t *index, wrp_error *err);
/* An index, or WRP_MAP_ABSENT. */
uint32_t wrp_plan_find_object(const wrp_plan *plan, uint64_t handle);

#endif
