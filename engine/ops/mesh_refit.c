/* Fits a mesh's tree, its mean edge and its winding records to its present positions and indices. */
#include "engine/ops/objects.h"

typedef wrp_mesh_refit_op op_fields;
typedef wrp_mesh_refit_desc op_call;

static const wrp_field fields[] = {WRP_OBJECT_OPERAND(8, mesh), WRP_END};

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const wrp_object_entry *mesh = &footprint->program->objects.items[((const op_fields *)decoded)->mesh];
    WRP_TRY(wrp_object_must_be(mesh, WRP_OBJECT_MESH, err));
    const struct {
        wrp_ref positions, indices;
    } arrays = {mesh->arrays[WRP_POSITIONS], mesh->arrays[WRP_INDICES]}, *op = &arrays;
    WRP_ADD_ARRAY(positions, mesh->shape.vertex_count, WRP_POINT_SIZE, WRP_READS);
    WRP_ADD_ARRAY(indices, mesh->shape.item_count, WRP_TRIANGLE_SIZE, WRP_READS);
    return WRP_OK;
}

const wrp_op_desc wrp_op_mesh_refit = {.name = "mesh_refit",
                                       .fixed_size = 16,
                                       .struct_size = sizeof(op_fields),
                                       .fields = fields,
                                       .check = check,
                                       .call_size = sizeof(op_call),
                                       .since_wrpx = 2};
