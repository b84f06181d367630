#include "engine/base/checked.h"
#include "engine/graph/buffer.h"

#include <stdlib.h>

static uintptr_t end_of(const wrp_buffer *buffer) {
    return (uintptr_t)buffer->memory + buffer->size;
}

/* Of two that start together the larger comes first, and of two alike the one that owns the memory. */
static int by_address(const void *left, const void *right) {
    const wrp_buffer *a = *(wrp_buffer *const *)left, *b = *(wrp_buffer *const *)right;
    if (a->memory != b->memory) return WRP_COMPARE((uintptr_t)a->memory, (uintptr_t)b->memory);
    return a->size != b->size ? WRP_COMPARE(b->size, a->size) : WRP_COMPARE(a->wrapped, b->wrapped);
}

wrp_status wrp_buffer_census_take(wrp_buffer_census *census, wrp_device *device, wrp_error *err) {
    bool have_memory = true;
    *census = (wrp_buffer_census){.device = device};
    pthread_mutex_lock(&device->lock);
    for (wrp_buffer *buffer = device->newest_buffer; have_memory && buffer; buffer = buffer->older) {
        have_memory = WRP_LIST_RESERVE(wrp_device_allocator(device), census->buffers, 1);
        if (have_memory && wrp_refcount_raise_unless_gone(&buffer->references))
            census->buffers.items[census->buffers.count++] = buffer;
    }
    pthread_mutex_unlock(&device->lock);
    if (!have_memory) return WRP_FAIL_NO_MEMORY(err, "following stored pointers");
    WRP_LIST_SORT(census->buffers, by_address);
    size_t kept = 0;
    WRP_EACH (buffer, census->buffers) {
        if (kept && end_of(*buffer) <= end_of(census->buffers.items[kept - 1]))
            wrp_buffer_release(*buffer);
        else
            census->buffers.items[kept++] = *buffer;
    }
    census->buffers.count = kept;
    return WRP_OK;
}

wrp_buffer *wrp_buffer_census_find(const wrp_buffer_census *census, uint64_t address) {
    size_t after = 0;
    for (size_t end = census->buffers.count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if ((uintptr_t)census->buffers.items[middle]->memory <= address)
            after = middle + 1;
        else
            end = middle;
    }
    return after && address < end_of(census->buffers.items[after - 1]) ? census->buffers.items[after - 1] : NULL;
}

void wrp_buffer_census_deinit(wrp_buffer_census *census) {
    if (!census->device) return;
    WRP_EACH (buffer, census->buffers) wrp_buffer_release(*buffer);
    WRP_LIST_DESTROY(wrp_device_allocator(census->device), census->buffers);
}
