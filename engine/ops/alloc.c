/* Marks where a region was allocated. It does nothing at replay: every region exists before the first launch. */
#include "engine/ops/descriptor.h"

typedef wrp_alloc_op op_fields;

static const wrp_field fields[] = {WRP_REF(8, 0, region), WRP_FIELD(16, U64, size), WRP_END};

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    return wrp_span_check(footprint->program, "the allocation", op->region, op->size, err);
}

const wrp_op_desc wrp_op_alloc = {
    .name = "alloc", .fixed_size = 24, .struct_size = sizeof(op_fields), .fields = fields, .check = check};
