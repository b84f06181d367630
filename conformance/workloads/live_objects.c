/* BVHs and hash grids, which a live graph updates and a file cannot hold. */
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
    wrp_view from, along;
    int64_t number;
} scene;

static scene moved_boxes(wrp_case *t, wrp_view centres, int64_t queries, float radius) {
    int64_t count = centres.shape[0];
    wrp_view lowers = as_points(wrp_case_table(t, numbered("lowers", count).text, WRP_F32, 3 * count));
    wrp_view uppers = as_points(wrp_case_table(t, numbered("uppers", count).text, WRP_F32, 3 * count));
    scene made = {.bvh = wrp_case_bvh(t, lowers, uppers), .number = count};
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
    wrp_case_expect_unsaveable(t, "(bvh_refit)");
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
    static const int64_t counts[] = {0, 1, 2, 37, 4001};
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
    wrp_case_expect_unsaveable(t, "(bvh_refit)");
    update_every_size(t, false);
}

WRP_WORKLOAD(rebuild_of_every_size) {
    wrp_case_expect_unsaveable(t, "(bvh_rebuild)");
    update_every_size(t, true);
}

WRP_WORKLOAD(updates_inside_bodies) {
    wrp_case_expect_unsaveable(t, "(bvh_rebuild)");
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
    wrp_case_expect_unsaveable(t, "uses a BVH");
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
    wrp_case_expect_unsaveable(t, "(hash_grid_update)");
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
    wrp_case_expect_unsaveable(t, "(hash_grid_update)");
    static const int64_t counts[] = {5003, 200, 65, 1, 0};
    static const float radii[] = {0.3F, 1e7F, 9, 3, 1};
    wrp_object *grid = wrp_case_hash_grid(t, &WRP_SIZED(wrp_hash_grid_desc, .cells = {5, 1, 7}, .capacity = 5003));
    for (int i = 0; i < 5; i++) {
        wrp_view cloud = i == 1 ? as_points(awkward_input(t, "awkward", WRP_F32, 3 * counts[i], 4))
                                : points(t, "cloud", i, counts[i]);
        WRP_CALL(t, hash_grid_update, .grid = grid, .points = cloud, .cell_width = i == 1 ? 1e7 : 0.25);
        neighbours(t, grid, points(t, "from", i, 40), radii[i], numbered("near", i).text);
        neighbours(t, grid, part(cloud, 0, counts[i] < 200 ? counts[i] : 200), 0, numbered("same", i).text);
    }
}
