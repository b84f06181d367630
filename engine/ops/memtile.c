/* Fills with a pattern, laid end to end at any alignment. */
#include "engine/ops/descriptor.h"

typedef wrp_memtile_op op_fields;

static const wrp_field fields[] = {WRP_REF(8, 16, dst), WRP_FIELD(12, U32, pattern_size), WRP_FIELD(24, U64, repeats),
                                   WRP_TAIL(pattern), WRP_END};

static uint64_t tail_size(const void *decoded, uint64_t available) {
    (void)available;
    return ((const op_fields *)decoded)->pattern_size;
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    uint64_t size;
    if (!wrp_mul(op->repeats, op->pattern_size, &size))
        return WRP_FAIL(err, WRP_MALFORMED, "repeats times pattern_size overflows");
    return wrp_footprint_add(footprint, "dst", op->dst, size, WRP_WRITES, err);
}

const wrp_op_desc wrp_op_memtile = {.name = "memtile",
                                    .fixed_size = 32,
                                    .struct_size = sizeof(op_fields),
                                    .fields = fields,
                                    .tail_size = tail_size,
                                    .check = check};
