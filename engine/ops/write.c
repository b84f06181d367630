/* Writes bytes that the record carries. It is saved as a memtile of one repeat, since Warp's CPU replay skips it. */
#include "engine/ops/descriptor.h"

typedef wrp_write_op op_fields;

static const wrp_field fields[] = {WRP_REF(8, 16, dst), WRP_FIELD(24, U64, size), WRP_TAIL(data), WRP_END};

static uint64_t tail_size(const void *decoded, uint64_t available) {
    (void)available;
    return ((const op_fields *)decoded)->size;
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    if (footprint->program->target == WRP_TARGET_CPU) footprint->warning = "Warp's CPU replay skips this operation";
    return wrp_footprint_add(footprint, "dst", op->dst, op->size, WRP_WRITES, err);
}

const wrp_op_desc wrp_op_write = {.name = "write",
                                  .fixed_size = 32,
                                  .struct_size = sizeof(op_fields),
                                  .fields = fields,
                                  .tail_size = tail_size,
                                  .check = check};
