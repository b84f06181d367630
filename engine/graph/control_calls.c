/* If, while and do-while: recorded with their bodies, or run at once. */
#include "engine/graph/issue.h"
#include "engine/ops/ordering.h"

typedef enum control_kind {
    IF,
    WHILE,
    DO_WHILE
} control_kind;

typedef struct control_call {
    control_kind kind;
    wrp_stream *stream;
    const wrp_view *condition;
    wrp_body bodies[2];
    void *user;
} control_call;

static wrp_status refer_condition(wrp_plan *plan, const wrp_view *view, wrp_ref *ref, wrp_error *err) {
    uint64_t size;
    WRP_TRY(wrp_plan_refer_span(plan, view, "the condition", true, ref, &size, err));
    if (view->type == WRP_I32 && size == sizeof(int32_t)) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the condition must be one i32, not %" PRIu64 " bytes of %s", size,
                    wrp_type_name(view->type));
}

static wrp_status record_body(wrp_recorder *recorder, const control_call *call, size_t which, uint32_t *op_count,
                              wrp_error *err) {
    wrp_program *program = &recorder->plan.program;
    size_t first = program->ops.count;
    wrp_status status = wrp_recorder_add_body(recorder, call->stream, call->bodies[which], call->user, err);
    /* So that a loop with no work ends at once, as it does outside a capture. */
    if (!wrp_program_has_work(program, first)) program->ops.count = first;
    *op_count = (uint32_t)(program->ops.count - first);
    return status;
}

/* The first turn is no body, so one that has streams or events of its own becomes that of a graph. */
static wrp_status keep_scope_apart(wrp_plan *plan, size_t *first, wrp_error *err) {
    wrp_program *program = &plan->program;
    wrp_scope turn = {(uint32_t)*first, (uint32_t)program->ops.count};
    bool has_markers = false;
    WRP_EACH_IN_SCOPE(i, program, turn) has_markers |= wrp_is_marker(program->ops.items[i].opcode);
    if (!has_markers) return WRP_OK;
    WRP_TRY(wrp_plan_add(plan, WRP_OP_GRAPH, "", err));
    wrp_op *ops = program->ops.items, graph = ops[turn.end];
    graph.body_ops[0] = turn.end - turn.first;
    memmove(ops + turn.first + 1, ops + turn.first, graph.body_ops[0] * sizeof *ops);
    ops[(*first)++] = graph;
    return WRP_OK;
}

/* Warp has no do-while, so it is the body and then a while. The body is called once, and its operations repeated. */
static wrp_status record_do_while(wrp_recorder *recorder, const control_call *call, const wrp_control_op *loop,
                                  wrp_error *err) {
    wrp_program *program = &recorder->plan.program;
    size_t first = program->ops.count;
    uint32_t op_count;
    WRP_TRY(record_body(recorder, call, 0, &op_count, err));
    WRP_TRY(keep_scope_apart(&recorder->plan, &first, err));
    WRP_TRY(wrp_plan_add(&recorder->plan, WRP_OP_WHILE, loop, err));
    program->ops.items[first + op_count].body_ops[0] = op_count;
    for (size_t i = first; i < first + op_count; i++) {
        wrp_op again = program->ops.items[i];
        again.repeated = true;
        WRP_TRY(wrp_program_add_op(program, again, err));
    }
    return WRP_OK;
}

static wrp_status record(wrp_recorder *recorder, const control_call *call, wrp_error *err) {
    wrp_program *program = &recorder->plan.program;
    wrp_control_op op;
    WRP_TRY(wrp_recorder_follow(recorder, call->stream, err));
    WRP_TRY(refer_condition(&recorder->plan, call->condition, &op.condition, err));
    WRP_TRY(wrp_recorder_check_nesting(recorder, 1, err));
    if (call->kind == DO_WHILE) return record_do_while(recorder, call, &op, err);
    size_t index = program->ops.count;
    WRP_TRY(wrp_plan_add(&recorder->plan, call->kind == IF ? WRP_OP_IF : WRP_OP_WHILE, &op, err));
    for (size_t which = 0; which < 2; which++) {
        uint32_t op_count;
        WRP_TRY(record_body(recorder, call, which, &op_count, err));
        program->ops.items[index].body_ops[which] = op_count;
    }
    return WRP_OK;
}

/* The plan only keeps the condition's buffer alive, whatever the bodies release. */
static wrp_status run_now(wrp_plan *plan, const control_call *call, wrp_error *err) {
    wrp_ref condition;
    int32_t value;
    WRP_TRY(refer_condition(plan, call->condition, &condition, err));
    WRP_TRY(wrp_issue_check_allocated(wrp_recorder_of(call->stream), plan, err));
    wrp_eager_work_count++;
    if (call->kind == DO_WHILE) WRP_TRY(wrp_run_body(call->stream, call->bodies[0], call->user, err));
    for (uint64_t turns = 0;; turns++) {
        WRP_TRY(wrp_plan_read(plan, condition, &value, sizeof value, err));
        if (call->kind == IF) return wrp_run_body(call->stream, call->bodies[!value], call->user, err);
        if (!value) return WRP_OK;
        if (turns == plan->program.limits.loop_turns) return wrp_fail_runaway_loop(turns, err);
        uint64_t work_before = wrp_eager_work_count;
        WRP_TRY(wrp_run_body(call->stream, call->bodies[0], call->user, err));
        if (wrp_eager_work_count == work_before && !(call->bodies[0] && call->stream->is_shared)) return WRP_OK;
    }
}

static wrp_status issue_control(const control_call *call, wrp_error *err) {
    static const char *const names[] = {[IF] = "if", [WHILE] = "while", [DO_WHILE] = "do-while"};
    wrp_error spare;
    if (!err) err = &spare;
    if (!call->stream) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s: the stream is NULL", names[call->kind]);
    wrp_recorder *recorder = wrp_recorder_of(call->stream);
    WRP_TRY(wrp_recorder_check(recorder, err));
    bool part_of_capture = recorder && !recorder->paused;
    wrp_recorder_enter(recorder);
    wrp_status status;
    if (wrp_recorder_records(recorder)) {
        status = record(recorder, call, err);
    } else {
        wrp_plan plan;
        wrp_plan_init(&plan, call->stream);
        status = run_now(&plan, call, err);
        wrp_plan_deinit(&plan);
    }
    if (status != WRP_OK) wrp_error_prefix(err, "%s", names[call->kind]);
    if (part_of_capture) wrp_recorder_note(recorder, status, err);
    wrp_recorder_leave(recorder);
    return status;
}

wrp_status wrp_if(wrp_stream *stream, wrp_view condition, wrp_body on_true, wrp_body on_false, void *user,
                  wrp_error *err) {
    return issue_control(&(control_call){IF, stream, &condition, {on_true, on_false}, user}, err);
}

wrp_status wrp_while(wrp_stream *stream, wrp_view condition, wrp_body body, void *user, wrp_error *err) {
    return issue_control(&(control_call){WHILE, stream, &condition, {body, NULL}, user}, err);
}

wrp_status wrp_do_while(wrp_stream *stream, wrp_view condition, wrp_body body, void *user, wrp_error *err) {
    return issue_control(&(control_call){DO_WHILE, stream, &condition, {body, NULL}, user}, err);
}
