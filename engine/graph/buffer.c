#include "engine/graph/buffer.h"

#include "engine/base/checked.h"

static wrp_status create_empty(wrp_device *device, wrp_buffer **out, wrp_error *err) {
    *out = wrp_block_create_zero(wrp_device_allocator(device), sizeof **out);
    if (!*out) return WRP_FAIL_NO_MEMORY(err, "a buffer");
    (*out)->references = 1;
    (*out)->device = wrp_device_retain(device);
    return WRP_OK;
}

static void enlist(wrp_buffer *buffer) {
    wrp_device *device = buffer->device;
    if (!buffer->size) return;
    pthread_mutex_lock(&device->lock);
    buffer->older = device->newest_buffer;
    if (buffer->older) buffer->older->newer = buffer;
    device->newest_buffer = buffer;
    pthread_mutex_unlock(&device->lock);
}

static wrp_status allocate(wrp_device *device, uint64_t size, uint64_t flags, void **out, wrp_error *err) {
    const wrp_backend *backend = device->backend;
    if (flags & WRP_ALLOC_HOST && backend->driver) return backend->driver->allocate_host(device, size, out, err);
    return backend->allocate(device, size, !(flags & WRP_ALLOC_UNINITIALIZED), out, err);
}

static void free_memory(const wrp_buffer *buffer) {
    const wrp_backend *backend = buffer->device->backend;
    if (buffer->on_host && backend->driver)
        backend->driver->free_host(buffer->device, buffer->memory);
    else
        backend->free(buffer->device, buffer->memory, buffer->size);
}

wrp_status wrp_buffer_create(wrp_device *device, uint64_t size, uint64_t flags, wrp_buffer **out, wrp_error *err) {
    WRP_TRY(create_empty(device, out, err));
    void *memory = NULL;
    wrp_status status = size ? allocate(device, size, flags, &memory, err) : WRP_OK;
    if (status != WRP_OK) {
        wrp_buffer_release(*out);
        *out = NULL;
        return status;
    }
    (*out)->memory = memory;
    (*out)->size = size;
    (*out)->on_host = flags & WRP_ALLOC_HOST;
    enlist(*out);
    return WRP_OK;
}

wrp_status wrp_buffer_wrap(wrp_device *device, void *memory, uint64_t size, void (*on_release)(void *user), void *user,
                           wrp_buffer **out, wrp_error *err) {
    WRP_REQUIRE(out, err);
    *out = NULL;
    WRP_REQUIRE(device, err);
    if (size > INT64_MAX || (size && !memory) || !wrp_fits((uintptr_t)memory, size, UINTPTR_MAX))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%" PRIu64 " bytes at %p cannot be memory", size, memory);
    if (size && device->backend->driver) WRP_TRY(device->backend->driver->check_memory(device, memory, size, err));
    WRP_TRY(create_empty(device, out, err));
    (*out)->memory = size ? memory : NULL;
    (*out)->size = size;
    (*out)->wrapped = true;
    (*out)->on_release = on_release;
    (*out)->user = user;
    enlist(*out);
    return WRP_OK;
}

wrp_buffer *wrp_buffer_retain(wrp_buffer *buffer) {
    if (buffer) wrp_refcount_raise(&buffer->references);
    return buffer;
}

static bool covers(const wrp_handle_run *whole, const wrp_handle_run *part) {
    uint64_t along = part->address - whole->address;
    return whole->buffer == part->buffer && whole->kind == part->kind && along % whole->step == 0 &&
           (part->count == 1 || part->step == whole->step) && wrp_fits(along / whole->step, part->count, whole->count);
}

wrp_status wrp_buffer_declare(wrp_buffer *buffer, wrp_handle_run run, bool may_be_known, wrp_error *err) {
    wrp_device *device = buffer->device;
    bool known = false;
    pthread_mutex_lock(&device->lock);
    buffer->holds_handles = true;
    for (size_t i = 0; may_be_known && !known && i < device->declarations.count; i++)
        known = covers(&device->declarations.items[i], &run);
    if (!known) known = WRP_LIST_PUSH(wrp_device_allocator(device), device->declarations, run);
    pthread_mutex_unlock(&device->lock);
    return known ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "a declaration of handles");
}

static void forget_declarations(const wrp_buffer *buffer) {
    wrp_device *device = buffer->device;
    size_t kept = 0;
    WRP_EACH (run, device->declarations)
        if (run->buffer != buffer) device->declarations.items[kept++] = *run;
    device->declarations.count = kept;
}

static void strike_off(const wrp_buffer *buffer) {
    wrp_device *device = buffer->device;
    if (!buffer->size) return;
    pthread_mutex_lock(&device->lock);
    if (buffer->older) buffer->older->newer = buffer->newer;
    *(buffer->newer ? &buffer->newer->older : &device->newest_buffer) = buffer->older;
    if (buffer->holds_handles) forget_declarations(buffer);
    pthread_mutex_unlock(&device->lock);
}

void wrp_buffer_release(wrp_buffer *buffer) {
    if (!buffer || !wrp_refcount_drop(&buffer->references)) return;
    wrp_device *device = buffer->device;
    strike_off(buffer);
    wrp_device_quiesce(device);
    if (buffer->on_release) buffer->on_release(buffer->user);
    if (buffer->memory && !buffer->wrapped) free_memory(buffer);
    wrp_block_destroy(wrp_device_allocator(device), buffer, sizeof *buffer);
    wrp_device_release(device);
}

uint64_t wrp_buffer_size(const wrp_buffer *buffer) {
    return buffer ? buffer->size : 0;
}

void *wrp_buffer_pointer(const wrp_buffer *buffer) {
    return buffer ? buffer->memory : NULL;
}
