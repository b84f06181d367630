#include "engine/graph/borrow.h"

#include "engine/graph/declarations.h"

/* The buffers that overlap to make up a region. */
typedef struct parts {
    size_t count;
    wrp_buffer *items[];
} parts;

static size_t size_of_parts(size_t count) {
    return sizeof(parts) + count * sizeof(wrp_buffer *);
}

static void release_parts(void *user) {
    parts *held = user;
    wrp_allocator allocator = *wrp_device_allocator(held->items[0]->device);
    WRP_EACH (buffer, *held) wrp_buffer_release(*buffer);
    wrp_block_destroy(&allocator, held, size_of_parts(held->count));
}

static wrp_status wrap_parts(const wrp_plan *plan, size_t region, wrp_buffer **out, wrp_error *err) {
    const wrp_placement *placement = &plan->placements.items[region];
    parts *held = wrp_block_create(wrp_plan_allocator(plan), size_of_parts(placement->buffer_count), _Alignof(parts));
    if (!held) return WRP_FAIL_NO_MEMORY(err, "a buffer");
    held->count = placement->buffer_count;
    for (size_t i = 0; i < held->count; i++)
        held->items[i] = wrp_buffer_retain(plan->buffers.items[placement->first_buffer + i]);
    wrp_status status =
        wrp_buffer_wrap(plan->device, placement->address + placement->lead,
                        plan->program.regions.items[region].size - placement->lead, release_parts, held, out, err);
    if (status == WRP_OK)
        (*out)->on_host = plan->program.regions.items[region].on_host;
    else
        release_parts(held);
    return status;
}

static wrp_status find_buffer(const wrp_plan *plan, size_t region, wrp_buffer **out, wrp_error *err) {
    const wrp_placement *placement = &plan->placements.items[region];
    if (!placement->rebound && placement->buffer_count > 1) return wrap_parts(plan, region, out, err);
    *out = wrp_buffer_retain(placement->rebound ? placement->rebound : plan->buffers.items[placement->first_buffer]);
    return WRP_OK;
}

wrp_status wrp_plan_lend(wrp_plan *plan, size_t region, wrp_loan *loan, wrp_error *err) {
    wrp_placement *placement = &plan->placements.items[region];
    *loan = (wrp_loan){0};
    WRP_TRY(wrp_plan_declare_slots(plan, region, err));
    WRP_TRY(find_buffer(plan, region, &loan->buffer, err));
    loan->start = (uintptr_t)placement->address - (uintptr_t)loan->buffer->memory;
    placement->sealed = false;
    plan->has_lent = true;
    return WRP_OK;
}
