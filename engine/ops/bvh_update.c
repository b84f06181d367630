/* Refit and rebuild: both bring a BVH up to date with the arrays of boxes that it was made from. */
#include "engine/ops/objects.h"

typedef wrp_bvh_refit_op op_fields;
typedef wrp_bvh_refit_desc op_call;

_Static_assert(offsetof(wrp_bvh_rebuild_desc, bvh) == offsetof(op_call, bvh), "the two share a field table");

static const wrp_field fields[] = {WRP_OBJECT_OPERAND(8, bvh), WRP_END};

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const wrp_object_entry *bvh = &footprint->program->objects.items[((const op_fields *)decoded)->bvh];
    WRP_TRY(wrp_object_must_be(bvh, WRP_OBJECT_BVH, err));
    const struct { wrp_ref lowers, uppers; } boxes = {bvh->arrays[WRP_LOWERS], bvh->arrays[WRP_UPPERS]}, *op = &boxes;
    WRP_ADD_ARRAY(lowers, bvh->shape.item_count, WRP_POINT_SIZE, WRP_READS);
    WRP_ADD_ARRAY(uppers, bvh->shape.item_count, WRP_POINT_SIZE, WRP_READS);
    return WRP_OK;
}

const wrp_op_desc wrp_op_bvh_refit = {.name = "bvh_refit",
                                      .fixed_size = 16,
                                      .struct_size = sizeof(op_fields),
                                      .fields = fields,
                                      .check = check,
                                      .call_size = sizeof(wrp_bvh_refit_desc),
                                      .since_wrpx = 2};
const wrp_op_desc wrp_op_bvh_rebuild = {.name = "bvh_rebuild",
                                        .fixed_size = 16,
                                        .struct_size = sizeof(op_fields),
                                        .fields = fields,
                                        .check = check,
                                        .call_size = sizeof(wrp_bvh_rebuild_desc),
                                        .since_wrpx = 2};
