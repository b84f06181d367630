/* Fills with one byte. */
#include "engine/ops/descriptor.h"

typedef wrp_memset_op op_fields;

/* The value has four bytes in a file, of which only the first counts. */
static const wrp_field fields[] = {WRP_REF(8, 16, dst), WRP_FIELD(12, U8, value), WRP_FIELD(24, U64, size), WRP_END};

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    return wrp_footprint_add(footprint, "dst", op->dst, op->size, WRP_WRITES, err);
}

const wrp_op_desc wrp_op_memset = {
    .name = "memset", .fixed_size = 32, .struct_size = sizeof(op_fields), .fields = fields, .check = check};
