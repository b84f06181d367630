/* Running totals, a lane at a time, from the first element up. */
#include "engine/base/options.h"
#include "engine/ops/operands.h"

typedef wrp_scan_op op_fields;
typedef wrp_scan_desc op_call;

static const wrp_field fields[] = {
    WRP_STRIDED_OPERAND(8, 16, dst), WRP_STRIDED_OPERAND(12, 24, src), WRP_FIELD(32, U32, count),
    WRP_FIELD(36, I32, src_stride),  WRP_FIELD(40, I32, dst_stride),   WRP_FIELD(44, I32, lanes),
    WRP_FIELD(48, TYPE, type),       WRP_FIELD(49, FLAG, inclusive),   WRP_END};

static wrp_status check_type(uint64_t type, wrp_status status, wrp_error *err) {
    unsigned allowed = WRP_TYPE_BIT(WRP_I32) | WRP_TYPE_BIT(WRP_I64) | WRP_TYPE_BIT(WRP_F32) | WRP_TYPE_BIT(WRP_F64);
    return wrp_type_must_be(type, allowed, "i32, i64, f32 or f64", status, err);
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    WRP_TRY(check_type(op->type, WRP_MALFORMED, err));
    uint64_t width = wrp_type_size((wrp_type)op->type), element_size = op->lanes * width;
    if (!op->lanes) return WRP_FAIL(err, WRP_MALFORMED, "lanes is 0");
    if (op->src_stride % width || op->dst_stride % width)
        return WRP_FAIL(err, WRP_MALFORMED, "a stride is no multiple of the scalar's size");
    WRP_TRY(
        wrp_footprint_add_strided(footprint, "dst", op->dst, op->count, op->dst_stride, element_size, WRP_WRITES, err));
    return wrp_footprint_add_strided(footprint, "src", op->src, op->count, op->src_stride, element_size, WRP_READS,
                                     err);
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    const op_call *call = given;
    op_fields *op = decoded;
    WRP_TRY(wrp_flags_check(call->flags, WRP_SCAN_INCLUSIVE, "scan", err));
    WRP_TRY(wrp_views_must_match(&call->dst, &call->src, "dst and src", err));
    WRP_TRY(check_type(call->src.type, WRP_INVALID_ARGUMENT, err));
    op->count = wrp_element_count(&call->src);
    op->src_stride = wrp_element_stride(&call->src);
    op->dst_stride = wrp_element_stride(&call->dst);
    op->lanes = call->src.lanes;
    op->type = call->src.type;
    op->inclusive = call->flags & WRP_SCAN_INCLUSIVE;
    trivial->is_trivial = !op->count;
    return WRP_OK;
}

const wrp_op_desc wrp_op_scan = {.name = "scan",
                                 .fixed_size = 52,
                                 .struct_size = sizeof(op_fields),
                                 .fields = fields,
                                 .check = check,
                                 .call_size = sizeof(op_call),
                                 .from_call = from_call};
