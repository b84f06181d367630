/* Objects in a plan, and handles that are stored in memory. */
#include "engine/format/objects.h"
#include "engine/graph/object.h"
#include "engine/graph/view.h"

uint32_t wrp_plan_find_object(const wrp_plan *plan, uint64_t handle) {
    return wrp_map_find(&plan->object_by_handle, handle, (wrp_bytes){0});
}

wrp_status wrp_plan_hold_object(wrp_plan *plan, wrp_object *object, wrp_error *err) {
    const wrp_allocator *allocator = wrp_plan_allocator(plan);
    if (!WRP_LIST_RESERVE(allocator, plan->objects, 1) ||
        !wrp_map_add(&plan->object_by_handle, allocator, wrp_object_handle(object), (wrp_bytes){0},
                     (uint32_t)plan->objects.count))
        return WRP_FAIL_NO_MEMORY(err, "the object table");
    plan->objects.items[plan->objects.count++] = wrp_object_retain(object);
    return WRP_OK;
}

wrp_status wrp_plan_use_object(wrp_plan *plan, wrp_object *object, uint32_t *index, wrp_error *err) {
    if (object->device != plan->device) return wrp_refuse_other_device("its object", WRP_INVALID_ARGUMENT, err);
    *index = wrp_plan_find_object(plan, wrp_object_handle(object));
    if (*index != WRP_MAP_ABSENT) return WRP_OK;
    *index = (uint32_t)plan->objects.count;
    wrp_object_entry entry = {.shape = object->shape};
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++)
        WRP_TRY(wrp_plan_refer(plan, object->arrays[which].buffer, object->arrays[which].offset, sizeof(float),
                               &entry.arrays[which], err));
    if (!WRP_LIST_PUSH(wrp_plan_allocator(plan), plan->program.objects, entry))
        return WRP_FAIL_NO_MEMORY(err, "the object table");
    return wrp_plan_hold_object(plan, object, err);
}

wrp_status wrp_declare_handles(wrp_view slots, wrp_error *err) {
    if (!slots.buffer) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the view of handles has no buffer");
    wrp_device *device = slots.buffer->device;
    WRP_TRY_AT(wrp_view_check(&slots, device, err), err, "the view of handles");
    wrp_handle_run run = {slots.buffer, (uintptr_t)slots.buffer->memory + slots.offset, wrp_element_stride(&slots),
                          wrp_element_count(&slots), WRP_STORED_HANDLE};
    if (slots.rank != 1 || slots.type != WRP_U64 || slots.lanes != 1 || (int64_t)run.step < (int64_t)sizeof(uint64_t))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "handles must be u64, at rank 1, with a stride of 8 or more");
    bool known = !run.count;
    pthread_mutex_lock(&device->lock);
    slots.buffer->holds_handles = true;
    WRP_EACH (earlier, device->declarations) known |= memcmp(earlier, &run, sizeof run) == 0;
    if (!known) known = WRP_LIST_PUSH(wrp_device_allocator(device), device->declarations, run);
    pthread_mutex_unlock(&device->lock);
    return known ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "a declaration of handles");
}

/* The handles of a declaration that lie wholly inside a region, with `address` now an offset there. */
static wrp_handle_run part_inside(const wrp_plan *plan, size_t region, wrp_handle_run run) {
    const wrp_placement *placement = &plan->placements.items[region];
    uint64_t base = (uintptr_t)placement->address, begin = base + placement->lead,
             end = base + plan->program.regions.items[region].size;
    uint64_t skipped = run.address < begin ? (begin - run.address + run.step - 1) / run.step : 0;
    if (skipped >= run.count || run.address + skipped * run.step + WRP_HANDLE_SIZE > end) return (wrp_handle_run){0};
    uint64_t first = run.address + skipped * run.step;
    return (wrp_handle_run){run.buffer, first - base, run.step,
                            WRP_MIN(run.count - skipped, (end - WRP_HANDLE_SIZE - first) / run.step + 1), run.kind};
}

/* A slot with a step runs to the end of its region, and merging may yet lengthen that of wrapped memory. Wherever that
 * would mark too much, each handle gets a slot of its own. */
static bool add_slots(wrp_plan *plan, size_t region, wrp_handle_run run) {
    const wrp_buffer *buffer = plan->buffers.items[region];
    bool runs_to_the_end = run.count > 1 && !buffer->wrapped &&
                           !wrp_fits(run.address + run.count * run.step, WRP_HANDLE_SIZE, buffer->size);
    for (uint64_t i = 0; i < (runs_to_the_end ? 1 : run.count); i++)
        if (!WRP_LIST_PUSH(wrp_plan_allocator(plan), plan->program.slots,
                           (wrp_handle_slot){.first = {(int32_t)region, run.address + i * run.step},
                                             .step = runs_to_the_end ? run.step : 0}))
            return false;
    return true;
}

/* A number that is no handle may yet be overwritten, so it is saving that refuses it. */
static wrp_status adopt_handle(wrp_plan *plan, wrp_ref place, wrp_error *err) {
    uint64_t handle;
    uint32_t index;
    WRP_TRY(wrp_plan_read(plan, place, &handle, sizeof handle, err));
    if (!handle || wrp_plan_find_object(plan, handle) != WRP_MAP_ABSENT) return WRP_OK;
    wrp_object *object = wrp_object_find(plan->device, handle);
    wrp_status status = object ? wrp_plan_use_object(plan, object, &index, err) : WRP_OK;
    wrp_object_release(object);
    return status;
}

wrp_status wrp_plan_adopt_handles(wrp_plan *plan, wrp_error *err) {
    bool have_memory = true;
    pthread_mutex_lock(&plan->device->lock);
    WRP_EACH (run, plan->device->declarations)
        for (size_t region = 0; have_memory && region < plan->placements.count; region++)
            have_memory = add_slots(plan, region, part_inside(plan, region, *run));
    pthread_mutex_unlock(&plan->device->lock);
    if (!have_memory) return WRP_FAIL_NO_MEMORY(err, "the handle slots");
    WRP_EACH (slot, plan->program.slots) {
        uint64_t size = plan->program.regions.items[slot->first.region].size;
        for (wrp_ref place = slot->first; wrp_fits(place.offset, WRP_HANDLE_SIZE, size);
             place.offset += slot->step ? slot->step : size)
            WRP_TRY(adopt_handle(plan, place, err));
    }
    return WRP_OK;
}

static wrp_status check_declaration(const wrp_plan *plan, size_t region, wrp_handle_run run, wrp_error *err) {
    for (uint64_t i = 0; i < run.count; i++)
        if (!wrp_holds_handle(&plan->program, (wrp_ref){(int32_t)region, run.address + i * run.step}))
            return WRP_FAIL(err, WRP_UNSUPPORTED,
                            "region %" PRIu32
                            " holds handles that the capture did not know of; declare them before it ends",
                            plan->program.regions.items[region].id);
    return WRP_OK;
}

wrp_status wrp_plan_check_declarations(const wrp_plan *plan, wrp_error *err) {
    wrp_status status = WRP_OK;
    pthread_mutex_lock(&plan->device->lock);
    WRP_EACH (run, plan->device->declarations)
        for (size_t region = 0; status == WRP_OK && region < plan->placements.count; region++)
            status = check_declaration(plan, region, part_inside(plan, region, *run), err);
    pthread_mutex_unlock(&plan->device->lock);
    return status;
}

wrp_status wrp_plan_vet_handles(const wrp_plan *plan, wrp_ref start, void *bytes, size_t size, bool for_file,
                                wrp_error *err) {
    wrp_handle_places places = wrp_handles_within(&plan->program, start, size);
    WRP_EACH (place, places) {
        uint64_t handle, first = WRP_MAX(place->offset, start.offset);
        size_t shared = WRP_MIN(place->offset + sizeof handle, start.offset + size) - first;
        uint8_t *in_handle = (uint8_t *)&handle + (first - place->offset),
                *in_span = (uint8_t *)bytes + (first - start.offset);
        WRP_TRY(wrp_plan_read(plan, *place, &handle, sizeof handle, err));
        if (!for_file) memcpy(in_handle, in_span, shared);
        if (!handle) continue;
        uint32_t object = wrp_plan_find_object(plan, handle);
        if (object == WRP_MAP_ABSENT)
            return WRP_FAIL(err, for_file ? WRP_UNSUPPORTED : WRP_INVALID_ARGUMENT,
                            "region %" PRIu32 ", offset %" PRIu64 ": handle 0x%" PRIx64
                            " belongs to no object of this graph",
                            wrp_program_region_id(&plan->program, *place), place->offset, handle);
        handle = wrp_saved_handle(object);
        if (for_file) memcpy(in_span, in_handle, shared);
    }
    return WRP_OK;
}
