/* A stable sort of pairs on some bits of their keys. The second half of each array is scratch. */
#include "engine/ops/operands.h"

typedef wrp_radix_sort_op op_fields;
typedef wrp_radix_sort_desc op_call;

static const wrp_field fields[] = {WRP_OPERAND(8, 16, keys, NO_TYPE), WRP_OPERAND(12, 24, values, NO_TYPE),
                                   WRP_FIELD(32, I32, count),         WRP_FIELD(36, I32, low_bit),
                                   WRP_FIELD(40, I32, high_bit),      WRP_FIELD(44, I32, value_size),
                                   WRP_FIELD(48, TYPE, type),         WRP_END};

static wrp_status check_parameters(const op_fields *op, wrp_status status, wrp_error *err) {
    WRP_TRY(wrp_type_must_be(op->type, WRP_TYPE_BIT(WRP_F64 + 1) - WRP_TYPE_BIT(WRP_I32), "a number of 32 or 64 bits",
                             status, err));
    if (op->value_size != 4 && op->value_size != 8)
        return WRP_FAIL(err, status, "a value has %" PRIu64 " bytes, not 4 or 8", op->value_size);
    if (op->low_bit > op->high_bit || op->high_bit > 8 * wrp_type_size((wrp_type)op->type))
        return WRP_FAIL(err, status, "bits %" PRIu64 " to %" PRIu64 " are not a range within %s", op->low_bit,
                        op->high_bit, wrp_type_name((wrp_type)op->type));
    return WRP_OK;
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    WRP_TRY(check_parameters(op, WRP_MALFORMED, err));
    WRP_ADD_ARRAY(keys, 2 * op->count, wrp_type_size((wrp_type)op->type), WRP_UPDATES);
    WRP_ADD_ARRAY(values, 2 * op->count, op->value_size, WRP_UPDATES);
    return WRP_OK;
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    const op_call *call = given;
    op_fields *op = decoded;
    if (call->keys.lanes > 1) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "a key must be one scalar");
    op->count = call->count;
    op->type = call->keys.type;
    op->value_size = wrp_element_size(&call->values);
    op->low_bit = call->low_bit;
    op->high_bit = call->high_bit ? call->high_bit : 8 * wrp_type_size(call->keys.type);
    trivial->is_trivial = !op->count;
    return check_parameters(op, WRP_INVALID_ARGUMENT, err);
}

const wrp_op_desc wrp_op_radix_sort = {.name = "radix_sort",
                                       .fixed_size = 52,
                                       .struct_size = sizeof(op_fields),
                                       .fields = fields,
                                       .check = check,
                                       .call_size = sizeof(op_call),
                                       .from_call = from_call};
