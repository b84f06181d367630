/* A capture with the operations and addresses of an earlier one is taken for the same graph, and so gets the earlier
 * one's scalars, shapes and strides. */
#include "conformance/faults/forgery.h"
#include "engine/base/digest.h"
#include "engine/graph/graph.h"

typedef struct built_graph {
    const struct built_graph *older;
    uint64_t key;
    wrp_launch_op **launches; /* for each operation */
} built_graph;

static _Thread_local const built_graph *newest;

typedef struct keying {
    const wrp_plan *plan;
    uint64_t key;
} keying;

static void mix(keying *state, uint64_t number) {
    state->key = wrp_digest_of((wrp_bytes){&number, sizeof number}, state->key).low;
}

static void mix_address(void *user, wrp_ref *ref) {
    mix(user, (uintptr_t)wrp_plan_address(((const keying *)user)->plan, *ref));
}

static uint64_t key_of(const wrp_plan *plan) {
    keying state = {plan, 0};
    WRP_EACH (kernel, plan->program.kernels) mix(&state, wrp_digest_of(wrp_text_bytes(kernel->key), 0).low);
    WRP_EACH (op, plan->program.ops) {
        mix(&state, op->opcode);
        wrp_op_each_ref(op, mix_address, &state);
        WRP_EACH (argument, arguments_of(op)) mix(&state, argument->size);
    }
    return state.key;
}

static void remember(const wrp_program *program, uint64_t key) {
    static _Thread_local wrp_arena cache;
    if (!newest) cache = unseen_arena();
    built_graph built = {newest, key, wrp_arena_take(&cache, program->ops.count, sizeof(wrp_launch_op *))};
    WRP_EACH (op, program->ops)
        if (op->opcode == WRP_OP_LAUNCH) built.launches[op - program->ops.items] = copy_launch(&cache, op->fields);
    newest = wrp_arena_copy(&cache, &built, sizeof built);
}

static void reuse(const wrp_program *program, const built_graph *built) {
    WRP_EACH (op, program->ops) {
        argument_list arguments = arguments_of(op);
        for (size_t i = 0; i < arguments.count; i++)
            memcpy(arguments.items[i].value, built->launches[op - program->ops.items]->arguments[i].value,
                   arguments.items[i].size);
    }
}

WRAP(wrp_status, wrp_graph_create, wrp_plan *plan, wrp_live *live, wrp_graph **out, wrp_error *err) {
    if (plan->loaded) return real_wrp_graph_create(plan, live, out, err);
    uint64_t key = key_of(plan);
    const built_graph *built = newest;
    while (built && built->key != key) built = built->older;
    if (built)
        reuse(&plan->program, built);
    else
        remember(&plan->program, key);
    return real_wrp_graph_create(plan, live, out, err);
}
