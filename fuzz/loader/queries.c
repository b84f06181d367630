#include "fuzz/loader/queries.h"

#include "engine/graph/object.h"
#include "fuzz/support/target.h"
#include "wrp_kernel.h"

enum {
    FAR_FIELD_ACCURACY = 2
};

static uint64_t mixed(uint64_t so_far, uint32_t answer) {
    return (so_far ^ answer) * UINT64_C(0x100000001b3) + 1;
}

static uint64_t mixed_float(uint64_t so_far, float answer) {
    uint32_t bits;
    memcpy(&bits, &answer, sizeof bits);
    return mixed(so_far, bits);
}

static uint64_t mixed_items(uint64_t so_far, const wrp_object *object, wrp_query query) {
    uint32_t count = 0, most = object->shape.item_count;
    for (int32_t item; wrp_query_next(&query, &item); so_far = mixed(so_far, (uint32_t)item))
        FUZZ_REQUIRE((uint32_t)item < most && count++ < most,
                     "a query of %" PRIu32 " items gives %" PRId32 ", or too many", most, item);
    return so_far;
}

static uint64_t query_mesh(wrp_handle handle, wrp_vec3 point) {
    const wrp_mesh *mesh = WRP_OBJECT_AT(wrp_mesh, handle);
    uint64_t answers = mixed_float(0, mesh->triangle_count ? mesh->mean_edge_length : 0);
    for (int32_t face = 0; face < mesh->triangle_count; face++)
        answers = mixed_float(answers, wrp_mesh_triangle(handle, face).corners[2].v[2]);
    if (mesh->vertex_count) answers = mixed_float(answers, wrp_mesh_velocity(handle, mesh->vertex_count - 1).v[2]);
    answers = mixed_float(answers, wrp_mesh_closest_point(handle, point, INFINITY).distance);
    return mesh->winding ? mixed_float(answers, wrp_mesh_winding_number(handle, point, FAR_FIELD_ACCURACY)) : answers;
}

uint64_t query_object(const wrp_object *object) {
    wrp_handle handle = wrp_object_handle(object);
    wrp_vec3 point = wrp_vec3_of(1, 2, 3);
    /* An empty box's corners, the other way round, hold everything. */
    wrp_box none = wrp_box_empty();
    if (object->shape.type == WRP_OBJECT_MESH)
        return mixed_items(query_mesh(handle, point), object, wrp_mesh_query_box(handle, none.upper, none.lower));
    if (object->shape.type == WRP_OBJECT_BVH)
        return mixed_items(mixed_items(0, object, wrp_bvh_query_box(handle, point, point)), object,
                           wrp_bvh_query_box(handle, none.upper, none.lower));
    return mixed_items(mixed_items(0, object, wrp_hash_grid_query(handle, point, 2)), object,
                       wrp_hash_grid_query(handle, point, INFINITY));
}
