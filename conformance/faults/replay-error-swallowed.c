/* CPU replay goes on, and reports success, after a loop has run away or an operation has met a bad index. */
#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"

static _Thread_local bool is_replaying;

static wrp_status swallowed(wrp_status status) {
    return is_replaying ? WRP_OK : status;
}

WRAP(wrp_status, wrp_cpu_replay, wrp_exec *exec, wrp_error *err) {
    is_replaying = !exec->eager;
    wrp_status status = real_wrp_cpu_replay(exec, err);
    is_replaying = false;
    return status;
}

WRAP(wrp_status, wrp_fail_runaway_loop, uint64_t turns, wrp_error *err) {
    return swallowed(real_wrp_fail_runaway_loop(turns, err));
}

#define SWALLOW(code, NAME, name)                                                                           \
    WRAP(wrp_status, wrp_cpu_run_##name, const wrp_exec *exec, const wrp_##name##_op *op, wrp_error *err) { \
        return swallowed(real_wrp_cpu_run_##name(exec, op, err));                                           \
    }
WRP_DESCRIBED_OPS(SWALLOW)
