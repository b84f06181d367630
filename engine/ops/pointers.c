#include "engine/ops/pointers.h"

#include "engine/ops/array_arguments.h"

wrp_ref wrp_saved_pointer_target(const wrp_program *program, uint64_t number) {
    const wrp_region *regions = program->regions.items;
    size_t low = 0, high = program->regions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (regions[middle].flat_start + regions[middle].size < number)
            low = middle + 1;
        else
            high = middle;
    }
    if (!number || low == program->regions.count) return WRP_NO_REF;
    return (wrp_ref){(int32_t)low, number - 1 - regions[low].flat_start};
}

static wrp_status fail_at(const wrp_program *program, wrp_ref place, wrp_status status, const char *why,
                          wrp_error *err) {
    const wrp_region *region = &program->regions.items[place.region];
    wrp_error_set(err, status, "region %" PRIu32 ", offset %" PRIu64 ": %s", region->id, place.offset, why);
    if (status == WRP_MALFORMED) wrp_error_prefix(err, "at byte %" PRIu64, region->contents_at + place.offset);
    return status;
}

static wrp_status check_array(const wrp_program *program, wrp_contents contents, wrp_ref place, wrp_status status,
                              wrp_error *err) {
    wrp_array array;
    /* A region of wrapped memory may end within one. */
    if (!wrp_fits(place.offset, sizeof array, program->regions.items[place.region].size)) return WRP_OK;
    WRP_TRY(contents.read(contents.user, place, &array, sizeof array, err));
    wrp_ref grad = {place.region, place.offset + offsetof(wrp_array, grad)};
    wrp_handle_places inside = wrp_handles_within(program, place, sizeof array);
    /* Relocating one would undo the check below. */
    if (inside.items[inside.count - 1].offset > grad.offset)
        return fail_at(program, place, status, "a pointer or handle lies over the shape of the array there", err);
    if (array.grad && !wrp_holds_pointer(program, grad))
        return fail_at(program, place, status, "the gradient of the array there is not marked as a pointer", err);
    const void *pointers[] = {array.data, array.grad};
    for (size_t i = 0; i < WRP_COUNT_OF(pointers); i++) {
        wrp_ref target = wrp_saved_pointer_target(program, (uintptr_t)pointers[i]);
        if (wrp_ref_present(target) && !wrp_array_is_inside(program, &array, target))
            return fail_at(program, place, status,
                           "the array that is stored there overruns the memory that it points into", err);
    }
    return WRP_OK;
}

wrp_status wrp_pointers_check(const wrp_program *program, wrp_contents contents, wrp_status status, wrp_error *err) {
    WRP_EACH (place, program->pointers) {
        uint64_t number;
        WRP_TRY(contents.read(contents.user, *place, &number, sizeof number, err));
        if (number && !wrp_ref_present(wrp_saved_pointer_target(program, number)))
            return fail_at(program, *place, status, "the pointer that is stored there leads past the last region", err);
    }
    WRP_EACH (slot, program->slots)
        for (uint64_t i = 0; slot->starts_arrays && i < wrp_slot_count(program, slot); i++)
            WRP_TRY(check_array(program, contents, (wrp_ref){slot->first.region, slot->first.offset + i * slot->step},
                                status, err));
    return WRP_OK;
}
