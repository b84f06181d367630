/* Makes parallel branches of a scope's streams.
 *
 * The caller's own work can split the top level into sections, each of which follows all of the one before. So a link
 * to an operation before the range is already kept by where the range starts. */
#include "engine/cuda/emit.h"

/* Makes the tail come after `other` too. Every node of the range comes after `start`. */
static void join(wrp_emitter *e, CUgraphNode other, CUgraphNode start) {
    wrp_chain *chain = &e->level->chain;
    if (other == start || other == chain->tail) return;
    CUgraphNode both[] = {chain->tail, other}, joined = other;
    if (chain->tail == start || WRP_EMIT_CU(e, cuGraphAddEmptyNode, &joined, chain->graph, both, WRP_COUNT_OF(both)))
        chain->tail = joined;
}

static CUgraphNode tail_after(const wrp_emitter *e, uint32_t op, wrp_scope range, CUgraphNode start) {
    return op != WRP_NO_OP && op >= range.first ? e->tail_after[op] : start;
}

static uint32_t count_streams(const wrp_emitter *e, wrp_scope range) {
    uint32_t count = 1;
    WRP_EACH_IN_SCOPE(i, &e->plan->program, range) count = WRP_MAX(count, e->links[i].stream + 1);
    return count;
}

void wrp_emit_branches(wrp_emitter *e, wrp_scope range) {
    const wrp_program *program = &e->plan->program;
    wrp_level *level = e->level;
    wrp_side_scratch *outer_scratch = e->side_scratch;
    wrp_side_scratch *sides = wrp_arena_take(&e->arena, count_streams(e, range), sizeof *sides);
    if (!sides) (void)WRP_EMIT_TRY(e, WRP_FAIL_NO_MEMORY(e->err, "the side table"));
    CUgraphNode start = level->chain.tail;
    /* A gate that is open takes more work, and `start` would then stand for that too. */
    wrp_close_gate(level);
    WRP_EACH_IN_SCOPE(i, program, range) {
        if (!sides || e->status != WRP_OK) break;
        const wrp_link *link = &e->links[i];
        e->side_scratch = link->stream ? &sides[link->stream] : outer_scratch;
        if (wrp_is_marker(program->ops.items[i].opcode)) {
            wrp_close_gate(level);
            level->chain.tail = tail_after(e, link->previous, range, start);
            join(e, tail_after(e, link->awaited, range, start), start);
        }
        wrp_emit_op(e, i);
        e->tail_after[i] = level->chain.tail;
    }
    e->side_scratch = outer_scratch;
    wrp_close_gate(level);
    WRP_EACH_IN_SCOPE(i, program, range)
    if (e->status == WRP_OK && e->links[i].next >= range.end) join(e, e->tail_after[i], start);
}
