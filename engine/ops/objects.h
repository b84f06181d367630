/* The types of object that a handle can stand for. */
#ifndef WRP_OPS_OBJECTS_H
#define WRP_OPS_OBJECTS_H

#include "engine/ops/descriptor.h"

typedef struct wrp_object_kind {
    const char *name;
    const char *array_names[WRP_OBJECT_ARRAYS];
} wrp_object_kind;

extern const wrp_object_kind wrp_object_kinds[WRP_OBJECT_TYPES];

/* Leaves room for three indices of each triangle, and two nodes for each item, in 31 bits. */
enum {
    WRP_MOST_ITEMS = 1 << 29,
    WRP_MOST_CELLS = 1 << 30
};

/* Of an array that is present. */
static inline uint64_t wrp_object_array_size(const wrp_object_shape *shape, size_t which) {
    bool per_vertex = shape->type == WRP_OBJECT_MESH && which != WRP_INDICES;
    return per_vertex ? (uint64_t)shape->vertex_count * WRP_POINT_SIZE
                      : (uint64_t)shape->item_count * WRP_TRIANGLE_SIZE;
}

WRP_MUST_USE wrp_status wrp_object_must_be(const wrp_object_entry *object, wrp_object_type type, wrp_error *err);

static inline uint64_t wrp_cell_count(const wrp_object_shape *grid) {
    return (uint64_t)grid->cells[0] * grid->cells[1] * grid->cells[2];
}

WRP_MUST_USE wrp_status wrp_cells_check(const uint64_t cells[3], wrp_status status, wrp_error *err);
WRP_MUST_USE wrp_status wrp_cell_width_check(double width, wrp_status status, wrp_error *err);

/* Checks `count` vertex numbers, which start at the mesh's `first` one. A bad one fails with `status`. */
WRP_MUST_USE wrp_status wrp_mesh_check_indices(const wrp_object_shape *mesh, const void *indices, uint64_t first,
                                               uint64_t count, wrp_status status, wrp_error *err);

#endif
