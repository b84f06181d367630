/* Generated work on meshes, BVHs and hash grids, and on handles in memory. */
#include "oracle/generate/builder.h"

enum {
    GRID_CAPACITY = 80,
    STORED_HANDLES = 4,
    MESH_FINDINGS = 6 /* words that search_mesh writes for a point */
};

static wrp_view own_points(builder *b, const char *stem, int64_t count, double low, double high) {
    return wrp_view_retype(own_input(b, stem, WRP_F32, 3 * count, low, high), WRP_F32, 3);
}

/* What an object is made from cannot be rebound. */
static wrp_view fixed_triples(builder *b, block_maker *declare, const char *stem, wrp_type type, int64_t count,
                              double low, double high) {
    return fixed_block(b, declare, stem, type, 3 * count, low, high);
}

static wrp_object *mesh_of(builder *b, block_maker *positions, block_maker *indices) {
    int64_t vertices = 1 + choose_size(b, 40), triangles = 1 + choose_size(b, 100);
    wrp_mesh_desc desc = WRP_SIZED(wrp_mesh_desc, .flags = chance(b, 30) ? WRP_MESH_WINDING : 0);
    desc.positions = fixed_triples(b, positions, "positions", WRP_F32, vertices, -2, 2);
    desc.indices = fixed_triples(b, indices, "indices", WRP_I32, triangles, 0, (double)vertices);
    if (chance(b, 40)) desc.velocities = fixed_triples(b, wrp_case_input, "velocities", WRP_F32, vertices, -2, 2);
    return wrp_case_mesh(b->t, &desc);
}

static wrp_object *declare_mesh(builder *b) {
    return mesh_of(b, wrp_case_table, wrp_case_table);
}

static wrp_object *declare_moving_mesh(builder *b) {
    return mesh_of(b, wrp_case_input, chance(b, 40) ? wrp_case_input : wrp_case_table);
}

static wrp_object *declare_bvh(builder *b) {
    int64_t count = choose_size(b, 200);
    wrp_view lowers = fixed_triples(b, wrp_case_input, "lowers", WRP_F32, count, -2, 0.2);
    return wrp_case_bvh(b->t, lowers, fixed_triples(b, wrp_case_input, "uppers", WRP_F32, count, 0.2, 2));
}

static wrp_object *declare_grid(builder *b) {
    wrp_hash_grid_desc desc = WRP_SIZED(wrp_hash_grid_desc, .capacity = GRID_CAPACITY);
    for (size_t axis = 0; axis < 3; axis++) desc.cells[axis] = 1 + choose(b, 6);
    return wrp_case_hash_grid(b->t, &desc);
}

static wrp_object *object_in(builder *b, size_t slot, wrp_object *(*declare)(builder *b)) {
    if (b->objects[slot]) return b->objects[slot];
    chooser outer = choose_as(b, slot_gene(b, slot));
    b->objects[slot] = declare(b);
    b->now = outer;
    return b->objects[slot];
}

wrp_object *some_mesh(builder *b) {
    uint32_t which = choose(b, 3);
    return which && b->has_meshes ? object_in(b, MESH_SLOT + which - 1, declare_mesh) : NULL;
}

static void search_mesh(builder *b, wrp_object *mesh) {
    int64_t count = choose_size(b, 40);
    wrp_view from = own_points(b, "from", count, -2, 2);
    wrp_arg handle = maybe_read_only(b, wrp_arg_handle(mesh));
    WRP_RUN(b->t, search_mesh, (count), handle, from, TAKE(b, .type = WRP_U32, .lanes = MESH_FINDINGS, .count = count));
}

void build_mesh(builder *b) {
    search_mesh(b, object_in(b, MESH_SLOT + choose(b, 2), declare_mesh));
}

static void replace_points(builder *b, wrp_view points, double low, double high) {
    wrp_case_copy(b->t, points, own_input(b, "moved", WRP_F32, points.shape[0], low, high));
}

/* Its arrays change with each round, so no gene searches it without a refit. */
void build_mesh_refit(builder *b) {
    wrp_object *mesh = object_in(b, MOVING_MESH_SLOT, declare_moving_mesh);
    if (chance(b, 30)) replace_points(b, object_of(mesh)->mesh.positions, -3, 1);
    WRP_CALL(b->t, mesh_refit, .mesh = mesh);
    search_mesh(b, mesh);
}

static void declare_stored_handles(builder *b) {
    wrp_object *meshes[] = {object_in(b, MESH_SLOT, declare_mesh), NULL, NULL, NULL};
    chooser outer = choose_as(b, slot_gene(b, HANDLE_SLOT));
    if (chance(b, 70)) meshes[2] = object_in(b, MESH_SLOT + 1, declare_mesh);
    meshes[3] = meshes[choose(b, 3)];
    wrp_view stored = (chance(b, 40) ? wrp_case_table : wrp_case_state)(b->t, "handles", WRP_U64, STORED_HANDLES);
    b->handles[0] = wrp_case_handles(b->t, stored, meshes);
    b->handles[1] = wrp_case_handles(b->t, wrp_case_output(b->t, "more_handles", WRP_U64, STORED_HANDLES), NULL);
    b->now = outer;
}

void build_stored_handles(builder *b) {
    if (!b->handles[0].buffer) declare_stored_handles(b);
    uint32_t how = choose(b, 4), which = chance(b, 30);
    if (how == 1)
        WRP_RUN(b->t, rotate_handles, (1), b->handles[which]);
    else if (how == 2)
        wrp_case_copy(b->t, b->handles[1], b->handles[0]);
    else
        WRP_RUN(b->t, follow_handles, (STORED_HANDLES), b->handles[which],
                TAKE(b, .type = WRP_U32, .count = STORED_HANDLES));
}

static void search(builder *b, wrp_object *object, bool is_grid) {
    int64_t count = 1 + choose_size(b, 20);
    wrp_view from = own_points(b, "from", count, -2, 2), out = TAKE(b, .type = WRP_U32, .count = count);
    wrp_arg handle = maybe_read_only(b, wrp_arg_handle(object));
    if (is_grid)
        WRP_RUN(b->t, search_grid, (count), handle, from, out);
    else
        WRP_RUN(b->t, search_bvh, (count), handle, from, out);
}

void build_bvh(builder *b) {
    wrp_object *bvh = object_in(b, BVH_SLOT, declare_bvh);
    uint32_t update = choose(b, 3);
    if (update == 1) WRP_CALL(b->t, bvh_refit, .bvh = bvh);
    if (update == 2) WRP_CALL(b->t, bvh_rebuild, .bvh = bvh);
    search(b, bvh, false);
    /* The tree must not see this until its next update, in a file either. */
    if (chance(b, 30)) replace_points(b, object_of(bvh)->bvh.lowers, -1, 0.2);
}

void build_hash_grid(builder *b) {
    wrp_object *grid = object_in(b, GRID_SLOT, declare_grid);
    if (chance(b, 75)) {
        wrp_view points = own_points(b, "points", choose_size(b, GRID_CAPACITY), -2, 2);
        WRP_CALL(b->t, hash_grid_update, .grid = grid, .points = points, .cell_width = CHOOSE(b, double, 1, 0.25, 3));
    }
    search(b, grid, true);
}
