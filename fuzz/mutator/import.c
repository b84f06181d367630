#include "fuzz/mutator/import.h"

#include "engine/ops/ops.h"
#include "fuzz/mutator/create.h"
#include "fuzz/mutator/fields.h"
#include "fuzz/mutator/formats.h"
#include "fuzz/mutator/records.h"

typedef struct import {
    part *file;
    const part *donor;
    parts originals, copies;
} import;

static part *copy_over(import *work, const part *item);

/* Its place in the file's list, where it is put the first time. */
static size_t place_of_copy(import *work, part *original) {
    parts *list = &work->file->lists[original->kind];
    size_t index = 0, place = 0;
    while (index < work->originals.count && work->originals.items[index] != original) index++;
    if (index == work->originals.count) {
        part *copy = copy_over(work, original);
        if (copy->kind == REGION) part_set(copy, 0, 4, unused_region_id(work->file));
        if (copy->kind == NAMED_VALUE) copy->blobs[BINDING_NAME] = numbered_name("v", list->count, "");
        parts_append(&work->originals, original);
        parts_append(&work->copies, parts_append(list, copy));
        return list->count - 1;
    }
    while (list->items[place] != work->copies.items[index]) place++;
    return place;
}

static uint64_t moved_region(import *work, uint64_t id) {
    part *region = find_region(work->donor, id);
    if (!region) return id;
    size_t place = place_of_copy(work, region);
    return part_number(work->file->lists[REGION].items[place], 0, 4);
}

static uint64_t moved_place(import *work, part_kind kind, uint64_t place) {
    return place < work->donor->lists[kind].count ? place_of_copy(work, work->donor->lists[kind].items[place]) : place;
}

static uint64_t moved_field(import *work, const part *item, field which) {
    uint64_t old = part_number(item, which.at, which.size);
    if (which.role == REGION_ID) return moved_region(work, old);
    if (which.role == HANDLE) return moved_place(work, OBJECT, old - 1) + 1;
    if (which.role != PLACE_IN_LIST || item->kind == SOURCE_MODULE) return old;
    return moved_place(work, item->kind == RELOCATION ? NAMED_VALUE : OBJECT, old);
}

static part *copy_over(import *work, const part *item) {
    part *copy = part_copy(item);
    if (item->kind >= HOST_REGION && item->kind <= POINTER_SLOT) move_to_newest_format(work->file);
    parts inside = parts_within(copy);
    for (size_t i = 0; i < inside.count; i++) {
        part *each = inside.items[i];
        if (tree_has_additions(work->donor)) admit_opcode(work->file, opcode_of(each));
        if (opcode_of(each) == WRP_OP_LAUNCH) name_any_kernel(work->file, each);
        fields all = fields_of(each);
        for (const field *which = all.items; which < all.items + all.count; which++)
            part_set(each, which->at, which->size, moved_field(work, each, *which));
    }
    return copy;
}

part *import_part(part *file, const part *donor, const part *item) {
    return copy_over(&(import){.file = file, .donor = donor}, item);
}
