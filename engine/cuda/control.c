/* Walks the operation stream, and makes conditional nodes of its ifs and loops, and of what follows a failure. */
#include "engine/cuda/emit.h"

enum {
    /* The driver states no limit on depth. Past this one an if costs none: its branches become guarded work. */
    DEEPEST_IF_NODE = 8,
    DEEPEST_LOOP = 32
};

static void emit_range(wrp_emitter *e, size_t first, size_t count);

/* It must be made on the graph that will hold its node. */
static wrp_outcome new_handle(wrp_emitter *e) {
    CUgraphConditionalHandle handle = 0;
    if (e->pass == WRP_BUILDING)
        (void)WRP_EMIT_CU(e, cuGraphConditionalHandleCreate, &handle, e->level->chain.graph, e->gpu->context, 0, 0);
    return (wrp_outcome){WRP_SETS_HANDLE, handle};
}

/* Returns the body, which the driver owns. */
static wrp_chain add_conditional(wrp_emitter *e, wrp_outcome handle, CUgraphConditionalNodeType type) {
    wrp_chain *chain = &e->level->chain;
    CUgraphNodeParams params;
    CUgraphNode node;
    memset(&params, 0, sizeof params);
    params.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    params.conditional.handle = handle.which;
    params.conditional.type = type;
    params.conditional.size = 1;
    params.conditional.ctx = e->gpu->context;
    if (e->pass != WRP_BUILDING ||
        !WRP_EMIT_CU(e, cuGraphAddNode, &node, WRP_AFTER_TAIL(chain), NULL, WRP_TAIL_COUNT(chain), &params))
        return (wrp_chain){0};
    chain->tail = node;
    return (wrp_chain){.graph = params.conditional.phGraph_out[0]};
}

/* A decision looks at the watch and the guard itself, so it needs no gate. */
static void decide(wrp_emitter *e, const wrp_decision_job *job) {
    wrp_close_gate(e->level);
    wrp_emit_service_on(e, &e->level->chain, WRP_SERVICE_decide, 1, job);
}

static wrp_decision_job decision_on(wrp_emitter *e, wrp_ref condition) {
    return (wrp_decision_job){
        .site = wrp_emit_site(e), .condition = wrp_emit_place(e, condition, sizeof(int32_t)), .guard = e->level->guard};
}

wrp_chain *wrp_emit_chain_for_work(wrp_emitter *e) {
    wrp_level *level = e->level;
    if (e->pass != WRP_BUILDING || (!level->may_have_halted && !level->guard)) return &level->chain;
    if (!level->gate.graph) {
        wrp_decision_job job = decision_on(e, WRP_NO_REF);
        job.outcomes[0] = new_handle(e);
        decide(e, &job);
        level->gate = add_conditional(e, job.outcomes[0], CU_GRAPH_COND_TYPE_IF);
    }
    return &level->gate;
}

void wrp_emit_checkpoint(wrp_emitter *e) {
    e->checkpoints++;
    e->level->may_have_halted = true;
    wrp_close_gate(e->level);
    if (e->pass == WRP_RUNNING && WRP_EMIT_CU(e, cuStreamSynchronize, e->stream))
        wrp_emit_try(e, wrp_space_take_fault(e->gpu, &e->space, &e->plan->program.limits, NULL, e->err));
}

/* `next_turn` is NULL for a branch. */
static void emit_body(wrp_emitter *e, wrp_outcome handle, size_t first, size_t count,
                      const wrp_decision_job *next_turn) {
    wrp_level *outer = e->level, body = {.depth = outer->depth + 1, .loop_depth = outer->loop_depth + !!next_turn};
    body.chain = add_conditional(e, handle, next_turn ? CU_GRAPH_COND_TYPE_WHILE : CU_GRAPH_COND_TYPE_IF);
    e->level = &body;
    emit_range(e, first, count);
    if (next_turn) decide(e, next_turn);
    /* Its operations may have needed no node, and an empty body has hung drivers. */
    if (!body.chain.tail) decide(e, &(wrp_decision_job){.site = wrp_emit_site(e)});
    e->level = outer;
    outer->may_have_halted |= body.may_have_halted;
}

static void emit_guarded(wrp_emitter *e, CUdeviceptr guard, size_t first, size_t count) {
    wrp_level *level = e->level;
    CUdeviceptr outer_guard = level->guard;
    level->guard = guard;
    emit_range(e, first, count);
    wrp_close_gate(level);
    level->guard = outer_guard;
}

/* Two nodes of one body each, since some drivers mishandle child graphs in a node of two. */
static void emit_if(wrp_emitter *e, const wrp_op *op) {
    if (!op->body_ops[0] && !op->body_ops[1]) return;
    size_t first = e->op + 1;
    bool as_nodes = e->level->depth < DEEPEST_IF_NODE;
    wrp_decision_job job = decision_on(e, ((const wrp_control_op *)op->fields)->condition);
    for (size_t which = 0; which < 2; which++)
        if (op->body_ops[which])
            job.outcomes[which] = as_nodes ? new_handle(e) : (wrp_outcome){WRP_SETS_WORD, wrp_emit_word(e)};
    decide(e, &job);
    for (size_t which = 0; which < 2; first += op->body_ops[which++]) {
        if (op->body_ops[which] && as_nodes) emit_body(e, job.outcomes[which], first, op->body_ops[which], NULL);
        if (op->body_ops[which] && !as_nodes) emit_guarded(e, job.outcomes[which].which, first, op->body_ops[which]);
    }
}

static void emit_while(wrp_emitter *e, const wrp_op *op) {
    if (!op->body_ops[0]) return;
    if (e->level->loop_depth == DEEPEST_LOOP)
        (void)WRP_EMIT_TRY(e, WRP_FAIL(e->err, WRP_OVER_LIMIT, "on CUDA, loops nest at most %d deep", DEEPEST_LOOP));
    wrp_decision_job job = decision_on(e, ((const wrp_control_op *)op->fields)->condition);
    job.outcomes[0] = new_handle(e);
    job.turns = wrp_emit_word(e);
    job.limit = e->plan->program.limits.loop_turns;
    job.is_entry = true;
    decide(e, &job);
    job.is_entry = false;
    emit_body(e, job.outcomes[0], e->op + 1, op->body_ops[0], &job);
    wrp_emit_checkpoint(e);
}

void wrp_emit_op(wrp_emitter *e, size_t index) {
    const wrp_op *op = &e->plan->program.ops.items[index];
    e->op = index;
    e->scratch_used = 0;
    switch (op->opcode) {
#define LOWER(code, NAME, name) \
    case WRP_OP_##NAME: wrp_cuda_lower_##name(e, op->fields); break;
        WRP_PLAIN_OPS(LOWER)
#undef LOWER
    case WRP_OP_LAUNCH: wrp_emit_launch(e, op->fields); break;
    case WRP_OP_IF: emit_if(e, op); break;
    case WRP_OP_WHILE: emit_while(e, op); break;
    case WRP_OP_GRAPH: emit_range(e, index + 1, op->body_ops[0]); break;
    case WRP_OP_STREAM:
    case WRP_OP_EVENT_RECORD:
    case WRP_OP_EVENT_WAIT: break;
    }
}

static void emit_range(wrp_emitter *e, size_t first, size_t count) {
    wrp_scope range = {(uint32_t)first, (uint32_t)(first + count)};
    if (e->links) {
        wrp_emit_branches(e, range);
        return;
    }
    WRP_EACH_IN_SCOPE(i, &e->plan->program, range)
    if (e->status == WRP_OK) wrp_emit_op(e, i);
}

void wrp_emit_section(wrp_emitter *e, size_t first, size_t end) {
    /* The caller's own work, which lies between sections, may have written anything. */
    if (e->mesh_is_checked) memset(e->mesh_is_checked, 0, e->plan->objects.count * sizeof(bool));
    emit_range(e, first, end - first);
    wrp_close_gate(e->level);
}
