/* An object's life, and the registry that finds one by its handle. */
#include "engine/graph/object.h"

#include "engine/format/regions.h"

/* The registry is sorted by handle. The device's lock is held. */
static size_t position_of(const wrp_device *device, uint64_t handle) {
    size_t low = 0, high = device->objects.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (wrp_object_handle(device->objects.items[middle]) < handle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool enter_registry(wrp_object *object) {
    wrp_device *device = object->device;
    pthread_mutex_lock(&device->lock);
    bool has_room = WRP_LIST_RESERVE(wrp_device_allocator(device), device->objects, 1);
    if (has_room) {
        size_t at = position_of(device, wrp_object_handle(object));
        memmove(device->objects.items + at + 1, device->objects.items + at,
                (device->objects.count++ - at) * sizeof(wrp_object *));
        device->objects.items[at] = object;
    }
    pthread_mutex_unlock(&device->lock);
    return has_room;
}

static void destroy(wrp_object *object) {
    wrp_device *device = object->device;
    wrp_device_quiesce(device);
    if (object->built && device->backend->driver) device->backend->driver->destroy_object(object);
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++) wrp_buffer_release(object->arrays[which].buffer);
    wrp_arena_deinit(&object->arena);
    wrp_block_destroy(wrp_device_allocator(device), object, sizeof *object);
    wrp_device_release(device);
}

wrp_status wrp_object_digest(const wrp_object *object, wrp_stream *stream, wrp_digest *digest, wrp_error *err) {
    *digest = (wrp_digest){0};
    if (object->shape.type != WRP_OBJECT_MESH) return WRP_OK;
    uint64_t largest = WRP_MAX(wrp_object_array_size(&object->shape, WRP_POSITIONS),
                               wrp_object_array_size(&object->shape, WRP_INDICES));
    size_t piece_size = WRP_MIN(largest + 1, WRP_PIECE_SIZE);
    void *piece = wrp_block_create(&object->arena.allocator, piece_size, 1);
    wrp_status status = piece ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "reading a mesh");
    for (size_t which = WRP_POSITIONS; which <= WRP_INDICES; which++) {
        uint64_t total = wrp_object_array_size(&object->shape, which);
        for (uint64_t at = 0; status == WRP_OK && at < total; at += WRP_PIECE_SIZE) {
            size_t size = WRP_MIN(total - at, WRP_PIECE_SIZE);
            status = object->device->backend->download(stream, piece,
                                                       (uint8_t *)wrp_object_array_at(object, which) + at, size, err);
            if (status == WRP_OK) *digest = wrp_digest_of((wrp_bytes){piece, size}, digest->low);
        }
    }
    wrp_block_destroy(&object->arena.allocator, piece, piece_size);
    return status;
}

wrp_status wrp_object_create(wrp_stream *stream, const wrp_object_shape *shape,
                             const wrp_object_array arrays[WRP_OBJECT_ARRAYS], wrp_bytes state, wrp_object **out,
                             wrp_error *err) {
    wrp_device *device = stream->device;
    wrp_object *object = wrp_block_create(wrp_device_allocator(device), sizeof *object, 1);
    if (!object) return WRP_FAIL_NO_MEMORY(err, "an object");
    *object = (wrp_object){.references = 1,
                           .device = wrp_device_retain(device),
                           .arena.allocator = *wrp_device_allocator(device),
                           .shape = *shape,
                           .has_own_tree = state.size != 0};
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++)
        object->arrays[which] = (wrp_object_array){wrp_buffer_retain(arrays[which].buffer), arrays[which].offset};
    wrp_status status = device->backend->build_object(object, state, stream, err);
    if (status == WRP_OK) status = wrp_object_digest(object, stream, &object->built_from, err);
    if (status == WRP_OK && !enter_registry(object)) status = WRP_FAIL_NO_MEMORY(err, "an object");
    if (status == WRP_OK)
        *out = object;
    else
        destroy(object);
    return status;
}

wrp_object *wrp_object_find(wrp_device *device, uint64_t handle) {
    pthread_mutex_lock(&device->lock);
    size_t at = position_of(device, handle);
    wrp_object *found = at < device->objects.count && wrp_object_handle(device->objects.items[at]) == handle
                            ? device->objects.items[at]
                            : NULL;
    if (found) found->references++;
    pthread_mutex_unlock(&device->lock);
    return found;
}

wrp_object *wrp_object_retain(wrp_object *object) {
    if (!object) return NULL;
    pthread_mutex_lock(&object->device->lock);
    object->references++;
    pthread_mutex_unlock(&object->device->lock);
    return object;
}

void wrp_object_release(wrp_object *object) {
    if (!object) return;
    wrp_device *device = object->device;
    pthread_mutex_lock(&device->lock);
    bool last = --object->references == 0;
    if (last) {
        size_t at = position_of(device, wrp_object_handle(object));
        memmove(device->objects.items + at, device->objects.items + at + 1,
                (--device->objects.count - at) * sizeof(wrp_object *));
    }
    pthread_mutex_unlock(&device->lock);
    if (last) destroy(object);
}

uint64_t wrp_object_handle(const wrp_object *object) {
    return object ? (uintptr_t)object->built : 0;
}
