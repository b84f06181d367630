#include "engine/ops/handles.h"

#include "engine/ops/objects.h"

#include <stdlib.h>

int wrp_refs_compare(const void *left, const void *right) {
    const wrp_ref *a = left, *b = right;
    return a->region != b->region ? WRP_COMPARE(a->region, b->region) : WRP_COMPARE(a->offset, b->offset);
}

/* How many handles start before a place. */
static size_t count_before(const wrp_program *program, wrp_ref place) {
    size_t low = 0, high = program->handles.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (wrp_refs_compare(&program->handles.items[middle], &place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

wrp_handle_places wrp_handles_within(const wrp_program *program, wrp_ref start, uint64_t size) {
    if (!size || !program->handles.count) return (wrp_handle_places){0};
    size_t first =
        count_before(program, (wrp_ref){start.region, start.offset - WRP_MIN(start.offset, WRP_HANDLE_SIZE - 1)});
    return (wrp_handle_places){program->handles.items + first,
                               count_before(program, (wrp_ref){start.region, start.offset + size}) - first};
}

bool wrp_holds_handle(const wrp_program *program, wrp_ref place) {
    size_t at = count_before(program, place);
    return at < program->handles.count && wrp_refs_compare(&program->handles.items[at], &place) == 0;
}

bool wrp_holds_pointer(const wrp_program *program, wrp_ref place) {
    return program->pointers.count &&
           bsearch(&place, program->pointers.items, program->pointers.count, sizeof place, wrp_refs_compare);
}

static int by_region(const void *left, const void *right) {
    return WRP_COMPARE(((const wrp_ref *)left)->region, ((const wrp_ref *)right)->region);
}

bool wrp_region_holds_pointers(const wrp_program *program, size_t region) {
    wrp_ref start = {(int32_t)region, 0};
    return program->pointers.count &&
           bsearch(&start, program->pointers.items, program->pointers.count, sizeof start, by_region);
}

uint64_t wrp_slot_count(const wrp_program *program, const wrp_handle_slot *slot) {
    uint64_t room = program->regions.items[slot->first.region].size - slot->first.offset - WRP_HANDLE_SIZE;
    return slot->most ? slot->most : slot->step ? room / slot->step + 1 : 1;
}

static wrp_status fail_at_slot(const wrp_handle_slot *slot, wrp_status status, wrp_error *err) {
    if (slot->position) wrp_error_prefix(err, "handle slot at byte %" PRIu64, slot->position);
    return status;
}

/* It blames the last of those that mark the place. */
static wrp_status fail_at_place(const wrp_program *program, wrp_ref place, wrp_status status, wrp_error *err) {
    const wrp_handle_slot *blamed = program->slots.items;
    WRP_EACH (slot, program->slots) {
        uint64_t along = place.offset - slot->first.offset;
        if (slot->first.region == place.region && slot->first.offset <= place.offset &&
            (slot->step ? along % slot->step == 0 && along / slot->step < wrp_slot_count(program, slot) : !along))
            blamed = slot;
    }
    return fail_at_slot(blamed, status, err);
}

static wrp_status list_slots(wrp_program *program, wrp_error *err) {
    uint64_t total = 0, limit = program->limits.handles;
    WRP_EACH (slot, program->slots) {
        if (!wrp_fits(total, wrp_slot_count(program, slot), limit))
            return fail_at_slot(
                slot, WRP_FAIL(err, WRP_OVER_LIMIT, "too many stored handles; the limit handles is %" PRIu64, limit),
                err);
        total += wrp_slot_count(program, slot);
    }
    if (!WRP_LIST_RESERVE(&program->arena.allocator, program->handles, total))
        return WRP_FAIL_NO_MEMORY(err, "the stored handles");
    WRP_EACH (slot, program->slots)
        for (uint64_t i = 0, count = wrp_slot_count(program, slot); i < count; i++)
            program->handles.items[program->handles.count++] =
                (wrp_ref){slot->first.region, slot->first.offset + i * slot->step};
    return WRP_OK;
}

/* Translating such a handle would change indices or positions that have already been checked and built on. */
static wrp_status check_objects(const wrp_program *program, wrp_status status, wrp_error *err) {
    WRP_EACH (object, program->objects) {
        const wrp_object_kind *kind = &wrp_object_kinds[object->shape.type];
        for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++) {
            wrp_handle_places over =
                wrp_handles_within(program, object->arrays[which], wrp_object_array_size(&object->shape, which));
            if (!over.count) continue;
            wrp_error_set(err, status, "a handle slot lies over the %s of a %s", kind->array_names[which], kind->name);
            return fail_at_place(program, over.items[0], status, err);
        }
    }
    return WRP_OK;
}

/* The list of handles is still in the order of the slots. */
static wrp_status index_pointers(wrp_program *program, wrp_status status, wrp_error *err) {
    const wrp_ref *place = program->handles.items;
    WRP_EACH (slot, program->slots)
        for (uint64_t left = wrp_slot_count(program, slot); left--; place++)
            if (slot->holds_pointers && !WRP_LIST_PUSH(&program->arena.allocator, program->pointers, *place))
                return WRP_FAIL_NO_MEMORY(err, "the stored pointers");
    WRP_LIST_SORT(program->pointers, wrp_refs_compare);
    place = program->handles.items;
    WRP_EACH (slot, program->slots)
        for (uint64_t left = wrp_slot_count(program, slot); left--; place++)
            if (!slot->holds_pointers && wrp_holds_pointer(program, *place))
                return fail_at_slot(slot,
                                    WRP_FAIL(err, status,
                                             "offset %" PRIu64 " of region %" PRIu32
                                             " is to hold both a handle and a pointer",
                                             place->offset, wrp_program_region_id(program, *place)),
                                    err);
    uint64_t flat_start = 0;
    WRP_EACH (region, program->regions) region->flat_start = flat_start, flat_start += region->size;
    return WRP_OK;
}

wrp_status wrp_handles_index(wrp_program *program, wrp_status status, wrp_error *err) {
    WRP_TRY(list_slots(program, err));
    WRP_TRY(index_pointers(program, status, err));
    WRP_LIST_SORT(program->handles, wrp_refs_compare);
    size_t kept = 0;
    WRP_EACH (place, program->handles) {
        const wrp_ref *previous = kept ? &program->handles.items[kept - 1] : NULL;
        if (previous && wrp_refs_compare(previous, place) == 0) continue;
        if (previous && previous->region == place->region && place->offset - previous->offset < WRP_HANDLE_SIZE)
            return fail_at_place(program, *place,
                                 WRP_FAIL(err, status, "two handles overlap at offset %" PRIu64 " of region %" PRIu32,
                                          place->offset, wrp_program_region_id(program, *place)),
                                 err);
        program->handles.items[kept++] = *place;
    }
    program->handles.count = kept;
    return check_objects(program, status, err);
}
