#include "fuzz/mutator/values.h"

#include "engine/base/checked.h"

#include <stdlib.h>

/* Its own, so that a seed gives the same mutation whatever else draws numbers. */
static unsigned short generator[3];

void seed_choices(uint64_t seed) {
    memcpy(generator, &(uint64_t){seed * UINT64_C(0x9e3779b97f4a7c15) >> 16}, sizeof generator);
}

size_t below(size_t count) {
    return (size_t)((uint64_t)nrand48(generator) * count >> 31);
}

part *any_of(parts list) {
    return list.count ? list.items[below(list.count)] : NULL;
}

static uint64_t number_in_any(parts list, size_t at, size_t size) {
    const part *item = any_of(list);
    return item ? part_number(item, at, size) : 1;
}

/* To the first or the last byte of a region, or just past it. */
static uint64_t any_pointer(const part *file) {
    const part *region = any_of(file->lists[REGION]);
    if (!region) return 0;
    return pointer_to(file, region) + (one_in(2) ? 0 : region_size(region) - below(2));
}

uint64_t plausible_value(const part *file, field which) {
    static const uint64_t quantities[] = {1, 1, 1, 2, 3, 4, 4, 8};
    switch (which.role) {
    case QUANTITY: return ONE_OF(quantities);
    case CODE: return one_in(2) ? 1 : below(7);
    case REGION_ID: return number_in_any(file->lists[REGION], 0, 4);
    case HANDLE:
        return tree_has_additions(file) ? 1 + below(file->lists[OBJECT].count)
                                        : number_in_any(file->lists[MESH], MESH_HANDLE_AT, 8);
    case POINTER: return any_pointer(file);
    case PLACE_IN_LIST:
    case OFFSET:
    case CHOICE: break;
    }
    return 0;
}

/* Usually by nothing or by one. */
static uint64_t nudged(uint64_t value) {
    static const int64_t steps[] = {0, 0, 0, 1, 1, 1, -1, -1, 2, 4, -4, 7, -7, 8, -8, 16};
    return value + (uint64_t)ONE_OF(steps);
}

static uint64_t extreme(size_t size) {
    size_t bits = one_in(2) ? 8 * size : (size_t)8 << below(4);
    uint64_t largest = UINT64_MAX >> (64 - bits);
    return nudged(one_in(2) ? largest : largest / 2);
}

static uint64_t any_quantity_of(const part *item) {
    fields all = fields_of(item);
    for (size_t i = 0, first = below(all.count); i < all.count; i++) {
        field candidate = all.items[(first + i) % all.count];
        if (candidate.role == QUANTITY) return part_number(item, candidate.at, candidate.size);
    }
    return 1;
}

/* What a count may be multiplied by: a scalar's size, or another of the part's numbers. */
static uint64_t any_unit(const part *item) {
    static const uint64_t sizes[] = {1, 1, 4, 4, 8, 8, 12, 16};
    uint64_t unit = one_in(2) ? ONE_OF(sizes) : any_quantity_of(item);
    return unit ? unit : 1;
}

static uint64_t size_of_region(const part *file, uint64_t id) {
    const part *region = find_region(file, id);
    return region ? region_size(region) : 0;
}

/* The bytes from one of the part's references to the end of its region. Failing that, any region's size. */
static uint64_t any_room(const part *file, const part *item) {
    if (item->kind == ARGUMENT && item->lists[0].count) item = any_of(item->lists[0]);
    fields all = fields_of(item);
    for (size_t i = 0, first = below(all.count); i < all.count; i++) {
        size_t index = (first + i) % all.count;
        if (all.items[index].role != REGION_ID) continue;
        bool has_offset = index + 1 < all.count && all.items[index + 1].role == OFFSET;
        return size_of_region(file, part_number(item, all.items[index].at, 4)) -
               (has_offset ? part_number(item, all.items[index + 1].at, 8) : 0);
    }
    return size_of_region(file, number_in_any(file->lists[REGION], 0, 4));
}

uint64_t edge_number(const part *file, const part *near, uint64_t old, size_t size) {
    const part *other = any_of(file->lists[one_in(2) ? RECORD : tree_has_additions(file) ? OBJECT : MESH]);
    switch (below(12)) {
    case 0: return below(2);
    case 1: return below(20);
    case 2: return extreme(size);
    case 3: return one_in(2) ? old * 2 : old / 2;
    case 4: return one_in(4) ? -old : nudged(UINT64_C(1) << below(8 * size));
    case 5: return nudged(any_quantity_of(other ? other : near));
    /* Its product with the unit wraps, in 64 or 32 bits, to little or nothing. */
    case 6: return nudged((size == 8 ? UINT64_MAX : UINT32_MAX) / any_unit(near) + 1);
    case 7:
    case 8: return nudged(old);
    default: break;
    }
    uint64_t room = any_room(file, near);
    return nudged(room / any_unit(near));
}

static uint64_t edge_offset(const part *file, const part *item, uint64_t region_id, uint64_t old) {
    uint64_t size = size_of_region(file, region_id), span = one_in(2) ? any_quantity_of(item) : 1;
    span *= any_unit(item);
    switch (below(6)) {
    case 0: return nudged(size);
    case 1: return nudged(-span); /* the end of the span wraps */
    case 2: return edge_number(file, item, old, 8);
    case 3: return below(WRP_MIN(size, UINT16_MAX) + 1);
    default: return nudged(size - span);
    }
}

uint64_t edge_value(const part *file, const part *item, const fields *all, size_t index) {
    static const uint64_t no_regions[] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0, INT32_MAX};
    field which = all->items[index];
    uint64_t old = part_number(item, which.at, which.size);
    switch (which.role) {
    case QUANTITY: return edge_number(file, item, old, which.size);
    case CODE: return one_in(8) ? below(256) : below(one_in(2) ? 2 : 8);
    case REGION_ID: return one_in(4) ? ONE_OF(no_regions) : plausible_value(file, which);
    case OFFSET: return edge_offset(file, item, part_number(item, all->items[index - 1].at, 4), old);
    case PLACE_IN_LIST: return one_in(8) ? extreme(which.size) : below(4);
    case POINTER:
    case HANDLE: return one_in(2) ? plausible_value(file, which) : edge_number(file, item, old, which.size);
    case CHOICE: break;
    }
    /* Back to an ordinary run as often as away from one, so that faults do not pile up in the corpus. */
    return old && one_in(2) ? 0 : below((size_t)4 << below(7));
}
