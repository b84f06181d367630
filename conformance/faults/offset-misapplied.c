/* CPU replay copies from the front of the source's region, whatever the source's offset. */
#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"

WRAP(wrp_status, wrp_cpu_run_memcpy, const wrp_exec *exec, const wrp_memcpy_op *op, wrp_error *err) {
    wrp_memcpy_op copy = *op;
    if (!exec->eager) copy.src.offset = exec->plan->placements.items[op->src.region].lead;
    return real_wrp_cpu_run_memcpy(exec, &copy, err);
}
