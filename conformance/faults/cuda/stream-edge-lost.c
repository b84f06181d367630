/* In a CUDA graph, a body's first stream has no edge from the work that it waits for. The body still ends after both.
 */
#include "conformance/faults/fault.h"
#include "conformance/faults/lost_edges.h"
#include "engine/cuda/emit.h"

WRAP(void, wrp_emit_branches, wrp_emitter *e, wrp_scope range) {
    e->links = without_joins(e->links, &e->plan->program, &e->arena);
    real_wrp_emit_branches(e, range);
}
