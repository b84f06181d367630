/* Stores one value in each element of a strided view, or in those that a list for each axis chooses. */
#include "engine/ops/elements.h"
#include "engine/ops/operands.h"

typedef wrp_array_fill_op op_fields;
typedef wrp_array_fill_desc op_call;

#define AXIS(n)                                                                       \
    WRP_FIELD(48 + 4 * (n), I32, shape[n]), WRP_FIELD(64 + 4 * (n), I32, strides[n]), \
        WRP_FIELD(32 + 4 * (n), I32, counts[n]), WRP_OPERAND(80 + 4 * (n), 96 + 8 * (n), indices[n], I32)

static const wrp_field fields[] = {WRP_ANY_VIEW_OPERAND(8, 16, dst),
                                   WRP_FIELD(12, U32, value_size),
                                   WRP_FIELD(24, U8, rank),
                                   WRP_FIELD(25, U8, flags),
                                   WRP_FIELD_SINCE(2, 26, U8, reversed),
                                   AXIS(0),
                                   AXIS(1),
                                   AXIS(2),
                                   AXIS(3),
                                   WRP_TAIL(value),
                                   WRP_END};

static const wrp_element_names names = {"dst", {"indices[0]", "indices[1]", "indices[2]", "indices[3]"}};

wrp_elements wrp_fill_target(const op_fields *op) {
    return (wrp_elements){&names,     op->dst,      op->indices, op->shape,      op->strides,
                          op->counts, op->reversed, op->rank,    op->value_size, true};
}

static uint64_t tail_size(const void *decoded, uint64_t available) {
    (void)available;
    return ((const op_fields *)decoded)->value_size;
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    wrp_elements dst = wrp_fill_target(op);
    if (op->flags) return WRP_FAIL(err, WRP_UNSUPPORTED, "unknown flags 0x%" PRIx64 "; use a newer wrp", op->flags);
    if (!op->value_size) return WRP_FAIL(err, WRP_MALFORMED, "value_size is 0");
    WRP_TRY(wrp_elements_check(&dst, WRP_WRITES, footprint, err));
    if (wrp_writes_overlap(footprint, 0))
        footprint->warning = "a list lies within dst; wrp reads it first, and Warp while it writes";
    wrp_walk walk = wrp_walk_of(&dst);
    for (size_t axis = 0; axis < op->rank; axis++)
        if (wrp_ref_present(op->indices[axis])) footprint->scratch_size += sizeof(int32_t) * walk.steps[axis];
    return wrp_elements_check_rewriting(&dst, err);
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    const op_call *call = given;
    op_fields *op = decoded;
    wrp_taken_view taken;
    WRP_TRY(wrp_view_take(&call->dst, call->indices, &names, &taken, err));
    if (!call->value.data) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the value is NULL");
    if (call->value.size != wrp_element_size(&call->dst))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the value has %zu bytes, and an element of dst has %" PRIu64,
                        call->value.size, wrp_element_size(&call->dst));
    trivial->is_trivial = taken.is_empty;
    if (taken.is_empty) return WRP_OK;
    op->rank = (uint64_t)call->dst.rank;
    op->value = call->value;
    op->value_size = call->value.size;
    op->reversed = taken.reversed;
    memcpy(op->shape, taken.shape, sizeof op->shape);
    memcpy(op->strides, taken.strides, sizeof op->strides);
    memcpy(op->counts, taken.counts, sizeof op->counts);
    wrp_elements dst = wrp_fill_target(op);
    return wrp_elements_check_rewriting(&dst, err);
}

const wrp_op_desc wrp_op_array_fill = {.name = "array_fill",
                                       .fixed_size = 128,
                                       .struct_size = sizeof(op_fields),
                                       .fields = fields,
                                       .tail_size = tail_size,
                                       .check = check,
                                       .call_size = sizeof(op_call),
                                       .from_call = from_call};
