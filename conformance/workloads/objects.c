/* BVHs, hash grids and meshes that a graph updates, and what a file keeps of them. */
#include "numbers.h"

#define POINT(array, index) WRP_AT(wrp_vec3, array, index)

static wrp_view as_points(wrp_view scalars) {
    return wrp_view_retype(scalars, WRP_F32, 3);
}

static wrp_view points(wrp_case *t, const char *stem, int64_t number, int64_t count) {
    return as_points(wrp_case_input(t, numbered(stem, number).text, WRP_F32, 3 * count));
}

WRP_KERNEL(make_boxes, 1, (wrp_array, centres), (float, radius), (wrp_array, lowers), (wrp_array, uppers)) {
    POINT(lowers, tid[0]) = wrp_vec3_step(POINT(centres, tid[0]), -radius, wrp_vec3_of(1, 1, 1));
    POINT(uppers, tid[0]) = wrp_vec3_step(POINT(centres, tid[0]), radius, wrp_vec3_of(1, 1, 1));
}

/* A count and a sum, since the order of items is not fixed. */
WRP_FUNCTION void tally(wrp_query query, wrp_array out, int32_t row, int32_t column) {
    I32(out, row, column) = I32(out, row, column + 1) = 0;
    for (int32_t item; wrp_query_next(&query, &item); I32(out, row, column)++) I32(out, row, column + 1) += item + 1;
}

WRP_KERNEL(search_tree, 1, (wrp_handle, bvh), (wrp_array, from), (wrp_array, along), (wrp_array, out)) {
    wrp_vec3 p = POINT(from, tid[0]);
    tally(wrp_bvh_query_box(bvh, p, wrp_vec3_step(p, 0.5F, wrp_vec3_of(1, 1, 1))), out, tid[0], 0);
    tally(wrp_bvh_query_ray(bvh, p, POINT(along, tid[0])), out, tid[0], 2);
}

typedef struct scene {
    wrp_object *bvh;
    wrp_view lowers, uppers, from, along;
    int64_t number;
} scene;

static scene moved_boxes(wrp_case *t, wrp_view centres, int64_t queries, float radius) {
    int64_t count = centres.shape[0];
    wrp_view lowers = as_points(wrp_case_table(t, numbered("lowers", count).text, WRP_F32, 3 * count));
    wrp_view uppers = as_points(wrp_case_table(t, numbered("uppers", count).text, WRP_F32, 3 * count));
    scene made = {.bvh = wrp_case_bvh(t, lowers, uppers), .lowers = lowers, .uppers = uppers, .number = count};
    made.from = points(t, "from", count, queries);
    made.along = points(t, "along", count, queries);
    WRP_RUN(t, make_boxes, (count), centres, radius, lowers, uppers);
    return made;
}

static wrp_view search(wrp_case *t, scene s, const char *stem) {
    wrp_view out = wrp_case_output(t, numbered(stem, s.number).text, WRP_I32, 4 * s.from.shape[0]);
    WRP_RUN(t, search_tree, (s.from.shape[0]), s.bvh, s.from, s.along, WRP_SHAPED(out, s.from.shape[0], 4));
    return out;
}

/* Until the refit, queries see the boxes of the round before. */
WRP_WORKLOAD(known_refit) {
    wrp_view centres =
        WRP_VALUES(t, points(t, "centres", 0, 3), float, 0, 0, 0, 5, 0, 0, 0, 5, 0, 9, 9, 9, 1, 1, 1, 7, 0, 0);
    scene s = moved_boxes(t, centres, 1, 0.5F);
    WRP_VALUES(t, s.from, float, 0, 0, 0);
    WRP_VALUES(t, s.along, float, 1, 0, 0);
    wrp_view before = search(t, s, "before");
    WRP_CALL(t, bvh_refit, .bvh = s.bvh);
    wrp_view after = search(t, s, "after");
    WRP_EXPECT(t, 0, after, int32_t, 1, 1, 2, 3);
    WRP_EXPECT(t, 1, before, int32_t, 1, 1, 2, 3);
    WRP_EXPECT(t, 1, after, int32_t, 1, 2, 1, 3);
}

static void update_every_size(wrp_case *t, bool rebuild) {
    static const int64_t counts[] = {0, 1, 2, 37, 1025};
    for (int i = 0; i < 6; i++) {
        wrp_view centres =
            i < 5 ? points(t, "centres", i, counts[i]) : as_points(awkward_input(t, "awkward", WRP_F32, 600, 4));
        scene s = moved_boxes(t, centres, 30, i < 5 ? 0.3F : 1e6F);
        search(t, s, "before");
        if (rebuild)
            WRP_CALL(t, bvh_rebuild, .bvh = s.bvh);
        else
            WRP_CALL(t, bvh_refit, .bvh = s.bvh);
        search(t, s, "after");
    }
}

WRP_WORKLOAD(refit_of_every_size) {
    update_every_size(t, false);
}

WRP_WORKLOAD(rebuild_of_every_size) {
    update_every_size(t, true);
}

WRP_WORKLOAD(updates_inside_bodies) {
    wrp_view left = WRP_VALUES(t, wrp_case_input(t, "left", WRP_I32, 1), int32_t, 2, 0, 1, 0);
    wrp_view fresh = WRP_VALUES(t, wrp_case_input(t, "fresh", WRP_I32, 1), int32_t, 1, 1, 0, 0);
    scene s = moved_boxes(t, points(t, "centres", 0, 100), 20, 0.3F);
    WRP_WHILE (t, left) {
        WRP_IF (t, fresh) WRP_CALL(t, bvh_rebuild, .bvh = s.bvh);
        WRP_ELSE (t) WRP_CALL(t, bvh_refit, .bvh = s.bvh);
        WRP_RUN(t, add_integer, (1), left, -1);
    }
    search(t, s, "found");
}

WRP_WORKLOAD(tree_that_is_only_queried) {
    search(t, moved_boxes(t, points(t, "centres", 0, 200), 20, 0.3F), "found");
}

WRP_KERNEL(search_grid, 1, (wrp_handle, grid), (wrp_array, from), (float, radius), (wrp_array, out)) {
    tally(wrp_hash_grid_query(grid, POINT(from, tid[0]), radius), out, tid[0], 0);
}

static wrp_view neighbours(wrp_case *t, wrp_object *grid, wrp_view from, float radius, const char *label) {
    wrp_view out = wrp_case_output(t, label, WRP_I32, 2 * from.shape[0]);
    WRP_RUN(t, search_grid, (from.shape[0]), grid, from, radius, WRP_SHAPED(out, from.shape[0], 2));
    return out;
}

/* Point 1 is exactly at the radius, and point 3 is in the centre's cell of another copy of the grid. */
WRP_WORKLOAD(known_neighbours) {
    wrp_object *grid = wrp_case_hash_grid(t, &WRP_SIZED(wrp_hash_grid_desc, .cells = {4, 4, 4}, .capacity = 9));
    wrp_view cloud = WRP_VALUES(t, points(t, "cloud", 0, 4), float, -0.5F, -0.5F, 0, 1, 0, 0, 0.75F, 0.75F, 0, 4, 0, 0);
    wrp_view from = WRP_VALUES(t, points(t, "from", 0, 1), float, 0, 0, 0, 4, 0, 0);
    wrp_view before = neighbours(t, grid, from, 1, "before");
    WRP_CALL(t, hash_grid_update, .grid = grid, .points = cloud, .cell_width = 1);
    wrp_view after = neighbours(t, grid, from, 1, "after");
    WRP_EXPECT(t, 0, before, int32_t, 0, 0);
    WRP_EXPECT(t, 0, after, int32_t, 2, 3);
    WRP_EXPECT(t, 1, after, int32_t, 1, 4);
}

/* One grid, with fewer and fewer points, and balls from none to many times its size. */
WRP_WORKLOAD(grid_of_every_size) {
    static const int64_t counts[] = {1031, 200, 65, 1, 0};
    static const float radii[] = {0.3F, 1e7F, 9, 3, 1};
    wrp_object *grid = wrp_case_hash_grid(t, &WRP_SIZED(wrp_hash_grid_desc, .cells = {5, 1, 7}, .capacity = 1031));
    for (int i = 0; i < 5; i++) {
        wrp_view cloud = i == 1 ? as_points(awkward_input(t, "awkward", WRP_F32, 3 * counts[i], 4))
                                : points(t, "cloud", i, counts[i]);
        WRP_CALL(t, hash_grid_update, .grid = grid, .points = cloud, .cell_width = i == 1 ? 1e7 : 0.25);
        neighbours(t, grid, points(t, "from", i, 40), radii[i], numbered("near", i).text);
        neighbours(t, grid, part(cloud, 0, counts[i] < 200 ? counts[i] : 200), 0, numbered("same", i).text);
    }
}

/* The boxes move after the refit, so when the graph is saved the tree has neither its first boxes nor the present ones.
 * The step that warms it up has the last image. */
WRP_WORKLOAD(tree_saved_after_its_boxes_moved_on) {
    wrp_case_options(t, WRP_CASE_WARMED_UP);
    wrp_view centres = WRP_VALUES(t, points(t, "centres", 0, 2), float, 0, 0, 0, 9, 9, 9, 9, 9, 9, 0, 0, 0);
    scene s = moved_boxes(t, centres, 1, 0.5F);
    WRP_VALUES(t, s.from, float, 0, 0, 0);
    WRP_VALUES(t, s.along, float, 1, 0, 0);
    wrp_view before = search(t, s, "before");
    WRP_CALL(t, bvh_refit, .bvh = s.bvh);
    WRP_RUN(t, make_boxes, (2), centres, 50.0F, s.lowers, s.uppers);
    WRP_EXPECT(t, 0, before, int32_t, 1, 2, 1, 2);
    WRP_EXPECT(t, 1, before, int32_t, 1, 1, 1, 1);
}

/* The graph never updates the grid, and its points are no part of the graph's memory. */
WRP_WORKLOAD(grid_filled_while_paused) {
    wrp_object *grid = wrp_case_hash_grid(t, &WRP_SIZED(wrp_hash_grid_desc, .cells = {2, 3, 2}, .capacity = 4));
    wrp_view cloud = WRP_VALUES(t, wrp_case_table(t, "cloud", WRP_F32, 9), float, 0, 0, 0, 3, 0, 0, 3, 0.5F, 0);
    WRP_PAUSED (t) {
        WRP_CALL(t, hash_grid_update, .grid = grid, .points = as_points(cloud), .cell_width = 1);
        wrp_case_fill_byte(t, cloud, 0);
    }
    wrp_view near = neighbours(t, grid, WRP_VALUES(t, points(t, "from", 0, 1), float, 3, 0, 0, 0, 0, 0), 1, "near");
    WRP_EXPECT(t, 0, near, int32_t, 2, 5);
    WRP_EXPECT(t, 1, near, int32_t, 1, 1);
}

WRP_KERNEL(search_stored, 1, (wrp_array, handles), (wrp_array, from), (wrp_array, out)) {
    wrp_vec3 p = POINT(from, 0);
    tally(wrp_bvh_query_box(WRP_AT(wrp_handle, handles, 0), p, p), out, 0, 0);
    tally(wrp_hash_grid_query(WRP_AT(wrp_handle, handles, 1), p, 1), out, 0, 2);
}

WRP_WORKLOAD(handles_in_memory) {
    wrp_view centres = WRP_VALUES(t, points(t, "centres", 0, 2), float, 0, 0, 0, 5, 0, 0);
    scene s = moved_boxes(t, centres, 1, 0.5F);
    wrp_object *grid = wrp_case_hash_grid(t, &WRP_SIZED(wrp_hash_grid_desc, .cells = {2, 2, 2}, .capacity = 2));
    wrp_view handles = wrp_case_handles(t, wrp_case_table(t, "handles", WRP_U64, 2), (wrp_object *[]){s.bvh, grid});
    wrp_view out = wrp_case_output(t, "out", WRP_I32, 4);
    WRP_CALL(t, bvh_rebuild, .bvh = s.bvh);
    WRP_CALL(t, hash_grid_update, .grid = grid, .points = centres, .cell_width = 2);
    WRP_RUN(t, search_stored, (1), handles, WRP_VALUES(t, s.from, float, 5, 0, 0, 0.75F, 0, 0), WRP_SHAPED(out, 1, 4));
    WRP_EXPECT(t, 0, out, int32_t, 1, 2, 1, 2);
    WRP_EXPECT(t, 1, out, int32_t, 0, 0, 1, 1);
}

WRP_KERNEL(search_mesh, 1, (wrp_handle, mesh), (wrp_array, from), (wrp_array, out)) {
    wrp_vec3 p = POINT(from, tid[0]);
    tally(wrp_mesh_query_box(mesh, p, wrp_vec3_step(p, 0.5F, wrp_vec3_of(1, 1, 1))), out, tid[0], 0);
    I32(out, tid[0], 2) = wrp_mesh_closest_point(mesh, p, 2).face;
}

static wrp_view faces_near(wrp_case *t, wrp_object *mesh, wrp_view from, const char *label) {
    wrp_view out = wrp_case_output(t, label, WRP_I32, 3 * from.shape[0]);
    WRP_RUN(t, search_mesh, (from.shape[0]), mesh, from, WRP_SHAPED(out, from.shape[0], 3));
    return out;
}

#define TRIANGLE_AT(x) x, 0, 0, x, 1, 0, x, 0, 1

static wrp_view origin(wrp_case *t) {
    return zeroed(t, points(t, "from", 0, 1));
}

/* The two triangles trade places in each round. */
WRP_WORKLOAD(known_mesh_refit) {
    wrp_view positions = WRP_VALUES(t, points(t, "positions", 0, 6), float, TRIANGLE_AT(0), TRIANGLE_AT(9),
                                    TRIANGLE_AT(9), TRIANGLE_AT(0));
    wrp_view indices = GIVEN(t, "indices", 6, 0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 6, 3, 4, 5, 3, 4, 5);
    wrp_object *mesh = WRP_MESH(t, .positions = positions, .indices = indices);
    WRP_CALL(t, mesh_refit, .mesh = mesh);
    wrp_view near = faces_near(t, mesh, origin(t), "near");
    WRP_EXPECT(t, 0, near, int32_t, 1, 1, 0);
    WRP_EXPECT(t, 1, near, int32_t, 1, 2, 1);
    wrp_case_expect_failure(t, 2, WRP_RUN_FAILED);
    WRP_EXPECT(t, 3, near, int32_t, 2, 3, 0);
}

/* The graph only queries it. */
WRP_WORKLOAD(mesh_refitted_before_the_save) {
    wrp_view positions =
        WRP_VALUES(t, wrp_case_table(t, "positions", WRP_F32, 18), float, TRIANGLE_AT(0), TRIANGLE_AT(9));
    wrp_view indices = WRP_VALUES(t, wrp_case_table(t, "indices", WRP_I32, 6), int32_t, 0, 1, 2, 3, 4, 5);
    wrp_object *mesh = WRP_MESH(t, .positions = positions, .indices = indices);
    WRP_PAUSED (t) {
        wrp_case_write(t, positions, (float[]){TRIANGLE_AT(-7), TRIANGLE_AT(0)}, 18 * sizeof(float));
        WRP_CALL(t, mesh_refit, .mesh = mesh);
    }
    WRP_EXPECT(t, 0, faces_near(t, mesh, origin(t), "near"), int32_t, 1, 2, 1);
}

WRP_KERNEL(count_windings, 1, (wrp_handle, mesh), (wrp_array, from), (wrp_array, out)) {
    I32(out, tid[0]) = wrp_mesh_winding_number(mesh, POINT(from, tid[0]), 2) > 0.5F;
}

#define CORNER_AT(x) x, 0, 0, (x) + 3, 0, 0, x, 3, 0, x, 0, 3

/* A refit renews what stands in for far triangles too. */
WRP_WORKLOAD(winding_numbers_follow_a_refit) {
    wrp_case_options(t, WRP_CASE_WARMED_UP);
    wrp_view positions = WRP_VALUES(t, points(t, "positions", 0, 4), float, CORNER_AT(0), CORNER_AT(100));
    wrp_object *mesh = WRP_MESH(t, .positions = positions, .flags = WRP_MESH_WINDING,
                                .indices = GIVEN(t, "indices", 12, 0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3));
    wrp_view from = WRP_VALUES(t, points(t, "from", 0, 2), float, 0.5F, 0.5F, 0.5F, 100.5F, 0.5F, 0.5F);
    wrp_view inside = wrp_case_output(t, "inside", WRP_I32, 2);
    WRP_CALL(t, mesh_refit, .mesh = mesh);
    WRP_RUN(t, count_windings, (2), mesh, from, inside);
    WRP_EXPECT(t, 0, inside, int32_t, 1, 0);
    WRP_EXPECT(t, 1, inside, int32_t, 0, 1);
}

WRP_WORKLOAD(mesh_refit_of_every_size) {
    static const int64_t triangles[] = {0, 1, 2, 300};
    for (int i = 0; i < 4; i++) {
        wrp_view indices = wrp_case_input(t, numbered("indices", i).text, WRP_I32, 3 * triangles[i]);
        wrp_object *mesh =
            WRP_MESH(t, .positions = points(t, "positions", i, 50), .indices = wrp_case_range(t, indices, 0, 50));
        WRP_CALL(t, mesh_refit, .mesh = mesh);
        faces_near(t, mesh, points(t, "from", i, 10), numbered("near", i).text);
    }
}
