/* A sum of each lane, or an inner product. The output is the accumulator, which shows if it overlaps an input. */
#include "engine/ops/operands.h"

typedef wrp_reduce_op op_fields;
typedef wrp_reduce_desc op_call;

static const wrp_field fields[] = {WRP_OPERAND(16, 40, out, NO_TYPE), WRP_STRIDED_OPERAND(8, 24, a),
                                   WRP_STRIDED_OPERAND(12, 32, b),    WRP_FIELD(20, I32, count),
                                   WRP_FIELD(48, I32, a_stride),      WRP_FIELD(52, I32, b_stride),
                                   WRP_FIELD(56, I32, lanes),         WRP_FIELD(60, U8, kind),
                                   WRP_FIELD(61, TYPE, type),         WRP_END};

static wrp_status check_type(uint64_t type, wrp_status status, wrp_error *err) {
    return wrp_type_must_be(type, WRP_TYPE_BIT(WRP_F32) | WRP_TYPE_BIT(WRP_F64), "f32 or f64", status, err);
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    WRP_TRY(check_type(op->type, WRP_MALFORMED, err));
    uint64_t width = wrp_type_size((wrp_type)op->type), element_size = op->lanes * width;
    bool inner = op->kind == WRP_REDUCE_INNER;
    if (!inner && op->kind != WRP_REDUCE_SUM)
        return WRP_FAIL(err, WRP_MALFORMED, "the kind is %" PRIu64 ", neither sum (1) nor inner product (2)", op->kind);
    if (!op->count || !op->lanes) return WRP_FAIL(err, WRP_MALFORMED, "count or lanes is 0");
    if (!inner && (wrp_ref_present(op->b) || op->b_stride))
        return WRP_FAIL(err, WRP_MALFORMED, "a sum has a second input");
    if ((op->a.offset | op->b.offset | op->out.offset | op->a_stride | op->b_stride) % width)
        return WRP_FAIL(err, WRP_MALFORMED, "an offset or stride is no multiple of the scalar's size");
    WRP_TRY(wrp_footprint_add(footprint, "out", op->out, inner ? width : element_size, WRP_WRITES, err));
    WRP_TRY(wrp_footprint_add_strided(footprint, "a", op->a, op->count, op->a_stride, element_size, WRP_READS, err));
    if (!inner) return WRP_OK;
    return wrp_footprint_add_strided(footprint, "b", op->b, op->count, op->b_stride, element_size, WRP_READS, err);
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    const op_call *call = given;
    op_fields *op = decoded;
    bool inner = !wrp_view_is_null(&call->b);
    uint64_t result_scalars = inner ? 1 : call->a.lanes;
    WRP_TRY(check_type(call->a.type, WRP_INVALID_ARGUMENT, err));
    if (inner) WRP_TRY(wrp_views_must_match(&call->a, &call->b, "a and b", err));
    if (call->out.type != call->a.type || wrp_scalar_count(&call->out) != result_scalars)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "out must be %" PRIu64 " of %s", result_scalars,
                        wrp_type_name(call->a.type));
    op->count = wrp_element_count(&call->a);
    op->a_stride = wrp_element_stride(&call->a);
    op->b_stride = wrp_element_stride(&call->b);
    op->lanes = call->a.lanes;
    op->kind = inner ? WRP_REDUCE_INNER : WRP_REDUCE_SUM;
    op->type = call->a.type;
    /* Warp refuses a record with no elements. */
    *trivial = (wrp_trivial_call){!op->count, {.dst = op->out, .size = result_scalars * wrp_type_size(call->a.type)}};
    return WRP_OK;
}

const wrp_op_desc wrp_op_reduce = {.name = "reduce",
                                   .fixed_size = 64,
                                   .struct_size = sizeof(op_fields),
                                   .fields = fields,
                                   .check = check,
                                   .call_size = sizeof(op_call),
                                   .from_call = from_call};
