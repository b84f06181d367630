/* The value and length of each run of equal i32 neighbours. */
#include "engine/ops/operands.h"

typedef wrp_runlength_encode_op op_fields;
typedef wrp_runlength_encode_desc op_call;

static const wrp_field fields[] = {WRP_OPERAND(8, 24, input, I32),
                                   WRP_OPERAND(12, 32, run_values, I32),
                                   WRP_OPERAND(16, 40, run_lengths, I32),
                                   WRP_OPERAND(20, 48, run_count, I32),
                                   WRP_FIELD(56, I32, count),
                                   WRP_END};

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    WRP_ADD_ARRAY(input, op->count, 4, WRP_READS);
    WRP_ADD_ARRAY(run_values, op->count, 4, WRP_WRITES);
    WRP_ADD_ARRAY(run_lengths, op->count, 4, WRP_WRITES);
    WRP_ADD_ARRAY(run_count, 1, 4, WRP_WRITES);
    /* Warp counts in its outputs while it still reads. Only the values can then take the input's place. */
    bool in_place = op->input.region == op->run_values.region && op->input.offset == op->run_values.offset;
    footprint->warp_differs = wrp_writes_overlap(footprint, in_place ? 1 : 0);
    return WRP_OK;
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    const op_call *call = given;
    op_fields *op = decoded;
    if (wrp_scalar_count(&call->run_count) != 1)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "run_count must be one i32");
    op->count = wrp_scalar_count(&call->input);
    *trivial = (wrp_trivial_call){!op->count, {.dst = op->run_count, .size = 4}};
    return WRP_OK;
}

const wrp_op_desc wrp_op_runlength_encode = {.name = "runlength_encode",
                                             .fixed_size = 64,
                                             .struct_size = sizeof(op_fields),
                                             .fields = fields,
                                             .check = check,
                                             .call_size = sizeof(op_call),
                                             .from_call = from_call};
