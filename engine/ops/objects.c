#include "engine/ops/objects.h"

#include <float.h>

const wrp_object_kind wrp_object_kinds[WRP_OBJECT_TYPES] = {
    [WRP_OBJECT_MESH] = {"mesh", {"positions", "indices", "velocities"}},
    [WRP_OBJECT_BVH] = {"BVH", {"lowers", "uppers"}},
    [WRP_OBJECT_HASH_GRID] = {"hash grid", {NULL}},
};

wrp_status wrp_object_must_be(const wrp_object_entry *object, wrp_object_type type, wrp_error *err) {
    if (object->shape.type == type) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "the object is a %s, not a %s", wrp_object_kinds[object->shape.type].name,
                    wrp_object_kinds[type].name);
}

wrp_status wrp_cells_check(const uint64_t cells[3], wrp_status status, wrp_error *err) {
    uint64_t total = 1;
    for (size_t axis = 0; axis < 3; axis++)
        if (!wrp_mul(total, cells[axis], &total) || !total || total > WRP_MOST_CELLS)
            return WRP_FAIL(err, status, "it needs a cell on each axis, and at most %d in all", WRP_MOST_CELLS);
    return WRP_OK;
}

wrp_status wrp_cell_width_check(double width, wrp_status status, wrp_error *err) {
    if (width >= FLT_MIN && width <= FLT_MAX) return WRP_OK;
    return WRP_FAIL(err, status, "cell_width is %g, not a positive f32", width);
}

wrp_status wrp_mesh_check_indices(const wrp_object_shape *mesh, const void *indices, uint64_t first, uint64_t count,
                                  wrp_status status, wrp_error *err) {
    for (uint64_t i = 0; i < count; i++) {
        uint32_t vertex;
        memcpy(&vertex, (const uint8_t *)indices + i * sizeof vertex, sizeof vertex);
        if (vertex >= mesh->vertex_count)
            return WRP_FAIL(err, status, "mesh indices[%" PRIu64 "] is %" PRId32 ", and there are %" PRIu32 " vertices",
                            first + i, (int32_t)vertex, mesh->vertex_count);
    }
    return WRP_OK;
}
