/* Meshes, BVHs and hash grids, and their handles in memory. */
#include "fuzz/targets/api/world.h"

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
