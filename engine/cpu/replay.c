#include "engine/cpu/exec.h"
#include "engine/cpu/lanes.h"
#include "engine/cpu/mesh_watch.h"

static wrp_status run_range(wrp_exec *exec, size_t first, size_t count);

static const uint8_t *condition_of(const wrp_exec *exec, const wrp_op *op) {
    return wrp_cpu_at(exec, ((const wrp_control_op *)op->fields)->condition);
}

static wrp_status located(const wrp_exec *exec, const wrp_op *op, wrp_status status) {
    if (status != WRP_OK && !exec->eager) wrp_op_locate_error(&exec->plan->program, op, exec->err);
    return status;
}

static inline void run_plain_launches(wrp_exec *exec, const wrp_cpu_call *call, size_t count) {
    for (const wrp_cpu_call *end = call + count; call != end; call++) {
        exec->running = call;
        call->forward(call->bounds, call->args);
    }
}

static wrp_status run_while(wrp_exec *exec, const wrp_op *op, size_t body) {
    const uint64_t limit = exec->plan->program.limits.loop_turns, count = op->body_ops[0];
    const uint8_t *condition = condition_of(exec, op);
    const bool is_plain = count && exec->calls[body].plain_count >= count;
    for (uint64_t turns = 0; count && wrp_get_i32(condition, 0); turns++) {
        if (turns == limit) return located(exec, op, wrp_fail_runaway_loop(turns, exec->err));
        if (is_plain)
            run_plain_launches(exec, &exec->calls[body], count);
        else
            WRP_TRY(run_range(exec, body, count));
    }
    return WRP_OK;
}

static wrp_status run_with_extras(wrp_exec *exec, const wrp_cpu_call *call, const wrp_cpu_extras *extras) {
    if (extras->meshes) WRP_TRY(wrp_cpu_check_meshes(exec, extras->meshes));
    if (extras->adjoints)
        call->backward(call->bounds, call->args, extras->adjoints);
    else
        call->forward(call->bounds, call->args);
    return WRP_OK;
}

static wrp_status run_op(wrp_exec *exec, const wrp_op *op, size_t index) {
    switch (op->opcode) {
#define RUN(code, NAME, name) \
    case WRP_OP_##NAME: return located(exec, op, wrp_cpu_run_##name(exec, op->fields, exec->err));
        WRP_PLAIN_OPS(RUN)
#undef RUN
    case WRP_OP_IF:
        if (wrp_get_i32(condition_of(exec, op), 0)) return run_range(exec, index + 1, op->body_ops[0]);
        return run_range(exec, index + 1 + op->body_ops[0], op->body_ops[1]);
    case WRP_OP_GRAPH: return run_range(exec, index + 1, op->body_ops[0]);
    case WRP_OP_STREAM:
    case WRP_OP_EVENT_RECORD:
    case WRP_OP_EVENT_WAIT: break;
    case WRP_OP_WHILE: return run_while(exec, op, index + 1);
    case WRP_OP_LAUNCH:
        if (!exec->calls[index].forward) break; /* it has no threads */
        return located(exec, op, run_with_extras(exec, &exec->calls[index], &exec->extras[index]));
    }
    return WRP_OK;
}

static wrp_status run_shuffled(wrp_exec *exec, wrp_scope scope) {
    WRP_EACH_IN_SCOPE(turn, &exec->plan->program, scope) {
        uint32_t index = exec->schedule.turns[turn];
        exec->running = &exec->calls[index];
        WRP_TRY(run_op(exec, &exec->plan->program.ops.items[index], index));
    }
    return WRP_OK;
}

/* A whole scope, or one operation that is being traced. */
static wrp_status run_range(wrp_exec *exec, size_t first, size_t count) {
    if (exec->schedule.is_shuffled && count > 1)
        return run_shuffled(exec, (wrp_scope){(uint32_t)first, (uint32_t)(first + count)});
    for (size_t index = first, end = first + count; index < end;) {
        const wrp_cpu_call *call = &exec->calls[index];
        if (call->plain_count) {
            size_t in_a_row = WRP_MIN(call->plain_count, end - index);
            run_plain_launches(exec, call, in_a_row);
            index += in_a_row;
        } else {
            const wrp_op *op = &exec->plan->program.ops.items[index];
            exec->running = call;
            WRP_TRY(run_op(exec, op, index));
            index += 1 + op->body_ops[0] + op->body_ops[1];
        }
    }
    return WRP_OK;
}

wrp_exec *wrp_cpu_replaying(void) {
    return wrp_work_owner;
}

void wrp_cpu_abort_launch(wrp_exec *exec) {
    wrp_cpu_abandon_block(exec);
    located(exec, &exec->plan->program.ops.items[exec->running - exec->calls], WRP_RUN_FAILED);
    longjmp(exec->on_abort, 1);
}

void wrp_cpu_fail_assertion(const char *message, const char *file, unsigned line) {
    wrp_exec *exec = wrp_work_owner;
    wrp_error_set(exec->err, WRP_RUN_FAILED, "the kernel failed the assertion '%.400s' at %.300s:%u", message, file,
                  line);
    wrp_cpu_abort_launch(exec);
}

bool wrp_locate_crash(wrp_error *err) {
    const wrp_exec *exec = wrp_work_owner;
    if (!exec || !exec->running) return false;
    wrp_op_locate_error(&exec->plan->program, &exec->plan->program.ops.items[exec->running - exec->calls], err);
    return true;
}

static wrp_status run_until_aborted(wrp_exec *exec, size_t first, size_t count) {
    if (setjmp(exec->on_abort)) return WRP_RUN_FAILED;
    return run_range(exec, first, count);
}

static wrp_status replay_range(wrp_exec *exec, size_t first, size_t count, wrp_error *err) {
    wrp_exec *outer = wrp_work_owner;
    wrp_work_owner = exec;
    exec->err = err;
    exec->launch_number++;
    wrp_status status = run_until_aborted(exec, first, count);
    wrp_work_owner = outer;
    return status;
}

wrp_status wrp_cpu_replay(wrp_exec *exec, wrp_error *err) {
    return replay_range(exec, 0, exec->plan->program.ops.count, err);
}

wrp_status wrp_cpu_step(wrp_exec *exec, size_t op, wrp_error *err) {
    return replay_range(exec, op, 1, err);
}
