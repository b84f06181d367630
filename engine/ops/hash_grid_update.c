/* Sorts a copy of some points into a hash grid's cells. */
#include "engine/ops/objects.h"
#include "engine/ops/operands.h"

typedef wrp_hash_grid_update_op op_fields;
typedef wrp_hash_grid_update_desc op_call;

static const wrp_field fields[] = {WRP_OBJECT_OPERAND(8, grid), WRP_OPERAND(12, 16, points, F32),
                                   WRP_FIELD(24, I32, count), WRP_FIELD(28, U32, cell_width), WRP_END};

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    const wrp_object_entry *grid = &footprint->program->objects.items[op->grid];
    WRP_TRY(wrp_object_must_be(grid, WRP_OBJECT_HASH_GRID, err));
    if (op->count > grid->shape.item_count)
        return WRP_FAIL(err, WRP_MALFORMED, "%" PRIu64 " points are more than the grid's capacity of %" PRIu32,
                        op->count, grid->shape.item_count);
    WRP_TRY(wrp_cell_width_check(wrp_f32_of_bits(op->cell_width), WRP_MALFORMED, err));
    WRP_ADD_ARRAY(points, op->count, WRP_POINT_SIZE, WRP_READS);
    return WRP_OK;
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    (void)trivial; /* with no points, there is still a grid to empty */
    const op_call *call = given;
    op_fields *op = decoded;
    if (wrp_scalar_count(&call->points) % 3)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "points is no multiple of 3 f32");
    WRP_TRY(wrp_cell_width_check(call->cell_width, WRP_INVALID_ARGUMENT, err));
    op->count = wrp_scalar_count(&call->points) / 3;
    memcpy(&op->cell_width, &(float){(float)call->cell_width}, sizeof(float));
    return WRP_OK;
}

const wrp_op_desc wrp_op_hash_grid_update = {.name = "hash_grid_update",
                                             .fixed_size = 32,
                                             .struct_size = sizeof(op_fields),
                                             .fields = fields,
                                             .check = check,
                                             .call_size = sizeof(op_call),
                                             .from_call = from_call,
                                             .since_wrpx = 2};
