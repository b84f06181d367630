/* Whatever validates loads, and replays without touching memory outside its regions. */
#include "engine/graph/graph.h"
#include "engine/ops/descriptor.h"
#include "engine/ops/elements.h"
#include "fuzz/loader/kernel.h"
#include "fuzz/loader/loading.h"

#include <sanitizer/asan_interface.h>

enum {
    /* The second meets what the first has written. */
    LAUNCHES = 2,
    MOST_WORK = 1 << 18,
    WORK_OF_A_STEP = 16
};

/* Elements can share their bytes, with a stride of 0 or in overlapping segments, so the spans do not bound these. */
static double elements_of(const wrp_op *op) {
    if (op->opcode == WRP_OP_ARRAY_FILL || op->opcode == WRP_OP_ARRAY_COPY) {
        wrp_elements dst = op->opcode == WRP_OP_ARRAY_FILL ? wrp_fill_target(op->fields) : wrp_copy_target(op->fields);
        return (double)wrp_walk_of(&dst).visits * (double)dst.size;
    }
    double elements = 1;
    for (const wrp_field *field = wrp_op_desc_of(op->opcode)->fields; field->name; field++)
        if (!strcmp(field->name, "count") || !strcmp(field->name, "lanes") || !strcmp(field->name, "segment_count"))
            elements *= (double)*WRP_MEMBER(uint64_t, op->fields, field);
    return elements;
}

static double work_of_op(const wrp_program *program, const wrp_op *op) {
    double work = WORK_OF_A_STEP;
    wrp_footprint footprint;
    if (op->opcode == WRP_OP_LAUNCH) {
        WRP_EACH (mesh, program->objects) work += (double)mesh->shape.item_count * WORK_OF_A_STEP;
        return work * (1 + wrp_launch_argument_count(op->fields));
    }
    FUZZ_REQUIRE(wrp_op_check(program, op, &footprint, NULL) == WRP_OK, "an operation fails its check once loaded");
    for (size_t i = 0; i < footprint.span_count; i++) work += (double)footprint.spans[i].size;
    return work + elements_of(op);
}

/* At most: every loop takes all its turns. A valid file may ask for years, and that would be no find. */
static double work_of(const wrp_program *program, const wrp_op *first, size_t count) {
    double work = 0;
    for (const wrp_op *op = first; count && op < first + count; op = wrp_op_next(op)) {
        double turns = op->opcode == WRP_OP_WHILE ? (double)program->limits.loop_turns : 1;
        work += work_of_op(program, op) + turns * work_of(program, op + 1, op->body_ops[0] + op->body_ops[1]);
    }
    return work;
}

static void check_stored_handles(const wrp_plan *plan) {
    WRP_EACH (place, plan->program.handles) {
        uint64_t handle;
        memcpy(&handle, wrp_plan_address(plan, *place), sizeof handle);
        bool is_known = !handle;
        WRP_EACH (object, plan->objects) is_known |= handle == wrp_object_handle(*object);
        FUZZ_REQUIRE(is_known, "a stored handle loads as 0x%" PRIx64 ", which is no object's", handle);
    }
}

static void replay(run *current, wrp_graph *graph) {
    const wrp_program *program = &graph->plan.program;
    check_stored_handles(&graph->plan);
    /* An empty region is given one byte, to have an address. */
    for (size_t i = 0; i < program->regions.count; i++)
        if (!program->regions.items[i].size) ASAN_POISON_MEMORY_REGION(graph->plan.placements.items[i].address, 1);
    if (work_of(program, program->ops.items, program->ops.count) > MOST_WORK) return;
    for (int i = 0; i < LAUNCHES; i++) {
        wrp_status status = RUN_STEP(current, STEP_LAUNCH, launch_with_stand_in_kernel(graph, &current->err));
        FUZZ_REQUIRE(status == WRP_OK || status == WRP_RUN_FAILED || status == WRP_RUNAWAY_LOOP,
                     "a launch ends as '%s': %s", wrp_status_name(status), current->err.message);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    run current;
    run_begin(&current, data, size, limits_for_loading);
    wrp_file *file = run_open(&current);
    wrp_graph *graph = file ? run_load(&current, &current.desc, file) : NULL;
    wrp_file_release(file);
    if (graph) replay(&current, graph);
    wrp_graph_release(graph);
    run_end(&current);
    return 0;
}
