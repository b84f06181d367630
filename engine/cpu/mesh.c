#include "engine/cpu/spatial.h"
#include "engine/graph/mesh_layout.h"

_Static_assert(sizeof(wrp_mesh) == 328 && offsetof(wrp_mesh, tree) == 200 &&
                   offsetof(wrp_mesh, mean_edge_length) == 320,
               "Warp's mesh");
_Static_assert(sizeof(wrp_mesh_of_any_age) == 408 && offsetof(wrp_mesh_of_any_age, old_mean_edge_length) == 400,
               "the mesh of Warp 1.13 and 1.14");

static wrp_array array_of(void *data, uint32_t count, int32_t stride) {
    return (wrp_array){.data = data, .shape = {(int32_t)count}, .strides = {stride}, .rank = 1};
}

/* The mean edge scales a tolerance in Warp's queries, so it is added up in Warp's order. */
static void measure_triangles(wrp_mesh *mesh) {
    float edges = 0;
    for (int32_t face = 0; face < mesh->triangle_count; face++) {
        wrp_triangle t = wrp_mesh_triangle((uintptr_t)mesh, face);
        wrp_box box = wrp_triangle_box(t);
        mesh->triangle_lowers[face] = box.lower;
        mesh->triangle_uppers[face] = box.upper;
        edges += wrp_vec3_length(wrp_vec3_sub(t.corners[0], t.corners[1])) +
                 wrp_vec3_length(wrp_vec3_sub(t.corners[0], t.corners[2])) +
                 wrp_vec3_length(wrp_vec3_sub(t.corners[2], t.corners[1]));
    }
    mesh->mean_edge_length = mesh->triangle_count ? edges / (float)(3 * mesh->triangle_count) : 0;
}

wrp_status wrp_cpu_build_mesh(wrp_object *object, wrp_error *err) {
    const wrp_object_shape *shape = &object->shape;
    void *indices = wrp_object_array_at(object, WRP_INDICES), *velocities = wrp_object_array_at(object, WRP_VELOCITIES);
    WRP_TRY(wrp_mesh_check_indices(shape, indices, 0, 3 * (uint64_t)shape->item_count, WRP_INVALID_ARGUMENT, err));
    wrp_mesh_of_any_age *whole = wrp_arena_take(&object->arena, 1, sizeof *whole);
    wrp_mesh *mesh = object->built = whole;
    if (!mesh || !wrp_tree_init(&mesh->tree, shape, &object->arena)) return WRP_FAIL_NO_MEMORY(err, "a mesh");
    if (shape->winding &&
        !(mesh->winding = wrp_arena_take(&object->arena, (size_t)mesh->tree.node_capacity, sizeof *mesh->winding)))
        return WRP_FAIL_NO_MEMORY(err, "a mesh");

    mesh->positions = array_of(wrp_object_array_at(object, WRP_POSITIONS), shape->vertex_count, WRP_POINT_SIZE);
    mesh->indices = array_of(indices, 3 * shape->item_count, sizeof(int32_t));
    if (velocities) mesh->velocities = array_of(velocities, shape->vertex_count, WRP_POINT_SIZE);
    mesh->triangle_lowers = mesh->tree.item_lowers;
    mesh->triangle_uppers = mesh->tree.item_uppers;
    mesh->vertex_count = (int32_t)shape->vertex_count;
    mesh->triangle_count = (int32_t)shape->item_count;
    measure_triangles(mesh);
    whole->old_mean_edge_length = mesh->mean_edge_length;
    wrp_tree_build(&mesh->tree);
    if (mesh->winding) wrp_winding_build(mesh);
    return WRP_OK;
}
