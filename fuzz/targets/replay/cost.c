#include "fuzz/targets/replay/cost.h"

#include "engine/ops/elements.h"
#include "engine/ops/objects.h"
#include "fuzz/support/target.h"

enum {
    MOST_WORK = 1 << 18,
    WORK_OF_A_STEP = 16,
    LEVELS_OF_A_TREE = 10 /* that fits in the limit on regions */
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

static double work_of_walk(const wrp_object_entry *object) {
    return ((double)object->shape.item_count + (double)wrp_cell_count(&object->shape)) * WORK_OF_A_STEP;
}

/* Any relocation may lead to any object, by way of a stored handle. */
static double work_of_launch(const wrp_program *program, const wrp_launch_op *launch) {
    double each = WORK_OF_A_STEP, count = 1;
    WRP_EACH (object, program->objects) each += work_of_walk(object);
    for (uint32_t i = 0; i < wrp_launch_argument_count(launch); i++)
        count += WRP_MAX(1, launch->arguments[i].patch_count);
    return each * count;
}

static double work_of_op(const wrp_program *program, const wrp_op *op) {
    double work = WORK_OF_A_STEP;
    wrp_footprint footprint;
    if (op->opcode == WRP_OP_LAUNCH) return work_of_launch(program, op->fields);
    for (const wrp_field *field = wrp_op_desc_of(op->opcode)->fields; field->name; field++)
        if (field->wire == WRP_WIRE_OBJECT)
            work += work_of_walk(&program->objects.items[*WRP_MEMBER(uint64_t, op->fields, field)]) * LEVELS_OF_A_TREE;
    FUZZ_REQUIRE(wrp_op_check(program, op, &footprint, NULL) == WRP_OK, "an operation fails its check once loaded");
    for (size_t i = 0; i < footprint.span_count; i++) work += (double)footprint.spans[i].size;
    return work + elements_of(op);
}

static double work_of(const wrp_program *program, const wrp_op *first, size_t count) {
    double work = 0;
    for (const wrp_op *op = first; count && op < first + count; op = wrp_op_next(op)) {
        double turns = op->opcode == WRP_OP_WHILE ? (double)program->limits.loop_turns : 1;
        work += work_of_op(program, op) + turns * work_of(program, op + 1, op->body_ops[0] + op->body_ops[1]);
    }
    return work;
}

bool is_quick_to_launch(const wrp_program *program) {
    return work_of(program, program->ops.items, program->ops.count) <= MOST_WORK;
}
