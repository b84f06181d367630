#include "oracle/diff/contents.h"

#include "oracle/diff/fields.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    PIECE_SIZE = 1 << 16,
    HANDLE_SIZE = sizeof(uint64_t)
};

/* Reads a region from its start, a piece at a time. */
typedef struct region_reader {
    const wrp_file *file;
    const region_details *region;
    uint64_t at;
    size_t next_handle;
} region_reader;

static wrp_status read_piece(region_reader *in, uint8_t *piece, size_t size, wrp_error *err) {
    uint64_t start = in->at, end = in->at += size;
    wrp_status status = wrp_file_read(in->file, in->region->id, start, piece, size, err);
    for (; in->next_handle < in->region->handles.count; in->next_handle++) {
        uint64_t offset = in->region->handles.items[in->next_handle].offset;
        for (uint64_t at = MAX(offset, start); at < MIN(offset + HANDLE_SIZE, end); at++) piece[at - start] = 0;
        if (offset + HANDLE_SIZE > end) break;
    }
    return status;
}

static int by_offset(const void *a, const void *b) {
    uint64_t left = ((const stored_handle *)a)->offset, right = ((const stored_handle *)b)->offset;
    return (left > right) - (left < right);
}

static int by_flat_start(const void *a, const void *b) {
    uint64_t left = (*(part *const *)a)->region.flat_start, right = (*(part *const *)b)->region.flat_start;
    return (left > right) - (left < right);
}

static int holds_flat_place(const void *place, const void *item) {
    const region_details *region = &(*(part *const *)item)->region;
    uint64_t at = *(const uint64_t *)place;
    return at < region->flat_start ? -1 : at - region->flat_start >= region->size;
}

/* `number` is not 0, and validation has seen that it leads somewhere. */
static void follow(const parted_file *parted, part_links regions, uint64_t number, stored_handle *stored) {
    uint64_t place = number - 1;
    if (!stored->is_pointer) {
        stored->target = &parted->parts[PART_OBJECT].items[place];
        return;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker) */
    stored->target = *(part **)bsearch(&place, regions.items, regions.count, sizeof(part *), holds_flat_place);
    stored->target_offset = place - stored->target->region.flat_start;
}

/* Slots may repeat or overlap each other, and only the places that they mark count. */
static wrp_status read_handles(pool *memory, const parted_file *parted, part_links regions, part *of, wrp_error *err) {
    stored_handle *handles = of->region.handles.items;
    size_t marked = of->region.handles.count, kept = 0;
    if (marked) qsort(handles, marked, sizeof *handles, by_offset);
    for (size_t i = 0; i < marked; i++) {
        uint64_t offset = handles[i].offset, number;
        if (kept && handles[kept - 1].offset == offset) {
            handles[kept - 1].starts_array |= handles[i].starts_array;
            continue;
        }
        wrp_status status = wrp_file_read(parted->file, of->region.id, offset, &number, sizeof number, err);
        if (status != WRP_OK) return status;
        if (number) follow(parted, regions, number, &handles[i]);
        if (number) *APPEND(memory, of->links) = handles[i].target;
        handles[kept++] = handles[i];
    }
    of->region.handles.count = kept;
    return WRP_OK;
}

static wrp_status take_digest(const wrp_file *file, part *of, wrp_error *err) {
    uint8_t piece[PIECE_SIZE];
    for (region_reader in = {.file = file, .region = &of->region}; !of->region.size_only && in.at < of->region.size;) {
        size_t size = MIN(of->region.size - in.at, sizeof piece);
        wrp_status status = read_piece(&in, piece, size, err);
        if (status != WRP_OK) return status;
        of->digest = hash_bytes(piece, size, of->digest);
    }
    return WRP_OK;
}

wrp_status survey_contents(pool *memory, parted_file *parted, wrp_error *err) {
    EACH (slot, parted->parts[PART_SLOT]) {
        region_details *region = &slot->links.items[0]->region;
        for (uint64_t i = 0; i < slot->slot.count; i++)
            *APPEND(memory, region->handles) = (stored_handle){.offset = slot->slot.first + i * slot->slot.step,
                                                               .is_pointer = slot->slot.holds_pointers,
                                                               .starts_array = slot->slot.starts_arrays};
    }
    part_links end_to_end = {0};
    EACH (region, parted->parts[PART_REGION])
        if (region->region.size) *APPEND(memory, end_to_end) = region;
    if (end_to_end.count) qsort(end_to_end.items, end_to_end.count, sizeof(part *), by_flat_start);
    EACH (region, parted->parts[PART_REGION]) {
        wrp_status status = read_handles(memory, parted, end_to_end, region, err);
        if (status == WRP_OK) status = take_digest(parted->file, region, err);
        if (status != WRP_OK) return status;
    }
    return WRP_OK;
}

void compare_bytes(byte_difference *found, const uint8_t *a, const uint8_t *b, size_t size) {
    uint64_t start = found->compared;
    found->compared += size;
    if (!size || memcmp(a, b, size) == 0) return;
    for (size_t at = 0; at < size; at++) {
        if (a[at] == b[at] || found->count++) continue;
        found->first = start + at;
        found->sample_size = MIN(size - at, SAMPLE_SIZE);
        memcpy(found->samples[0], a + at, found->sample_size);
        memcpy(found->samples[1], b + at, found->sample_size);
    }
}

wrp_status compare_contents(const parted_file files[2], const part *region, byte_difference *found, wrp_error *err) {
    region_reader a = {.file = files[0].file, .region = &region->region};
    region_reader b = {.file = files[1].file, .region = &region->partner->region};
    uint64_t common = a.region->size_only || b.region->size_only ? 0 : MIN(a.region->size, b.region->size);
    uint8_t pieces[2][PIECE_SIZE];
    for (*found = (byte_difference){0}; found->compared < common;) {
        size_t size = MIN(common - found->compared, PIECE_SIZE);
        wrp_status status = read_piece(&a, pieces[0], size, err);
        if (status == WRP_OK) status = read_piece(&b, pieces[1], size, err);
        if (status != WRP_OK) return status;
        compare_bytes(found, pieces[0], pieces[1], size);
    }
    return WRP_OK;
}
