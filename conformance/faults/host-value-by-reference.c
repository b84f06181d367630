/* A recorded fill points at the caller's pattern, if that is wider than a scalar, and does not copy it. */
#include "conformance/faults/fault.h"

WRAP(wrp_status, wrp_plan_add, wrp_plan *plan, wrp_opcode opcode, const void *fields, wrp_error *err) {
    WRP_TRY(real_wrp_plan_add(plan, opcode, fields, err));
    const wrp_memtile_op *given = fields;
    wrp_memtile_op *kept = plan->program.ops.items[plan->program.ops.count - 1].fields;
    if (opcode == WRP_OP_MEMTILE && given->pattern_size > sizeof(uint64_t)) kept->pattern = given->pattern;
    return WRP_OK;
}
