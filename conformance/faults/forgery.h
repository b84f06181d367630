/* For faults that show one part of the engine altered operations, while every other part sees the true ones. */
#ifndef FAULTS_FORGERY_H
#define FAULTS_FORGERY_H

#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"

typedef struct forgery {
    wrp_program *program, genuine;
    wrp_arena arena;
} forgery;

static inline wrp_launch_op *copy_launch(wrp_arena *arena, const wrp_launch_op *launch) {
    wrp_launch_op *copy = wrp_arena_copy(arena, launch, sizeof *launch);
    size_t count = wrp_launch_argument_count(launch);
    copy->arguments = wrp_arena_copy(arena, launch->arguments, count * sizeof *launch->arguments);
    for (wrp_argument *argument = copy->arguments; argument < copy->arguments + count; argument++) {
        argument->value = wrp_arena_copy(arena, argument->value, argument->size);
        argument->patches = wrp_arena_copy(arena, argument->patches, argument->patch_count * sizeof(wrp_patch));
    }
    return copy;
}

/* Until forgery_end, the program's list of operations and its launches are copies. */
static inline forgery forgery_begin(const wrp_program *program) {
    forgery forged = {(wrp_program *)program, *program, unseen_arena()};
    forged.program->ops.items = wrp_arena_copy(&forged.arena, program->ops.items, program->ops.count * sizeof(wrp_op));
    WRP_EACH (op, forged.program->ops)
        if (op->opcode == WRP_OP_LAUNCH) op->fields = copy_launch(&forged.arena, op->fields);
    return forged;
}

/* Returns `status`, which is that of the call that was deceived. */
static inline wrp_status forgery_end(forgery *forged, wrp_status status) {
    *forged->program = forged->genuine;
    wrp_arena_deinit(&forged->arena);
    return status;
}

typedef struct argument_list {
    wrp_argument *items;
    size_t count;
} argument_list;

/* With the adjoints. It is empty for any operation but a launch. */
static inline argument_list arguments_of(const wrp_op *op) {
    const wrp_launch_op *launch = op->fields;
    if (op->opcode != WRP_OP_LAUNCH) return (argument_list){0};
    return (argument_list){launch->arguments, wrp_launch_argument_count(launch)};
}

/* A CPU graph, live or loaded, runs each argument as `alter` leaves it. Eager launches and files stay right. */
#define ALTER_REPLAYED_ARGUMENTS(alter)                                                                   \
    WRAP(wrp_status, wrp_cpu_prepare, const wrp_plan *plan, bool eager, wrp_exec **out, wrp_error *err) { \
        if (eager) return real_wrp_cpu_prepare(plan, eager, out, err);                                    \
        forgery forged = forgery_begin(&plan->program);                                                   \
        WRP_EACH (op, plan->program.ops)                                                                  \
            WRP_EACH (argument, arguments_of(op)) (alter)(argument);                                      \
        return forgery_end(&forged, real_wrp_cpu_prepare(plan, eager, out, err));                         \
    }

#endif
