#include "fuzz/mutator/tree.h"

#include "engine/ops/descriptor.h"
#include "oracle/support/pool.h"

/* A mutation takes hundreds of small blocks, and ASan's malloc would be most of its time. */
static _Alignas(max_align_t) uint8_t usual_memory[1 << 20];
static size_t used;
static pool more_memory;

void *tree_memory(size_t size) {
    if (size > sizeof usual_memory - used) return pool_take(&more_memory, 1, size);
    void *block = usual_memory + used;
    used += wrp_align_up(size, _Alignof(max_align_t));
    return memset(block, 0, size);
}

void forget_trees(void) {
    used = 0;
    pool_free(&more_memory);
}

blob blob_of(const void *data, size_t size) {
    return size ? (blob){memcpy(tree_memory(size), data, size), size} : (blob){0};
}

blob blob_of_text(const char *text) {
    return blob_of(text, strlen(text));
}

blob blob_copy(blob original) {
    return blob_of(original.data, original.size);
}

void blob_resize(blob *bytes, size_t size) {
    if (size > bytes->size) {
        uint8_t *grown = tree_memory(size);
        bytes->data = bytes->size ? memcpy(grown, bytes->data, bytes->size) : grown;
    }
    bytes->size = size;
}

static const struct {
    size_t fixed_size, blob_count, list_count;
} shapes[] = {
    [MODULE] = {MODULE_OPTIONS_AT + RECIPE_OPTIONS_SIZE, MODULE_TEXTS, 0},
    [KERNEL] = {12, 4, 0},
    [BINDING] = {BINDING_TYPE_AT + BINDING_TYPE_SIZE, 1, 0},
    [MESH] = {MESH_ENTRY_SIZE, 0, 0},
    [SLOT] = {SLOT_COUNT_AT + 8, 0, 0},
    [HOST_REGION] = {4, 0, 0},
    [SOURCE_MODULE] = {4, 0, 0},
    [VIEW_BINDING] = {VIEW_STRIDES_AT + 8 * WRP_MAX_RANK, 1, 0},
    [NAMED_VALUE] = {1, 2, 0},
    [OBJECT] = {OBJECT_ARRAYS_AT + 3 * OBJECT_ARRAY_SIZE, 1, 0},
    [POINTER_SLOT] = {POINTER_COUNT_AT + 8, 0, 0},
    [REGION] = {24, 1, 0},
    [RECORD] = {RECORD_HEADER_SIZE, 1, 0},
    [PRIVATE_SECTION] = {4, 1, 0},
    [ARGUMENT] = {ARGUMENT_ENTRY_SIZE + 4, 1, 1},
    [RELOCATION] = {24, 0, 0},
    [WHOLE_FILE] = {HEADER_SIZE, FILE_PRODUCER + 1, MOST_LISTS},
};

size_t fixed_size_of(part_kind kind, uint32_t opcode) {
    const wrp_op_desc *desc = kind == RECORD ? wrp_op_desc_of(opcode) : NULL;
    return desc ? desc->fixed_size : shapes[kind].fixed_size;
}

size_t size_in_metadata(const part *entry, uint64_t layout) {
    if (entry->kind == SLOT && layout < FIRST_WITH_RECIPES) return SLOT_COUNT_AT;
    return entry->kind == BINDING ? BINDING_TYPE_AT : entry->fixed.size;
}

part *part_create(part_kind kind, uint32_t opcode) {
    part *item = tree_memory(sizeof *item);
    item->kind = kind;
    blob_resize(&item->fixed, fixed_size_of(kind, opcode));
    if (kind == RECORD) part_set(item, 0, 4, opcode);
    return item;
}

part *part_copy(const part *original) {
    part *copy = tree_memory(sizeof *copy);
    copy->kind = original->kind;
    copy->fixed = blob_copy(original->fixed);
    for (size_t i = 0; i < MOST_BLOBS; i++) copy->blobs[i] = blob_copy(original->blobs[i]);
    for (size_t list = 0; list < MOST_LISTS; list++)
        for (size_t i = 0; i < original->lists[list].count; i++)
            parts_append(&copy->lists[list], part_copy(original->lists[list].items[i]));
    return copy;
}

uint32_t opcode_of(const part *item) {
    return item->kind == RECORD ? (uint32_t)part_number(item, 0, 4) : 0;
}

size_t blob_count(const part *item) {
    return opcode_of(item) == WRP_OP_LAUNCH ? LAUNCH_MODULE + 1 : shapes[item->kind].blob_count;
}

size_t list_count(const part *item) {
    uint32_t opcode = opcode_of(item);
    if (opcode == WRP_OP_IF || opcode == WRP_OP_WHILE || opcode == WRP_OP_GRAPH) return 2;
    return opcode == WRP_OP_LAUNCH ? 1 : shapes[item->kind].list_count;
}

part_kind kind_in_list(const part *item, size_t list) {
    if (item->kind == WHOLE_FILE) return (part_kind)list;
    if (item->kind == ARGUMENT) return RELOCATION;
    return opcode_of(item) == WRP_OP_LAUNCH ? ARGUMENT : RECORD;
}

part *parts_insert(parts *list, size_t index, part *item) {
    /* There is room up to the next power of two. */
    if (!(list->count & (list->count - 1))) {
        part **grown = tree_memory(2 * (list->count + 1) * sizeof(part *));
        list->items = list->count ? memcpy(grown, list->items, list->count * sizeof(part *)) : grown;
    }
    for (size_t i = list->count++; i > index; i--) list->items[i] = list->items[i - 1];
    return list->items[index] = item;
}

part *parts_append(parts *list, part *item) {
    return parts_insert(list, list->count, item);
}

part *parts_remove(parts *list, size_t index) {
    part *item = list->items[index];
    for (list->count--; index < list->count; index++) list->items[index] = list->items[index + 1];
    return item;
}

static void gather(parts *all, part *item) {
    parts_append(all, item);
    for (size_t list = 0, count = list_count(item); list < count; list++)
        for (size_t i = 0; i < item->lists[list].count; i++) gather(all, item->lists[list].items[i]);
}

parts parts_within(part *root) {
    parts all = {0};
    gather(&all, root);
    return all;
}

part *find_region(const part *file, uint64_t id) {
    const parts *regions = &file->lists[REGION];
    for (size_t i = 0; i < regions->count; i++)
        if (part_number(regions->items[i], 0, 4) == id) return regions->items[i];
    return NULL;
}

uint64_t region_size(const part *region) {
    bool has_contents = part_number(region, REGION_HAS_CONTENTS_AT, 1);
    return has_contents ? region->blobs[CONTENTS].size : part_number(region, REGION_SIZE_AT, 8);
}

uint64_t pointer_to(const part *file, const part *region) {
    uint64_t place = 1;
    for (part **each = file->lists[REGION].items; *each != region; each++) place += region_size(*each);
    return place;
}

uint32_t unused_region_id(const part *file) {
    uint32_t id = (uint32_t)file->lists[REGION].count + 1;
    while (find_region(file, id)) id++;
    return id;
}
