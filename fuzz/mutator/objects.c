#include "fuzz/mutator/objects.h"

#include "fuzz/mutator/create.h"
#include "fuzz/mutator/values.h"
#include "wrp_kernel.h"

enum {
    /* Warp's handles are addresses, and ours count from 1. */
    LIKELY_ADDRESS = 1 << 30,
    MOST_ITEMS_WITH_STATE = WRP_TREE_DEPTH + 2,
    MOST_COORDINATE = 4
};

part *create_mesh(part *file) {
    part *mesh = plausible_part(file, MESH, 0);
    size_t vertex_count = part_number(mesh, 0, 4), triangle_count = part_number(mesh, MESH_TRIANGLES_AT, 4);
    part_set(mesh, MESH_ARRAYS_AT, 4, add_array(file, 3 * vertex_count, MOST_COORDINATE, true));
    part_set(mesh, MESH_ARRAYS_AT + 4, 4, add_array(file, 3 * triangle_count, vertex_count, false));
    part_set(mesh, MESH_ARRAYS_AT + 8, 4, one_in(2) ? 0 : part_number(mesh, MESH_ARRAYS_AT, 4));
    part_set(mesh, MESH_HANDLE_AT, 8, (one_in(2) ? LIKELY_ADDRESS : 1) + file->lists[MESH].count);
    return mesh;
}

static size_t array_at(size_t which) {
    return OBJECT_ARRAYS_AT + which * OBJECT_ARRAY_SIZE;
}

static part *bare_object(wrp_object_type type, uint64_t item_count, uint64_t leaf_size) {
    part *object = part_create(OBJECT, 0);
    part_set(object, 0, 1, type);
    part_set(object, OBJECT_ITEMS_AT, 4, item_count);
    part_set(object, OBJECT_LEAF_SIZE_AT, 4, leaf_size);
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++) part_set(object, array_at(which), 4, UINT32_MAX);
    return object;
}

static part *object_of_mesh(const part *mesh) {
    part *object =
        bare_object(WRP_OBJECT_MESH, part_number(mesh, MESH_TRIANGLES_AT, 4), part_number(mesh, MESH_LEAF_SIZE_AT, 2));
    part_set(object, OBJECT_VERTICES_AT, 4, part_number(mesh, 0, 4));
    part_set(object, OBJECT_WINDING_AT, 1, part_number(mesh, MESH_WINDING_AT, 1) != 0);
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++) {
        uint64_t id = part_number(mesh, MESH_ARRAYS_AT + 4 * which, 4);
        if (id) part_set(object, array_at(which), 4, id);
    }
    return object;
}

static part *mesh_of_object(const part *object, uint64_t handle) {
    part *mesh = part_create(MESH, 0);
    part_set(mesh, 0, 4, part_number(object, OBJECT_VERTICES_AT, 4));
    part_set(mesh, MESH_TRIANGLES_AT, 4, part_number(object, OBJECT_ITEMS_AT, 4));
    part_set(mesh, MESH_WINDING_AT, 1, part_number(object, OBJECT_WINDING_AT, 1));
    part_set(mesh, MESH_LEAF_SIZE_AT, 2, part_number(object, OBJECT_LEAF_SIZE_AT, 4));
    part_set(mesh, MESH_HANDLE_AT, 8, handle);
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++) {
        uint64_t id = part_number(object, array_at(which), 4);
        if (id != UINT32_MAX) part_set(mesh, MESH_ARRAYS_AT + 4 * which, 4, id);
    }
    return mesh;
}

/* ---- States ---- */

static uint8_t *add_words(blob *state, size_t count) {
    blob_resize(state, state->size + 4 * count);
    return state->data + state->size - 4 * count;
}

/* Returns how many. A comb is as deep as a tree of its items can be. */
static size_t add_nodes(blob *state, size_t first, size_t end, bool is_comb) {
    bool is_leaf = end - first < 2 || (!is_comb && one_in(4));
    size_t split = is_leaf ? 0 : first + 1 + (is_comb ? 0 : below(end - first - 1));
    set_number(add_words(state, 1), 0, 4, split);
    if (is_leaf) return 1;
    size_t left = add_nodes(state, first, split, is_comb);
    return 1 + left + add_nodes(state, split, end, is_comb);
}

static void add_floats(blob *state, size_t count) {
    put_numbers(add_words(state, count), count, MOST_COORDINATE, true);
}

static blob tree_state(const part *object, size_t item_count) {
    blob state = {0};
    uint8_t *items = add_words(&state, 1 + item_count) + 4;
    for (size_t i = 0, turn = below(item_count); i < item_count; i++)
        set_number(items, 4 * i, 4, (i + turn) % item_count);
    size_t node_count = add_nodes(&state, 0, item_count, item_count >= WRP_TREE_DEPTH);
    /* A split that is wrong, in a state whose size is right. */
    if (one_in(8)) set_number(state.data, state.size - 4 * (1 + below(node_count)), 4, below(item_count + 2));
    set_number(state.data, 0, 4, node_count);
    add_floats(&state, item_count * sizeof(wrp_box) / 4);
    if (part_number(object, 0, 1) == WRP_OBJECT_MESH) add_floats(&state, 1);
    if (part_number(object, OBJECT_WINDING_AT, 1)) add_floats(&state, node_count * sizeof(wrp_winding_record) / 4);
    return state;
}

static blob grid_state(size_t point_count) {
    blob state = {0};
    set_number(add_words(&state, 1), 0, 4, point_count);
    memcpy(add_words(&state, 1), &(float){1}, sizeof(float));
    add_floats(&state, 3 * point_count);
    return state;
}

void settle_object(part *object) {
    size_t item_count = part_number(object, OBJECT_ITEMS_AT, 4);
    if (item_count > MOST_ITEMS_WITH_STATE || one_in(3))
        object->blobs[CONTENTS] = (blob){0};
    else if (part_number(object, 0, 1) == WRP_OBJECT_HASH_GRID)
        object->blobs[CONTENTS] = grid_state(below(item_count + 1) + one_in(16));
    else
        object->blobs[CONTENTS] = tree_state(object, item_count);
}

/* ---- New objects ---- */

static part *create_bvh(part *file) {
    size_t box_count = one_in(16) ? WRP_TREE_DEPTH + below(2) : below(6);
    part *bvh = bare_object(WRP_OBJECT_BVH, box_count, 1 + below(4));
    uint64_t lowers = add_array(file, 3 * box_count, MOST_COORDINATE, true);
    bool shares = box_count >= WRP_TREE_DEPTH || one_in(2);
    part_set(bvh, array_at(WRP_LOWERS), 4, lowers);
    part_set(bvh, array_at(WRP_UPPERS), 4, shares ? lowers : add_array(file, 3 * box_count, MOST_COORDINATE + 1, true));
    return bvh;
}

static part *create_grid(void) {
    part *grid = bare_object(WRP_OBJECT_HASH_GRID, below(6), 1);
    for (size_t axis = 0; axis < 3; axis++) part_set(grid, OBJECT_CELLS_AT + 4 * axis, 4, 1 + below(3));
    return grid;
}

part *create_object(part *file, wrp_object_type type) {
    part *object = type == WRP_OBJECT_MESH  ? object_of_mesh(create_mesh(file))
                   : type == WRP_OBJECT_BVH ? create_bvh(file)
                                            : create_grid();
    settle_object(object);
    return object;
}

uint64_t any_handle(part *file) {
    existing_or_new(file, tree_has_additions(file) ? OBJECT : MESH);
    return plausible_value(file, (field){.role = HANDLE});
}

size_t place_of_any(part *file, wrp_object_type type) {
    parts *objects = &file->lists[OBJECT];
    for (size_t i = 0, first = below(objects->count); i < objects->count; i++)
        if (part_number(objects->items[(first + i) % objects->count], 0, 1) == type)
            return (first + i) % objects->count;
    parts_append(objects, create_object(file, type));
    return objects->count - 1;
}

/* ---- From one list to the other ---- */

static void renumber(parts meshes, uint8_t *handle) {
    size_t place = 0;
    while (place < meshes.count && part_number(meshes.items[place], MESH_HANDLE_AT, 8) != number_at(handle, 0, 8))
        place++;
    if (place < meshes.count) set_number(handle, 0, 8, place + 1);
}

void turn_meshes_into_objects(part *file) {
    parts meshes = file->lists[MESH], all = parts_within(file);
    file->lists[MESH] = (parts){0};
    for (size_t i = 0; i < meshes.count; i++) parts_insert(&file->lists[OBJECT], i, object_of_mesh(meshes.items[i]));
    for (size_t i = 0; meshes.count && i < all.count; i++) {
        const part *item = all.items[i],
                   *region = item->kind == SLOT ? find_region(file, part_number(item, 0, 4)) : NULL;
        if (item->kind == RELOCATION && part_number(item, RELOCATION_KIND_AT, 1) == WRP_PATCH_HANDLE)
            renumber(meshes, item->fixed.data + RELOCATION_OPERAND_AT);
        for (size_t at = 0; region && at + 8 <= region->blobs[CONTENTS].size; at += 8)
            renumber(meshes, region->blobs[CONTENTS].data + at);
    }
}

void turn_objects_into_meshes(part *file) {
    parts objects = file->lists[OBJECT];
    file->lists[OBJECT] = (parts){0};
    for (size_t i = 0; i < objects.count; i++)
        if (part_number(objects.items[i], 0, 1) == WRP_OBJECT_MESH)
            parts_append(&file->lists[MESH], mesh_of_object(objects.items[i], i + 1));
}
