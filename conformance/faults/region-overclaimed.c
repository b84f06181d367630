/* A capture gives a reduction's output as much room as its input has, which may be more than was allocated. */
#include "conformance/faults/fault.h"
#include "engine/graph/graph.h"

WRAP(wrp_status, wrp_graph_create, wrp_plan *plan, wrp_live *live, wrp_graph **out, wrp_error *err) {
    WRP_EACH (op, plan->program.ops) {
        if (plan->loaded || op->opcode != WRP_OP_REDUCE) continue;
        const wrp_reduce_op *reduce = op->fields;
        wrp_region *region = &plan->program.regions.items[reduce->out.region];
        region->size =
            WRP_MAX(region->size, reduce->out.offset + reduce->count * wrp_type_size((wrp_type)reduce->type));
    }
    return real_wrp_graph_create(plan, live, out, err);
}
