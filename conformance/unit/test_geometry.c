/* What the reference model shares with kernels, or does not see at all, against sums and searches in doubles. */
#include "conformance/unit/harness.h"

#include "wrp_kernel.h"

#include <stdlib.h>

static wrp_vec3 random_point(void) {
    static unsigned short state[3] = {1, 2, 3};
    wrp_vec3 point;
    for (int k = 0; k < 3; k++) point.v[k] = (float)(2 * erand48(state) - 1);
    return point;
}

static wrp_triangle random_triangle(void) {
    wrp_triangle t;
    for (int c = 0; c < 3; c++) t.corners[c] = random_point();
    return t;
}

static double coordinate(wrp_triangle t, double u, double v, int k) {
    return (1 - u - v) * t.corners[0].v[k] + u * t.corners[1].v[k] + v * t.corners[2].v[k];
}

static double distance(wrp_triangle t, double u, double v, wrp_vec3 p) {
    return hypot(hypot(coordinate(t, u, v, 0) - p.v[0], coordinate(t, u, v, 1) - p.v[1]),
                 coordinate(t, u, v, 2) - p.v[2]);
}

TEST(geometry, no_place_on_a_triangle_is_nearer_than_its_closest_point) {
    for (int trial = 0; trial < 300; trial++) {
        wrp_triangle t = random_triangle();
        if (trial % 10 == 0) t.corners[trial % 3] = t.corners[(trial + 1) % 3];
        wrp_vec3 p = random_point();
        wrp_mesh_hit hit = wrp_triangle_closest(t, p);
        double found = distance(t, hit.u, hit.v, p), nearest = INFINITY;
        for (int i = 0; i <= 60; i++)
            for (int k = 0; i + k <= 60; k++) nearest = fmin(nearest, distance(t, i / 60.0, k / 60.0, p));
        cr_assert(hit.u >= 0 && hit.v >= 0 && hit.u + hit.v <= 1 && found <= nearest + 1e-5, "trial %d", trial);
        cr_assert(fabs(found * found - hit.distance) < 1e-5 && distance(t, hit.u, hit.v, hit.position) < 1e-5,
                  "trial %d", trial);
    }
}

TEST(geometry, a_ray_hits_where_it_was_aimed_if_that_is_inside_and_ahead) {
    for (int trial = 0; trial < 300; trial++) {
        wrp_triangle t = random_triangle();
        double u = 0.15 * (trial % 9) - 0.2, v = 0.15 * (trial % 7) - 0.1;
        wrp_vec3 normal =
            wrp_vec3_cross(wrp_vec3_sub(t.corners[1], t.corners[0]), wrp_vec3_sub(t.corners[2], t.corners[0]));
        wrp_vec3 direction =
                     wrp_vec3_step(random_point(), (trial % 2 ? 3.0F : -3.0F) / wrp_vec3_length(normal), normal),
                 origin;
        if (fabs(u + v - 1) < 0.01) continue;
        for (int k = 0; k < 3; k++) origin.v[k] = (float)(coordinate(t, u, v, k) - 2 * direction.v[k]);
        wrp_mesh_hit hit = wrp_triangle_ray(t, origin, direction);
        cr_assert_eq(hit.face >= 0, u > 0 && v > 0 && u + v < 1, "trial %d", trial);
        cr_assert(hit.face < 0 || fabs(hit.u - u) + fabs(hit.v - v) + fabs(hit.distance - 2.0) < 1e-3, "trial %d",
                  trial);
        cr_assert_eq(wrp_triangle_ray(t, origin, wrp_vec3_step(direction, -2, direction)).face, -1);
    }
}

static const wrp_mesh *soup_of(const wrp_triangle *triangles, size_t count) {
    int32_t *indices = pool_take(&memory, 3 * count, sizeof *indices);
    for (size_t i = 0; i < 3 * count; i++) indices[i] = (int32_t)i;
    wrp_mesh_desc desc =
        WRP_SIZED(wrp_mesh_desc, .indices = int_buffer(indices, 3 * count), .flags = WRP_MESH_WINDING,
                  .positions = wrp_view_retype(int_buffer((const void *)triangles, 9 * count), WRP_F32, 3));
    wrp_object *mesh;
    OK(wrp_mesh_create(stream, &desc, &mesh, &err));
    return WRP_OBJECT_AT(wrp_mesh, wrp_object_handle(keep_object(mesh)));
}

typedef struct sums {
    double n[3], d[3][3], q[3][3][3];
} sums;

/* The three midpoints of its edges integrate any quadratic over a triangle exactly. */
static void add_moments(sums *all, wrp_triangle t, wrp_vec3 centre) {
    static const double midpoints[3][2] = {{0.5, 0}, {0, 0.5}, {0.5, 0.5}};
    wrp_vec3 twice = wrp_vec3_cross(wrp_vec3_sub(t.corners[1], t.corners[0]), wrp_vec3_sub(t.corners[2], t.corners[0]));
    for (int m = 0; m < 3; m++) {
        double r[3];
        for (int k = 0; k < 3; k++) r[k] = coordinate(t, midpoints[m][0], midpoints[m][1], k) - centre.v[k];
        for (int i = 0; i < 3; i++) {
            all->n[i] += twice.v[i] / 6.0;
            for (int j = 0; j < 3; j++) all->d[i][j] += twice.v[i] / 6.0 * r[j];
            for (int jk = 0; jk < 9; jk++) all->q[i][jk / 3][jk % 3] += twice.v[i] / 6.0 * r[jk / 3] * r[jk % 3];
        }
    }
}

TEST(geometry, the_root_holds_the_moments_of_all_triangles) {
    static const int w_axes[6][2] = {{0, 1}, {0, 2}, {1, 2}, {1, 0}, {2, 0}, {2, 1}};
    static const int d_axes[6][2] = {{0, 1}, {1, 0}, {1, 2}, {2, 1}, {2, 0}, {0, 2}};
    wrp_triangle triangles[37];
    for (size_t i = 0; i < COUNT_OF(triangles); i++) triangles[i] = random_triangle();
    const wrp_mesh *mesh = soup_of(triangles, COUNT_OF(triangles));
    wrp_winding_record root = mesh->winding[0];
    sums all = {0};
    for (size_t i = 0; i < COUNT_OF(triangles); i++) add_moments(&all, triangles[i], root.centre);
    for (int i = 0; i < 3; i++) {
        cr_assert_float_eq(root.normal.v[i], all.n[i], 1e-5);
        cr_assert_float_eq(root.d_diagonal.v[i], all.d[i][i], 1e-5);
        cr_assert_float_eq(root.q_diagonal.v[i], all.q[i][i][i], 1e-5);
    }
    for (int pair = 0; pair < 6; pair++) {
        int i = w_axes[pair][0], j = w_axes[pair][1];
        cr_assert_float_eq(root.w[pair], 2 * all.q[i][i][j] + all.q[j][i][i], 1e-5);
        cr_assert_float_eq(root.d[pair], all.d[d_axes[pair][0]][d_axes[pair][1]], 1e-5);
    }
    /* The far field's error is of third order: some 1e-7 at this distance, where its second term is 1e-5. */
    wrp_vec3 far = wrp_vec3_of(12, -15, 9);
    cr_assert_float_eq(wrp_mesh_winding_number((uintptr_t)mesh, far, 2),
                       wrp_mesh_winding_number((uintptr_t)mesh, far, INFINITY), 2e-6);
}

/* It is not the true moment: moving a child's to its parent's centre counts the first moments once, as in Warp. */
TEST(geometry, the_mixed_moment_is_that_of_the_children_moved_as_warp_moves_it) {
    wrp_triangle triangles[9];
    for (size_t i = 0; i < COUNT_OF(triangles); i++) triangles[i] = random_triangle();
    const wrp_mesh *mesh = soup_of(triangles, COUNT_OF(triangles));
    const uint32_t children[] = {mesh->tree.lowers[0].link, mesh->tree.uppers[0].link};
    double wanted = 0;
    for (int which = 0; which < 2; which++) {
        wrp_winding_record child = mesh->winding[children[which]];
        wrp_vec3 shift = wrp_vec3_sub(child.centre, mesh->winding[0].centre);
        const float *s = shift.v, *n = child.normal.v, *d = child.d;
        wanted += child.q_mixed + s[0] * (d[2] + d[3]) + s[1] * (d[4] + d[5]) + s[2] * (d[0] + d[1]) +
                  2 * (n[0] * s[1] * s[2] + n[1] * s[2] * s[0] + n[2] * s[0] * s[1]);
    }
    cr_assert_float_eq(mesh->winding[0].q_mixed, wanted, 1e-5);

    sums all = {0};
    wrp_winding_record leaf = soup_of(triangles, 1)->winding[0];
    add_moments(&all, triangles[0], leaf.centre);
    cr_assert_float_eq(leaf.q_mixed, 2 * (all.q[0][1][2] + all.q[1][2][0] + all.q[2][0][1]), 1e-6);
}

/* Three triangles with sides 3, 4 and 5, in a row. Cutting after the first or the second costs the same. */
TEST(geometry, the_first_of_equal_splits_is_taken_and_the_mean_edge_is_kept) {
    wrp_triangle triangles[3];
    for (int i = 0; i < 3; i++) {
        float x = (float)(8 - 4 * i);
        triangles[i] = (wrp_triangle){{{{x, 0, 0}}, {{x, 3, 0}}, {{x, 0, 4}}}};
    }
    const wrp_mesh *mesh = soup_of(triangles, 3);
    cr_assert_eq(mesh->tree.lowers[1].link, WRP_TREE_LEAF);
    cr_assert_arr_eq(mesh->tree.items, ((int32_t[]){2, 1, 0}), 3 * sizeof(int32_t));
    cr_assert_eq(mesh->mean_edge_length, 4);
}

TEST(geometry, no_leaf_lies_deeper_than_a_query_can_go) {
    wrp_triangle triangles[50];
    for (int i = 0; i < 50; i++) {
        float x = ldexpf(1, 5 * i - 124);
        triangles[i] = (wrp_triangle){{{{x, 0, 0}}, {{x, 1, 0}}, {{x, 0, 1}}}};
    }
    cr_assert_eq(soup_of(triangles, COUNT_OF(triangles))->tree.depth, 31);
}
