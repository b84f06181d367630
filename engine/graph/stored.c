#include "engine/graph/stored.h"

#include "engine/format/objects.h"
#include "engine/graph/object.h"
#include "engine/ops/pointers.h"

void wrp_word_window_init(wrp_word_window *window, const wrp_plan *plan) {
    window->plan = plan;
    window->start = WRP_NO_REF;
    window->size = 0;
    window->is_changed = false;
}

wrp_status wrp_word_window_flush(wrp_word_window *window, wrp_error *err) {
    if (!window->is_changed) return WRP_OK;
    window->is_changed = false;
    return wrp_plan_write(window->plan, window->start, window->bytes, window->size, err);
}

wrp_status wrp_word_get(wrp_word_window *window, wrp_ref place, uint64_t *word, wrp_error *err) {
    const wrp_plan *plan = window->plan;
    if (place.region != window->start.region || place.offset < window->start.offset ||
        !wrp_fits(place.offset - window->start.offset, sizeof *word, window->size)) {
        WRP_TRY(wrp_word_window_flush(window, err));
        uint64_t left = plan->program.regions.items[place.region].size - place.offset;
        window->start = place;
        window->size = plan->device->backend->driver ? WRP_MIN(left, sizeof window->bytes) : sizeof *word;
        WRP_TRY(wrp_plan_read(plan, place, window->bytes, window->size, err));
    }
    memcpy(word, window->bytes + (place.offset - window->start.offset), sizeof *word);
    return WRP_OK;
}

void wrp_word_replace(wrp_word_window *window, wrp_ref place, uint64_t word) {
    memcpy(window->bytes + (place.offset - window->start.offset), &word, sizeof word);
    window->is_changed = true;
}

wrp_status wrp_resolver_init(wrp_resolver *resolver, const wrp_plan *plan, wrp_arena *arena, wrp_error *err) {
    *resolver = (wrp_resolver){.plan = plan};
    if (!plan->program.pointers.count) return WRP_OK;
    wrp_extents *extents = &resolver->extents;
    WRP_TRY(wrp_extents_find(plan, arena, extents, err));
    size_t kept = 0;
    WRP_EACH (extent, *extents)
        if (!kept || extent->end > extents->items[kept - 1].end) extents->items[kept++] = *extent;
    extents->count = kept;
    return WRP_OK;
}

wrp_ref wrp_resolver_find(const wrp_resolver *resolver, uint64_t address) {
    size_t after = 0;
    for (size_t end = resolver->extents.count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (resolver->extents.items[middle].begin <= address)
            after = middle + 1;
        else
            end = middle;
    }
    if (!after || address >= resolver->extents.items[after - 1].end) return WRP_NO_REF;
    size_t region = resolver->extents.items[after - 1].region;
    return (wrp_ref){(int32_t)region, address - (uintptr_t)resolver->plan->placements.items[region].address};
}

/* 0 if it leads to nothing of the plan's. */
static uint64_t number_in_file(const wrp_resolver *resolver, uint64_t word, bool is_pointer) {
    if (is_pointer) return wrp_saved_pointer(&resolver->plan->program, wrp_resolver_find(resolver, word));
    uint32_t object = wrp_plan_find_object(resolver->plan, word);
    return object == WRP_MAP_ABSENT ? 0 : wrp_saved_handle(object);
}

wrp_status wrp_resolver_vet(const wrp_resolver *resolver, wrp_ref start, void *bytes, size_t size, bool for_file,
                            wrp_error *err) {
    const wrp_program *program = &resolver->plan->program;
    wrp_handle_places places = wrp_handles_within(program, start, size);
    WRP_EACH (place, places) {
        uint64_t word, first = WRP_MAX(place->offset, start.offset);
        size_t shared = WRP_MIN(place->offset + sizeof word, start.offset + size) - first;
        uint8_t *in_word = (uint8_t *)&word + (first - place->offset),
                *in_span = (uint8_t *)bytes + (first - start.offset);
        if (shared < sizeof word) WRP_TRY(wrp_plan_read(resolver->plan, *place, &word, sizeof word, err));
        memcpy(in_word, in_span, shared);
        if (!word) continue;
        bool is_pointer = wrp_holds_pointer(program, *place);
        uint64_t number = number_in_file(resolver, word, is_pointer);
        if (!number)
            return WRP_FAIL(err, for_file ? WRP_UNSUPPORTED : WRP_INVALID_ARGUMENT,
                            "region %" PRIu32 ", offset %" PRIu64 ": %s 0x%" PRIx64 " %s of this graph",
                            wrp_program_region_id(program, *place), place->offset, is_pointer ? "pointer" : "handle",
                            word, is_pointer ? "leads to no memory" : "belongs to no object");
        word = number;
        if (for_file) memcpy(in_span, in_word, shared);
    }
    return WRP_OK;
}

static wrp_status read_for_file(void *resolver, wrp_ref start, void *data, size_t size, wrp_error *err) {
    WRP_TRY(wrp_plan_read(((const wrp_resolver *)resolver)->plan, start, data, size, err));
    return wrp_resolver_vet(resolver, start, data, size, true, err);
}

wrp_contents wrp_resolver_contents(wrp_resolver *resolver) {
    return (wrp_contents){read_for_file, resolver};
}
