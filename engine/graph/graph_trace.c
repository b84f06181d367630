/* A launch taken one operation at a time. Conditions are read on the host, so one walk serves every backend. */
#include "engine/base/options.h"
#include "engine/graph/graph.h"
#include "engine/graph/issue.h"
#include "engine/ops/handles.h"

#include <stdlib.h>

typedef struct tracer {
    wrp_graph *graph;
    const wrp_program *program;
    wrp_trace_desc desc;
    WRP_LIST(size_t) written;
    bool is_out_of_memory;
    wrp_error *err;
} tracer;

static void note_written(void *user, wrp_ref *ref) {
    tracer *t = user;
    t->is_out_of_memory |= !WRP_LIST_PUSH(wrp_plan_allocator(&t->graph->plan), t->written, (size_t)ref->region);
}

static int ascending(const void *left, const void *right) {
    return WRP_COMPARE(*(const size_t *)left, *(const size_t *)right);
}

/* Stored pointers may lead to any region. */
static void note_pointed_to(tracer *t) {
    const wrp_program *program = t->program;
    bool has_pointers = false;
    WRP_EACH (region, t->written) has_pointers |= wrp_region_holds_pointers(program, *region);
    for (size_t region = 0; has_pointers && region < program->regions.count; region++)
        note_written(t, &(wrp_ref){(int32_t)region, 0});
}

static wrp_status describe(tracer *t, const wrp_op *op, wrp_step *step) {
    wrp_footprint footprint = {0};
    t->written.count = 0;
    if (op->opcode == WRP_OP_LAUNCH) {
        step->kernel = t->program->kernels.items[((const wrp_launch_op *)op->fields)->kernel].key;
        wrp_op_each_ref(op, note_written, t);
        note_pointed_to(t);
    } else {
        WRP_TRY(wrp_op_check(t->program, op, &footprint, t->err));
    }
    for (wrp_span *span = footprint.spans; span < footprint.spans + footprint.span_count; span++)
        if (span->size && span->access & WRP_WRITES) note_written(t, &span->start);
    if (t->is_out_of_memory) return WRP_FAIL_NO_MEMORY(t->err, "tracing");
    WRP_LIST_SORT(t->written, ascending);
    size_t *kept = t->written.items;
    WRP_EACH (region, t->written)
        if (!step->written_count || kept[step->written_count - 1] != *region) kept[step->written_count++] = *region;
    step->written = kept;
    return WRP_OK;
}

static wrp_status read_condition(const tracer *t, const wrp_op *op, uint64_t *holds) {
    int32_t value = 0;
    wrp_status status =
        wrp_plan_read(&t->graph->plan, ((const wrp_control_op *)op->fields)->condition, &value, sizeof value, t->err);
    *holds = value != 0;
    return status;
}

static wrp_status visit(const tracer *t, wrp_step_visit callee, const wrp_step *step) {
    if (!callee) return WRP_OK;
    wrp_error said;
    said.message[0] = '\0';
    wrp_status status = callee(t->desc.user, step, &said);
    if (status == WRP_OK) return WRP_OK;
    if (said.message[0]) return WRP_FAIL(t->err, status, "%s", said.message);
    return WRP_FAIL(t->err, status, "a visit returned '%s'", wrp_status_name(status));
}

/* The lock is not held during the visits, so that they can reach the graph's memory. */
static wrp_status take_step(tracer *t, const wrp_op *op, uint64_t depth, bool *holds) {
    wrp_graph *graph = t->graph;
    wrp_step step = WRP_SIZED(wrp_step, .index = (uint64_t)(op - t->program->ops.items),
                              .name = wrp_op_desc_of(op->opcode)->name, .depth = depth);
    WRP_TRY(describe(t, op, &step));
    WRP_TRY(visit(t, t->desc.before, &step));
    pthread_mutex_lock(&graph->lock);
    wrp_status status = wrp_graph_settle(graph, t->err);
    if (status == WRP_OK)
        status = op->opcode == WRP_OP_IF || op->opcode == WRP_OP_WHILE
                     ? read_condition(t, op, &step.holds)
                     : graph->plan.device->backend->step(graph->exec, step.index, t->err);
    pthread_mutex_unlock(&graph->lock);
    *holds = step.holds;
    return status == WRP_OK ? visit(t, t->desc.after, &step) : status;
}

static wrp_status walk(tracer *t, const wrp_op *first, size_t count, uint64_t depth) {
    for (const wrp_op *op = first; op < first + count; op = wrp_op_next(op)) {
        bool holds;
        if (op->opcode == WRP_OP_GRAPH) WRP_TRY(walk(t, op + 1, op->body_ops[0], depth + 1));
        if (op->opcode == WRP_OP_GRAPH || wrp_is_marker(op->opcode)) continue;
        WRP_TRY(take_step(t, op, depth, &holds));
        if (op->opcode == WRP_OP_IF)
            WRP_TRY(walk(t, op + 1 + (holds ? 0 : op->body_ops[0]), op->body_ops[!holds], depth + 1));
        for (uint64_t turns = 0; op->opcode == WRP_OP_WHILE && op->body_ops[0] && holds; turns++) {
            if (turns == t->program->limits.loop_turns) {
                wrp_status status = wrp_fail_runaway_loop(turns, t->err);
                wrp_op_locate_error(t->program, op, t->err);
                return status;
            }
            WRP_TRY(walk(t, op + 1, op->body_ops[0], depth + 1));
            WRP_TRY(take_step(t, op, depth, &holds));
        }
    }
    return WRP_OK;
}

wrp_status wrp_graph_trace(wrp_graph *graph, const wrp_trace_desc *desc, wrp_error *err) {
    WRP_REQUIRE(graph, err);
    wrp_error unheard;
    tracer t = {graph, &graph->plan.program, .err = err ? err : &unheard};
    WRP_TRY(wrp_capture_forbid(&graph->plan.device->stream, "tracing a graph", err));
    WRP_TRY(WRP_SIZED_READ(wrp_trace_desc, &t.desc, desc, err));
    WRP_TRY(wrp_graph_check_recorded(graph, "traced", err));
    if (!t.program->ops.count) return WRP_OK;
    wrp_eager_work_count++;
    wrp_status status = walk(&t, t.program->ops.items, t.program->ops.count, 0);
    WRP_LIST_DESTROY(wrp_plan_allocator(&graph->plan), t.written);
    return status;
}
