#include "engine/graph/declarations.h"

#include "engine/graph/object.h"
#include "engine/graph/stored.h"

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

/* A slot of handles with a step runs to the end of its region, and merging may yet lengthen that of wrapped memory.
 * Wherever that would mark too much, each handle gets a slot of its own. */
static bool add_slots(wrp_plan *plan, size_t region, wrp_handle_run run) {
    if (!run.count) return true;
    if (run.kind != WRP_STORED_HANDLE)
        return WRP_LIST_PUSH(wrp_plan_allocator(plan), plan->program.slots,
                             (wrp_handle_slot){{(int32_t)region, run.address},
                                               run.step,
                                               run.count,
                                               .holds_pointers = true,
                                               .starts_arrays = run.kind == WRP_STORED_ARRAY});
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

static wrp_status add_slots_from(wrp_plan *plan, size_t first_region, wrp_error *err) {
    bool have_memory = true;
    pthread_mutex_lock(&plan->device->lock);
    WRP_EACH (run, plan->device->declarations)
        for (size_t region = first_region; have_memory && region < plan->placements.count; region++)
            have_memory = add_slots(plan, region, part_inside(plan, region, *run));
    pthread_mutex_unlock(&plan->device->lock);
    return have_memory ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "the handle slots");
}

typedef struct adoption {
    wrp_plan *plan;
    wrp_word_window window;
    wrp_buffer_census census; /* taken at the first pointer */
    wrp_error *err;
} adoption;

/* In these two, a number that leads nowhere may yet be overwritten, so it is saving that refuses it. */
static wrp_status adopt_handle(adoption *work, uint64_t handle) {
    uint32_t index;
    if (wrp_plan_find_object(work->plan, handle) != WRP_MAP_ABSENT) return WRP_OK;
    wrp_object *object = wrp_object_find(work->plan->device, handle);
    wrp_status status = object ? wrp_plan_use_object(work->plan, object, &index, work->err) : WRP_OK;
    wrp_object_release(object);
    return status;
}

static wrp_status adopt_pointer(adoption *work, uint64_t address) {
    wrp_ref unused;
    if (!work->census.device) WRP_TRY(wrp_buffer_census_take(&work->census, work->plan->device, work->err));
    /* The type that is kept there is not known, so a load keeps the alignment of any. */
    return wrp_plan_refer(work->plan, wrp_buffer_census_find(&work->census, address), 0, sizeof(uint64_t), &unused,
                          work->err);
}

static wrp_status adopt_slot(adoption *work, wrp_handle_slot slot) {
    wrp_ref place = slot.first;
    for (uint64_t left = wrp_slot_count(&work->plan->program, &slot), word; left--; place.offset += slot.step) {
        WRP_TRY(wrp_word_get(&work->window, place, &word, work->err));
        if (word) WRP_TRY((slot.holds_pointers ? adopt_pointer : adopt_handle)(work, word));
    }
    return WRP_OK;
}

static wrp_status adopt_all(adoption *work) {
    wrp_plan *plan = work->plan;
    for (size_t known_regions = 0, slot = 0; known_regions < plan->placements.count;) {
        WRP_TRY(add_slots_from(plan, known_regions, work->err));
        known_regions = plan->placements.count;
        for (; slot < plan->program.slots.count; slot++) WRP_TRY(adopt_slot(work, plan->program.slots.items[slot]));
    }
    return WRP_OK;
}

wrp_status wrp_plan_adopt_handles(wrp_plan *plan, wrp_error *err) {
    adoption work; /* not zeroed, since every eager launch comes here */
    work.plan = plan;
    work.census = (wrp_buffer_census){0};
    work.err = err;
    wrp_word_window_init(&work.window, plan);
    wrp_status status = adopt_all(&work);
    wrp_buffer_census_deinit(&work.census);
    return status;
}

void wrp_device_await_stored(wrp_device *device) {
    pthread_mutex_lock(&device->lock);
    bool has_any = device->declarations.count;
    pthread_mutex_unlock(&device->lock);
    if (has_any) wrp_device_quiesce(device);
}

static wrp_status check_declaration(const wrp_plan *plan, size_t region, wrp_handle_run run, wrp_error *err) {
    for (uint64_t i = 0; i < run.count; i++) {
        wrp_ref place = {(int32_t)region, run.address + i * run.step};
        if (!wrp_holds_handle(&plan->program, place) ||
            wrp_holds_pointer(&plan->program, place) != (run.kind != WRP_STORED_HANDLE))
            return WRP_FAIL(err, WRP_UNSUPPORTED,
                            "region %" PRIu32 " holds %s that the capture did not know of; declare them before it ends",
                            plan->program.regions.items[region].id,
                            run.kind == WRP_STORED_HANDLE ? "handles" : "pointers");
    }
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

static wrp_status declare_slot(const wrp_plan *plan, const wrp_handle_slot *slot, bool may_be_known, wrp_error *err) {
    const wrp_placement *placement = &plan->placements.items[slot->first.region];
    wrp_buffer *buffer = placement->rebound ? placement->rebound : plan->buffers.items[placement->first_buffer];
    wrp_handle_run run = {buffer, (uintptr_t)wrp_plan_address(plan, slot->first), WRP_MAX(slot->step, WRP_HANDLE_SIZE),
                          wrp_slot_count(&plan->program, slot),
                          slot->starts_arrays    ? WRP_STORED_ARRAY
                          : slot->holds_pointers ? WRP_STORED_POINTER
                                                 : WRP_STORED_HANDLE};
    return wrp_buffer_declare(buffer, run, may_be_known, err);
}

wrp_status wrp_plan_declare_slots(wrp_plan *plan, size_t region, wrp_error *err) {
    /* All at once, since pointers may lead from this region to any other. */
    bool declares_all = !plan->has_lent;
    if (!declares_all && !plan->placements.items[region].rebound) return WRP_OK;
    WRP_EACH (slot, plan->program.slots)
        if (declares_all || slot->first.region == (int32_t)region)
            WRP_TRY(declare_slot(plan, slot, !declares_all || !plan->loaded, err));
    return WRP_OK;
}
