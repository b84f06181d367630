/* A loaded CPU graph runs one thread for each index, even where the launch had several. */
#include "conformance/faults/forgery.h"

WRAP(wrp_status, wrp_cpu_prepare, const wrp_plan *plan, bool eager, wrp_exec **out, wrp_error *err) {
    if (!plan->loaded) return real_wrp_cpu_prepare(plan, eager, out, err);
    forgery forged = forgery_begin(&plan->program);
    WRP_EACH (op, plan->program.ops) {
        if (op->opcode != WRP_OP_LAUNCH) continue;
        wrp_launch_op *launch = op->fields;
        launch->thread_count = 1;
        for (uint64_t axis = 0; axis < launch->rank; axis++) launch->thread_count *= launch->extents[axis];
    }
    return forgery_end(&forged, real_wrp_cpu_prepare(plan, eager, out, err));
}
