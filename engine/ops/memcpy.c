/* Copies bytes. Overlapping spans can only come from a file, and act as if the source were read first. */
#include "engine/ops/descriptor.h"

typedef wrp_memcpy_op op_fields;

static const wrp_field fields[] = {WRP_REF(8, 16, dst), WRP_REF(12, 24, src), WRP_FIELD(32, U64, size), WRP_END};

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    WRP_TRY(wrp_footprint_add(footprint, "dst", op->dst, op->size, WRP_WRITES, err));
    WRP_TRY(wrp_footprint_add(footprint, "src", op->src, op->size, WRP_READS, err));
    if (op->dst.offset != op->src.offset && wrp_spans_overlap(&footprint->spans[0], &footprint->spans[1]))
        footprint->warning = "dst and src overlap, which Warp leaves undefined";
    return WRP_OK;
}

const wrp_op_desc wrp_op_memcpy = {
    .name = "memcpy", .fixed_size = 40, .struct_size = sizeof(op_fields), .fields = fields, .check = check};
