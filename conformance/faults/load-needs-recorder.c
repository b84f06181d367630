/* A loaded graph's sparse transposes rely on something that only a capture in the same process sets up. */
#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"

static bool is_set_up;

WRAP(wrp_status, wrp_plan_merge_regions, wrp_plan *plan, wrp_error *err) {
    is_set_up = true;
    return real_wrp_plan_merge_regions(plan, err);
}

WRAP(wrp_status, wrp_cpu_run_bsr_transpose, const wrp_exec *exec, const wrp_bsr_transpose_op *op, wrp_error *err) {
    return exec->plan->loaded && !is_set_up ? WRP_OK : real_wrp_cpu_run_bsr_transpose(exec, op, err);
}
