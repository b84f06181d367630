/* In a CUDA graph, a copy that a launch follows goes on a branch of its own, which nothing waits for. */
#include "conformance/faults/fault.h"
#include "engine/cuda/emit.h"

WRAP(void, wrp_cuda_lower_memcpy, wrp_emitter *e, const wrp_memcpy_op *op) {
    const wrp_program *program = &e->plan->program;
    wrp_chain *chain = wrp_emit_chain_for_work(e);
    CUgraphNode before = chain->tail;
    real_wrp_cuda_lower_memcpy(e, op);
    if (e->op + 1 < program->ops.count && program->ops.items[e->op + 1].opcode == WRP_OP_LAUNCH) chain->tail = before;
}
