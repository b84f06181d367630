/* A CPU graph clears its own allocations at its first launch only, so later ones find what was left there. */
#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"

WRAP(wrp_status, wrp_cpu_run_memset, const wrp_exec *exec, const wrp_memset_op *op, wrp_error *err) {
    const wrp_region *region = &exec->plan->program.regions.items[op->dst.region];
    bool clears_allocation = region->size_only && op->size == region->size && !op->value;
    return clears_allocation && exec->launch_number > 1 ? WRP_OK : real_wrp_cpu_run_memset(exec, op, err);
}
