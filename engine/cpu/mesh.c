#include "engine/cpu/exec.h"
#include "engine/cpu/spatial.h"
#include "engine/graph/mesh_layout.h"
#include "engine/graph/winding_steps.h"

_Static_assert(sizeof(wrp_mesh) == 328 && offsetof(wrp_mesh, tree) == 200 &&
                   offsetof(wrp_mesh, mean_edge_length) == 320,
               "Warp's mesh");
_Static_assert(sizeof(wrp_mesh_of_any_age) == 408 && offsetof(wrp_mesh_of_any_age, old_mean_edge_length) == 400,
               "the mesh of Warp 1.13 and 1.14");
_Static_assert(sizeof(wrp_winding_record) == 144 && offsetof(wrp_winding_record, box) == 100, "Warp's winding record");

static wrp_array array_of(void *data, uint32_t count, int32_t stride) {
    return (wrp_array){.data = data, .shape = {(int32_t)count}, .strides = {stride}, .rank = 1};
}

/* The mean edge scales a tolerance in Warp's queries, so it is added up in Warp's order. */
static void measure_triangles(wrp_mesh_of_any_age *whole) {
    wrp_mesh *mesh = &whole->mesh;
    float edges = 0;
    for (int32_t face = 0; face < mesh->triangle_count; face++) edges += wrp_triangle_measure(mesh, face);
    mesh->mean_edge_length = mesh->triangle_count ? edges / (float)(3 * mesh->triangle_count) : 0;
    whole->old_mean_edge_length = mesh->mean_edge_length;
}

static wrp_moments record_winding(const wrp_mesh *mesh, int32_t node) {
    wrp_item_range links = wrp_node_links(&mesh->tree, node);
    wrp_moments whole;
    if (wrp_node_is_leaf(&mesh->tree, node)) {
        whole = wrp_leaf_moments(mesh, links);
    } else {
        wrp_moments left = record_winding(mesh, links.first), right = record_winding(mesh, links.end);
        whole = wrp_moments_combine(&left, &right);
    }
    mesh->winding[node] = wrp_moments_record(&whole);
    return whole;
}

static void fit(wrp_mesh_of_any_age *whole, void (*fit_tree)(wrp_tree *)) {
    measure_triangles(whole);
    fit_tree(&whole->mesh.tree);
    if (whole->mesh.winding && whole->mesh.triangle_count) record_winding(&whole->mesh, 0);
}

static void restore(wrp_mesh_of_any_age *whole, const wrp_object_state *state) {
    wrp_mesh *mesh = &whole->mesh;
    wrp_tree_restore(&mesh->tree, state);
    memcpy(&mesh->mean_edge_length, state->mean_edge, sizeof mesh->mean_edge_length);
    whole->old_mean_edge_length = mesh->mean_edge_length;
    if (mesh->winding) memcpy(mesh->winding, state->winding, state->count * sizeof *mesh->winding);
}

wrp_status wrp_cpu_build_mesh(wrp_object *object, const wrp_object_state *state, wrp_error *err) {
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
    if (state)
        restore(whole, state);
    else
        fit(whole, wrp_tree_build);
    return WRP_OK;
}

wrp_status wrp_cpu_run_mesh_refit(const wrp_exec *exec, const wrp_mesh_refit_op *op, wrp_error *err) {
    wrp_object *object = exec->plan->objects.items[op->mesh];
    WRP_TRY(wrp_mesh_check_indices(&object->shape, wrp_object_array_at(object, WRP_INDICES), 0,
                                   3 * (uint64_t)object->shape.item_count, WRP_RUN_FAILED, err));
    object->has_own_tree = true;
    fit(object->built, wrp_tree_refit);
    return WRP_OK;
}
