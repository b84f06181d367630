/* Meshes, their queries, and handles in arguments and in memory. */
#include "numbers.h"

#define POINT(array, index) WRP_AT(wrp_vec3, array, index)

enum {
    RING = 24,
    TUBE = 12,
    TORUS_POINTS = RING * TUBE
};

static wrp_view points(wrp_case *t, const char *label, int64_t count) {
    return wrp_view_retype(wrp_case_input(t, label, WRP_F32, 3 * count), WRP_F32, 3);
}

/* The corner that the plane x + y + z = size cuts from the first octant. Face 3 is that plane. */
static wrp_mesh_desc corner_of(wrp_case *t, int size) {
    float s = (float)size;
    wrp_view positions = WRP_VALUES(t, wrp_case_table(t, numbered("positions", size).text, WRP_F32, 12), float, 0, 0, 0,
                                    s, 0, 0, 0, s, 0, 0, 0, s);
    wrp_view indices = WRP_VALUES(t, wrp_case_input(t, numbered("indices", size).text, WRP_I32, 12), int32_t, 0, 2, 1,
                                  0, 1, 3, 0, 3, 2, 1, 2, 3);
    return WRP_SIZED(wrp_mesh_desc, .positions = positions, .indices = indices);
}

static wrp_object *corner(wrp_case *t, int size) {
    wrp_mesh_desc desc = corner_of(t, size);
    return wrp_case_mesh(t, &desc);
}

static wrp_object *torus(wrp_case *t, uint64_t flags) {
    float positions[TORUS_POINTS][3];
    int32_t indices[TORUS_POINTS][6];
    for (int i = 0; i < RING; i++) {
        for (int k = 0; k < TUBE; k++) {
            double around = 2 * M_PI * i / RING, across = 2 * M_PI * k / TUBE, reach = 1.25 + 0.6 * cos(across);
            int a = i * TUBE + k, b = (i + 1) % RING * TUBE + k, c = b - k + (k + 1) % TUBE, d = a - k + (k + 1) % TUBE;
            __builtin_memcpy(
                positions[a],
                (float[]){(float)(reach * cos(around)), (float)(reach * sin(around)), (float)(0.6 * sin(across))},
                sizeof positions[a]);
            __builtin_memcpy(indices[a], (int32_t[]){a, b, c, a, c, d}, sizeof indices[a]);
        }
    }
    wrp_view their_positions =
        wrp_case_values(t, wrp_case_table(t, "positions", WRP_F32, 3LL * TORUS_POINTS), positions, sizeof positions);
    return WRP_MESH(t, .positions = their_positions, .flags = flags,
                    .indices = wrp_case_values(t, wrp_case_table(t, "indices", WRP_I32, 6LL * TORUS_POINTS), indices,
                                               sizeof indices));
}

typedef struct findings {
    wrp_mesh_hit nearest, ahead;
    int32_t touched, face_sum, winding;
} findings;

enum {
    WORDS = sizeof(findings) / 4
};

/* What depends on a tree's shape is added up or rounded. */
WRP_KERNEL(probe, 1, (wrp_handle, mesh), (wrp_array, from), (wrp_array, along), (float, reach), (int32_t, closed),
           (wrp_array, out)) {
    wrp_vec3 p = POINT(from, tid[0]), margin = wrp_vec3_of(0.25F, 0.25F, 0.25F);
    findings found = {wrp_mesh_closest_point(mesh, p, reach), wrp_mesh_ray(mesh, p, POINT(along, tid[0]), reach), 0, 0,
                      0};
    wrp_query query = wrp_mesh_query_box(mesh, wrp_vec3_sub(p, margin), wrp_vec3_step(p, 1, margin));
    for (int32_t face; wrp_query_next(&query, &face); found.touched++) found.face_sum += face * face;
    if (closed) found.winding = (int32_t)floorf(wrp_mesh_winding_number(mesh, p, 2) + 0.5F);
    WRP_AT(findings, out, tid[0]) = found;
}

static wrp_view run_probe(wrp_case *t, wrp_object *mesh, wrp_view from, wrp_view along, float reach, int32_t closed) {
    wrp_view out = wrp_case_output(t, numbered("findings", from.shape[0]).text, WRP_I32, WORDS * from.shape[0]);
    WRP_RUN(t, probe, (from.shape[0]), mesh, from, along, reach, closed, wrp_view_retype(out, WRP_I32, WORDS));
    return out;
}

WRP_WORKLOAD(known_queries) {
    wrp_view from = WRP_VALUES(t, points(t, "from", 1), float, 1, 2, -3, 1, 1, 0.125F, -1, -1, -1, 9, 9, 9);
    wrp_view along = WRP_VALUES(t, points(t, "along", 1), float, 0, 0, 2);
    wrp_view out = run_probe(t, corner(t, 4), from, along, 5, 1);
    const findings wanted[] = {
        {{0, 0.5F, 0.25F, 9, {{1, 2, 0}}}, {0, 0.5F, 0.25F, 1.5F, {{1, 2, 0}}}, 0, 0, 0},
        {{0, 0.25F, 0.25F, 0x1p-6F, {{1, 1, 0}}}, {3, 0.25F, 0.5F, 0.9375F, {{1, 1, 2}}}, 2, 9, 1},
        /* Three faces are equally near, and the lowest wins. */
        {{0, 0, 0, 3, {{0, 0, 0}}}, {-1, 0, 0, 5, {{0, 0, 0}}}, 0, 0, 0},
        {{-1, 0, 0, 25, {{0, 0, 0}}}, {-1, 0, 0, 5, {{0, 0, 0}}}, 0, 0, 0},
    };
    for (unsigned round = 0; round < 4; round++) wrp_case_expect(t, round, out, &wanted[round], sizeof wanted[round]);
}

WRP_WORKLOAD(torus_with_far_field) {
    wrp_view from = points(t, "from", 400), along = points(t, "along", 400);
    run_probe(t, torus(t, WRP_MESH_WINDING), from, along, 1.5F, 1);
}

WRP_WORKLOAD(torus_with_exact_winding_and_no_limit) {
    wrp_view from = points(t, "from", 60),
             along = wrp_view_retype(awkward_input(t, "along", WRP_F32, 180, 3), WRP_F32, 3);
    run_probe(t, torus(t, 0), from, along, INFINITY, 1);
}

static wrp_object *soup(wrp_case *t, wrp_view positions, int64_t triangles) {
    wrp_view indices = wrp_case_table(t, numbered("indices", triangles).text, WRP_I32, 3 * triangles);
    return WRP_MESH(t, .positions = positions, .indices = wrp_case_range(t, indices, 0, (double)positions.shape[0] / 3),
                    .flags = WRP_MESH_WINDING);
}

/* Few vertices make triangles that repeat, and some with no area. */
WRP_WORKLOAD(soups_of_every_size) {
    static const int64_t shapes[][2] = {{1, 1}, {3, 2}, {5, 77}, {900, 3001}};
    for (int i = 0; i < 4; i++) {
        wrp_view positions = wrp_case_table(t, numbered("positions", i).text, WRP_F32, 3 * shapes[i][0]);
        wrp_view from = points(t, numbered("from", i).text, 20 + i),
                 along = points(t, numbered("along", i).text, 20 + i);
        run_probe(t, soup(t, positions, shapes[i][1]), from, along, 3, 0);
    }
}

WRP_WORKLOAD(no_triangles) {
    wrp_case_options(t, WRP_CASE_BEYOND_WARP);
    wrp_view from = points(t, "from", 3), along = points(t, "along", 3);
    run_probe(t, soup(t, wrp_case_table(t, "positions", WRP_F32, 0), 0), from, along, INFINITY, 1);
}

/* Each triangle is far larger than all before it, which would make the tree as deep as it is long. */
WRP_WORKLOAD(deep_tree_with_nan_and_infinity) {
    enum {
        COUNT = 50
    };
    float positions[COUNT][9];
    int32_t indices[3 * COUNT];
    for (int i = 0; i < COUNT; i++) {
        float x = ldexpf(1, 5 * i - 124);
        __builtin_memcpy(positions[i], (float[]){x, 0, 0, x, 1, 0, x, 0, 1}, sizeof positions[i]);
    }
    positions[7][4] = NAN;
    positions[48][8] = INFINITY;
    for (int32_t i = 0; i < 3 * COUNT; i++) indices[i] = i;
    wrp_view their_positions =
        wrp_case_values(t, wrp_case_table(t, "positions", WRP_F32, 9LL * COUNT), positions, sizeof positions);
    wrp_object *mesh = WRP_MESH(
        t, .positions = their_positions, .flags = WRP_MESH_WINDING,
        .indices = wrp_case_values(t, wrp_case_table(t, "indices", WRP_I32, 3LL * COUNT), indices, sizeof indices));
    wrp_view from = wrp_case_range(t, points(t, "from", 50), -0.3, 0.5), along = points(t, "along", 50);
    run_probe(t, mesh, from, along, INFINITY, 0);
}

WRP_FUNCTION float size_of(wrp_handle mesh) {
    return mesh ? wrp_mesh_triangle(mesh, 3).corners[0].v[0] + wrp_mesh_velocity(mesh, 1).v[2] : -1;
}

typedef struct body {
    float mass;
    wrp_handle shape;
} body;

typedef struct pairing {
    uint8_t tag;
    body first, second;
} pairing;

WRP_KERNEL(measure_pair, 1, (pairing, both), (wrp_handle, third), (wrp_array, out)) {
    F32(out, 0) = both.first.mass * size_of(both.first.shape);
    F32(out, 1) = both.second.mass * size_of(both.second.shape);
    F32(out, 2) = size_of(third);
}

WRP_WORKLOAD(handles_in_nested_structs_and_velocities) {
    wrp_mesh_desc moving = corner_of(t, 3);
    moving.velocities = wrp_case_range(t, wrp_case_input(t, "velocities", WRP_F32, 12), 0.5, 0.5);
    wrp_object *small = corner(t, 2), *large = wrp_case_mesh(t, &moving);
    wrp_view out = wrp_case_output(t, "out", WRP_F32, 3);
    WRP_RUN(t, measure_pair, (1),
            WRP_STRUCT(WRP_VALUE(uint8_t, 1), WRP_STRUCT(10.0F, large), WRP_STRUCT(100.0F, small)), large, out);
    WRP_EXPECT(t, 0, out, float, 35, 200, 3.5F);
}

WRP_KERNEL(measure_each, 1, (wrp_array, handles), (wrp_array, out)) {
    F32(out, tid[0]) = size_of(WRP_AT(wrp_handle, handles, tid[0]));
}

WRP_KERNEL(rotate_handles, 1, (wrp_array, handles)) {
    wrp_handle first = WRP_AT(wrp_handle, handles, 0);
    for (int i = 1; i < handles.shape[0]; i++) WRP_AT(wrp_handle, handles, i - 1) = WRP_AT(wrp_handle, handles, i);
    WRP_AT(wrp_handle, handles, handles.shape[0] - 1) = first;
}

/* No launch names these meshes: the graph finds them in the array. */
WRP_WORKLOAD(handles_only_in_an_array) {
    wrp_object *small = corner(t, 2), *large = corner(t, 3);
    wrp_view handles =
        wrp_case_handles(t, wrp_case_state(t, "handles", WRP_U64, 4), (wrp_object *[]){large, NULL, small, large});
    wrp_view copied = wrp_case_handles(t, wrp_case_output(t, "copied", WRP_U64, 4), NULL),
             out = wrp_case_output(t, "out", WRP_F32, 4);
    WRP_RUN(t, rotate_handles, (1), handles);
    wrp_case_copy(t, copied, handles);
    WRP_RUN(t, measure_each, (4), copied, out);
    WRP_EXPECT(t, 0, out, float, -1, 2, 3, 3);
    WRP_EXPECT(t, 1, out, float, 2, 3, 3, -1);
}

/* The numbers between and after the handles are 1 and 2, as a file names its meshes, and must stay numbers. */
WRP_WORKLOAD(handles_among_other_data) {
    wrp_object *both[] = {corner(t, 2), corner(t, 3)};
    wrp_view records = wrp_case_range(t, wrp_case_input(t, "records", WRP_U64, 4), 1, 3),
             out = wrp_case_output(t, "out", WRP_F32, 6);
    wrp_view mixed = wrp_case_range(t, wrp_case_table(t, "mixed", WRP_U64, 9), 1, 3);
    wrp_view theirs = wrp_case_foreign(t, wrp_case_range(t, wrp_case_table(t, "theirs", WRP_U64, 8), 1, 3));
    wrp_case_fill_byte(t, wrp_case_wrap(t, part(theirs, 0, 3)), 0);
    WRP_RUN(t, measure_each, (2), wrp_case_handles(t, wrp_view_slice(records, 0, 1, 2, 2), both), part(out, 0, 2));
    WRP_RUN(t, measure_each, (2), wrp_case_handles(t, wrp_view_slice(mixed, 0, 2, 2, 3), both), part(out, 2, 2));
    WRP_RUN(t, measure_each, (2), wrp_case_handles(t, part(wrp_case_wrap(t, part(theirs, 2, 4)), 2, 2), both),
            part(out, 4, 2));
    wrp_case_copy(t, wrp_case_output(t, "tail", WRP_U64, 2), part(wrp_case_wrap(t, part(theirs, 5, 3)), 1, 2));
    WRP_EXPECT(t, 0, out, float, 2, 3, 2, 3, 2, 3);
}

/* The declaration is on one buffer, and the graph sees some of that memory through another. */
WRP_WORKLOAD(handles_seen_through_wrapped_memory) {
    wrp_object *small = corner(t, 2), *large = corner(t, 3);
    wrp_view handles =
        wrp_case_handles(t, wrp_case_table(t, "handles", WRP_U64, 4), (wrp_object *[]){NULL, small, large, NULL});
    wrp_view out = wrp_case_output(t, "out", WRP_F32, 2);
    WRP_RUN(t, measure_each, (2), wrp_case_wrap(t, part(handles, 1, 2)), out);
    WRP_EXPECT(t, 0, out, float, 2, 3);
}

WRP_WORKLOAD(index_made_bad_by_the_host) {
    wrp_mesh_desc desc = corner_of(t, 2);
    WRP_VALUES(t, desc.indices, int32_t, 0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 4, 0, 2, 1, 0, -1, 3, 0, 3, 2, 1, 2, 3, 0, 2,
               1, 0, 1, 3, 0, 3, 2, 1, 2, 3);
    wrp_view handles =
        wrp_case_handles(t, wrp_case_table(t, "handles", WRP_U64, 1), (wrp_object *[]){wrp_case_mesh(t, &desc)});
    WRP_RUN(t, measure_each, (1), handles, wrp_case_output(t, "out", WRP_F32, 1));
    for (unsigned round = 0; round < 4; round++)
        if (round != 2) wrp_case_expect_failure(t, round, WRP_RUN_FAILED);
}

WRP_WORKLOAD(index_made_bad_between_two_launches) {
    wrp_view indices = WRP_VALUES(t, wrp_case_table(t, "indices", WRP_I32, 3), int32_t, 0, 1, 2);
    wrp_object *mesh = WRP_MESH(t, .positions = wrp_case_table(t, "positions", WRP_F32, 9), .indices = indices);
    wrp_view from = points(t, "from", 3),
             last = WRP_VALUES(t, wrp_case_input(t, "last", WRP_I32, 1), int32_t, 2, 1 << 30, 2, 3);
    wrp_case_write(t, entry(indices, 2), &(int32_t){2}, 4);
    run_probe(t, mesh, part(from, 0, 2), from, 9, 0);
    wrp_case_copy(t, entry(indices, 2), last);
    run_probe(t, mesh, from, from, 9, 0);
    wrp_case_expect_failure(t, 1, WRP_RUN_FAILED);
    wrp_case_expect_failure(t, 3, WRP_RUN_FAILED);
}

WRP_WORKLOAD(bad_index_after_a_branch_that_would_have_checked) {
    wrp_mesh_desc desc = corner_of(t, 2);
    WRP_VALUES(t, desc.indices, int32_t, 0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 4, 0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3);
    wrp_object *mesh = wrp_case_mesh(t, &desc);
    wrp_view from = points(t, "from", 2), flag = WRP_VALUES(t, wrp_case_input(t, "flag", WRP_I32, 1), int32_t, 0, 1);
    WRP_IF (t, flag) run_probe(t, mesh, part(from, 0, 1), from, 9, 0);
    run_probe(t, mesh, from, from, 9, 0);
    wrp_case_expect_failure(t, 0, WRP_RUN_FAILED);
    wrp_case_expect_failure(t, 2, WRP_RUN_FAILED);
}
