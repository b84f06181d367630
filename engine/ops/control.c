/* If and while each read one i32, true unless 0, and a graph runs its one body once. Bodies follow in the stream. */
#include "engine/ops/descriptor.h"

typedef wrp_control_op op_fields;

static const wrp_field fields[] = {WRP_REF(8, 16, condition), WRP_END};

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    return wrp_footprint_add(footprint, "condition", op->condition, sizeof(int32_t), WRP_READS, err);
}

const wrp_op_desc wrp_op_if = {
    .name = "if", .fixed_size = 40, .struct_size = sizeof(op_fields), .fields = fields, .check = check};
const wrp_op_desc wrp_op_while = {
    .name = "while", .fixed_size = 40, .struct_size = sizeof(op_fields), .fields = fields, .check = check};

const wrp_op_desc wrp_op_graph = {
    .name = "graph", .fixed_size = 40, .fields = (const wrp_field[]){WRP_END}, .since_wrpx = 2};

wrp_status wrp_fail_runaway_loop(uint64_t turns, wrp_error *err) {
    return WRP_FAIL(err, WRP_RUNAWAY_LOOP,
                    "runaway loop: its condition is still true after %" PRIu64 " turns, the limit loop_turns", turns);
}
