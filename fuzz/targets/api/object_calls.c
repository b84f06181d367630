/* Meshes, BVHs and hash grids, and handles and pointers in memory. */
#include "fuzz/targets/api/world.h"

#include "wrp_kernel.h"

#include <math.h>

static void put_object(world *w, wrp_object *object, object_kind kind) {
    object_slot *slot = &w->objects[choose(w, OBJECTS)];
    wrp_object_release(slot->object);
    *slot = (object_slot){object, kind};
}

static void after_create(world *w, wrp_status status, wrp_object *object, object_kind kind) {
    after_unrecordable(&w->on->capture, status);
    if (check_made(w, status, object)) put_object(w, object, kind);
}

static wrp_view points(world *w, uint64_t count) {
    return some_view(w, WRP_F32, 3, count);
}

void call_mesh(world *w) {
    uint64_t vertices = choose(w, 12), triangles = choose(w, 8);
    wrp_mesh_desc desc = WRP_SIZED(wrp_mesh_desc, .positions = points(w, vertices));
    desc.indices = some_view(w, WRP_I32, 3, triangles);
    desc.velocities = optional_view(w, WRP_F32, 3 * vertices);
    desc.flags = mostly(w, choose(w, 2));
    wrp_object *mesh = UNSET(wrp_object);
    wrp_status status = wrp_mesh_create(stream_of(w), lend_sized(w, &desc), &mesh, w->err);
    after_create(w, status, mesh, MESH);
}

void call_bvh(world *w) {
    uint64_t count = choose(w, 12);
    wrp_bvh_desc desc = WRP_SIZED(wrp_bvh_desc, .lowers = points(w, count));
    desc.uppers = points(w, count);
    wrp_object *bvh = UNSET(wrp_object);
    wrp_status status = wrp_bvh_create(stream_of(w), lend_sized(w, &desc), &bvh, w->err);
    after_create(w, status, bvh, BVH);
}

void call_hash_grid(world *w) {
    wrp_hash_grid_desc desc = WRP_SIZED(wrp_hash_grid_desc, .capacity = mostly(w, choose(w, 12)));
    for (size_t axis = 0; axis < 3; axis++) desc.cells[axis] = mostly(w, 1 + choose(w, 4));
    wrp_object *grid = UNSET(wrp_object);
    wrp_status status = wrp_hash_grid_create(stream_of(w), lend_sized(w, &desc), &grid, w->err);
    after_create(w, status, grid, HASH_GRID);
}

void call_release_object(world *w) {
    put_object(w, NULL, OBJECT_KINDS);
}

void call_graph_object(world *w) {
    wrp_graph *graph = w->graphs[choose(w, GRAPHS)].graph;
    size_t index = choose(w, OBJECTS);
    if (!graph) return;
    wrp_object *object = wrp_graph_object(graph, index);
    FUZZ_REQUIRE(!object == (index >= wrp_graph_object_count(graph)), "a graph's objects do not match their count");
    put_object(w, wrp_object_retain(object), OBJECT_KINDS);
}

/* No kernel follows a stored handle, so any other call may overwrite one. */
void call_store_handles(world *w) {
    wrp_view slots = some_view(w, WRP_U64, 1, choose(w, 5));
    if (!check_status(w, wrp_declare_handles(slots, w->err))) return;
    for (int64_t i = 0; i < slots.shape[0]; i++) {
        uint64_t handle = wrp_object_handle(w->objects[choose(w, OBJECTS)].object);
        memcpy((uint8_t *)wrp_buffer_pointer(slots.buffer) + slots.offset + i * slots.strides[0], &handle,
               sizeof handle);
    }
}

static void store_member(world *w, uint8_t *place, wrp_stored_kind kind) {
    wrp_buffer *target = *some_buffer(w);
    uint8_t *address = wrp_buffer_size(target) && choose(w, 4) < 3 ? wrp_buffer_pointer(target) : NULL;
    if (address) address += mostly(w, 0) % (wrp_buffer_size(target) + 1);
    wrp_array array;
    memset(&array, 0, sizeof array);
    array.data = address;
    array.rank = 1, array.strides[0] = sizeof(int32_t), array.shape[0] = (int32_t)mostly(w, 1);
    if (kind == WRP_STORED_HANDLE)
        memcpy(place, &(uint64_t){wrp_object_handle(w->objects[choose(w, OBJECTS)].object)}, sizeof(uint64_t));
    else
        memcpy(place, &array, kind == WRP_STORED_ARRAY ? sizeof array : sizeof address);
}

/* No kernel follows these either, so their targets may be released. */
void call_store_pointers(world *w) {
    size_t count = (1 + choose(w, 3)) % 3;
    wrp_stored_member *members = pool_take(w->lent, count, sizeof *members);
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++) {
        members[i].kind = (wrp_stored_kind)mostly(w, 1 + (1 + choose(w, 3)) % 3);
        members[i].offset = mostly(w, size);
        size += members[i].kind == WRP_STORED_ARRAY ? sizeof(wrp_array) : sizeof(uint64_t);
    }
    wrp_view table = some_view(w, WRP_U8, (uint32_t)(size + sizeof(uint64_t) * choose(w, 2)), (1 + choose(w, 4)) % 4);
    bool has_members = !rarely(w);
    if (!check_status(w, wrp_declare_layout(table, has_members ? members : NULL, count, w->err))) return;
    FUZZ_REQUIRE(has_members || !count, "a layout was declared with NULL for its members");
    for (int64_t element = 0; element < table.shape[0] && element < 4; element++)
        for (size_t i = 0; i < count; i++)
            store_member(w,
                         (uint8_t *)wrp_buffer_pointer(table.buffer) + table.offset + element * table.strides[0] +
                             members[i].offset,
                         members[i].kind);
}

void call_refit_mesh(world *w) {
    wrp_mesh_refit_desc desc = WRP_SIZED(wrp_mesh_refit_desc, .mesh = some_object(w, MESH)->object);
    ISSUE(w, mesh_refit, desc);
}

void call_update_bvh(world *w) {
    wrp_object *bvh = some_object(w, BVH)->object;
    wrp_bvh_refit_desc refit = WRP_SIZED(wrp_bvh_refit_desc, .bvh = bvh);
    wrp_bvh_rebuild_desc rebuild = WRP_SIZED(wrp_bvh_rebuild_desc, .bvh = bvh);
    if (choose(w, 2))
        ISSUE(w, bvh_rebuild, rebuild);
    else
        ISSUE(w, bvh_refit, refit);
}

void call_update_hash_grid(world *w) {
    static const double widths[] = {1, 0.25, 3, 2e-38, 3e38, 1e-39, 1e39, 0, -1, NAN, INFINITY};
    wrp_hash_grid_update_desc desc = WRP_SIZED(wrp_hash_grid_update_desc, .grid = some_object(w, HASH_GRID)->object);
    desc.points = points(w, choose(w, 12));
    desc.cell_width = widths[choose(w, COUNT_OF(widths))];
    ISSUE(w, hash_grid_update, desc);
}
