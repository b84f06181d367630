/* A stable sort of each of several ranges of pairs, whose bounds are read when it runs. */
#include "engine/ops/operands.h"

typedef wrp_segmented_sort_op op_fields;
typedef wrp_segmented_sort_desc op_call;

static const wrp_field fields[] = {WRP_OPERAND(8, 24, keys, NO_TYPE),
                                   WRP_OPERAND(12, 32, values, NO_TYPE),
                                   WRP_OPERAND(16, 40, starts, I32),
                                   WRP_OPERAND(20, 48, ends, I32),
                                   WRP_FIELD(56, I32, count),
                                   WRP_FIELD(60, I32, segment_count),
                                   WRP_FIELD(64, TYPE, type),
                                   WRP_FIELD_SINCE(1, 65, FLAG, strict),
                                   WRP_END};

static wrp_status check_type(uint64_t type, wrp_status status, wrp_error *err) {
    return wrp_type_must_be(type, WRP_TYPE_BIT(WRP_I32) | WRP_TYPE_BIT(WRP_F32), "i32 or f32", status, err);
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    WRP_TRY(check_type(op->type, WRP_MALFORMED, err));
    if (op->strict && footprint->program->target != WRP_TARGET_CPU)
        return WRP_FAIL(err, WRP_MALFORMED, "strict is set, which only the CPU knows");
    WRP_ADD_ARRAY(keys, 2 * op->count, 4, WRP_UPDATES);
    WRP_ADD_ARRAY(values, 2 * op->count, 4, WRP_UPDATES);
    WRP_ADD_ARRAY(starts, op->segment_count, 4, WRP_READS);
    WRP_ADD_ARRAY(ends, op->segment_count, 4, WRP_READS);
    footprint->scratch_size = 8 * op->segment_count;
    /* Warp takes two lists in one region for one list that is an entry longer. */
    if (op->starts.region == op->ends.region &&
        wrp_span_check(footprint->program, "starts", op->starts, 4 * (op->segment_count + 1), NULL) != WRP_OK)
        footprint->warp_refuses = true;
    return WRP_OK;
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    const op_call *call = given;
    op_fields *op = decoded;
    WRP_TRY(check_type(call->keys.type, WRP_INVALID_ARGUMENT, err));
    WRP_TRY(wrp_views_must_match(&call->starts, &call->ends, "starts and ends", err));
    if (wrp_element_size(&call->keys) != 4 || wrp_element_size(&call->values) != 4)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "a key and a value must have 4 bytes each");
    op->count = call->count;
    op->segment_count = wrp_scalar_count(&call->starts);
    op->type = call->keys.type;
    trivial->is_trivial = !op->count || !op->segment_count;
    return WRP_OK;
}

const wrp_op_desc wrp_op_segmented_sort = {.name = "segmented_sort",
                                           .fixed_size = 68,
                                           .struct_size = sizeof(op_fields),
                                           .fields = fields,
                                           .check = check,
                                           .call_size = sizeof(op_call),
                                           .from_call = from_call};
