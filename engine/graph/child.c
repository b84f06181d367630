#include "engine/graph/child.h"

#include "engine/graph/borrow.h"
#include "engine/graph/capture.h"
#include "engine/graph/object.h"

/* Each list gives the parent's counterpart of something of the child's. */
typedef struct adoption {
    wrp_plan *parent, *child;
    wrp_ref *regions;
    uint32_t *kernels, *objects;
    wrp_error *err;
} adoption;

static uint64_t depth_of(const wrp_op *first, size_t count) {
    uint64_t deepest = 0;
    for (const wrp_op *op = first; count && op < first + count; op = wrp_op_next(op))
        if (wrp_has_bodies(op->opcode)) {
            uint64_t depth = 1 + depth_of(op + 1, op->body_ops[0] + op->body_ops[1]);
            deepest = WRP_MAX(deepest, depth);
        }
    return deepest;
}

static wrp_status adopt_region(const adoption *work, size_t index) {
    const wrp_placement *placement = &work->child->placements.items[index];
    wrp_loan loan;
    wrp_status status = wrp_plan_lend(work->child, index, &loan, work->err);
    if (status == WRP_OK)
        status = wrp_plan_refer(work->parent, loan.buffer, loan.start, placement->alignment, &work->regions[index],
                                work->err);
    wrp_buffer_release(loan.buffer);
    return status;
}

static wrp_status adopt_kernel(const adoption *work, size_t index) {
    wrp_program *program = &work->parent->program;
    wrp_kernel_entry given = work->child->program.kernels.items[index];
    WRP_TRY(wrp_plan_use_module(work->parent, work->child->modules.items[given.module], &given.module, work->err));
    work->kernels[index] = wrp_program_find_kernel(program, given.module, wrp_text_bytes(given.key));
    if (work->kernels[index] != WRP_MAP_ABSENT) {
        wrp_kernel_entry *known = &program->kernels.items[work->kernels[index]];
        known->forward_shared_size = WRP_MAX(known->forward_shared_size, given.forward_shared_size);
        known->backward_shared_size = WRP_MAX(known->backward_shared_size, given.backward_shared_size);
        if (!strcmp(known->forward_symbol, given.forward_symbol) &&
            !strcmp(known->backward_symbol, given.backward_symbol))
            return WRP_OK;
        return WRP_FAIL(work->err, WRP_UNSUPPORTED,
                        "its kernel '%.200s' has other symbols than the capture's of that name", given.key);
    }
    work->kernels[index] = (uint32_t)program->kernels.count;
    given.position = 0;
    given.key = wrp_arena_format(&program->arena, "%s", given.key);
    given.forward_symbol = wrp_arena_format(&program->arena, "%s", given.forward_symbol);
    given.backward_symbol = wrp_arena_format(&program->arena, "%s", given.backward_symbol);
    if (!given.key || !given.forward_symbol || !given.backward_symbol) return WRP_FAIL_NO_MEMORY(work->err, "a name");
    return wrp_program_add_kernel(program, given, work->err);
}

/* Its named values become plain bytes. */
static bool copy_argument(const adoption *work, wrp_argument *argument) {
    wrp_arena *arena = &work->parent->program.fields;
    argument->value = wrp_arena_copy(arena, argument->value, argument->size);
    argument->patches = wrp_arena_copy(arena, argument->patches, argument->patch_count * sizeof *argument->patches);
    if (!argument->value || !argument->patches) return false;
    wrp_argument_put_values(&work->child->program, argument, argument->value);
    argument->values = NULL;
    argument->value_count = 0;
    for (wrp_patch *patch = argument->patches; patch < argument->patches + argument->patch_count; patch++)
        if (patch->kind == WRP_PATCH_HANDLE) patch->object = work->objects[patch->object];
    return true;
}

static bool copy_launch(const adoption *work, wrp_launch_op *launch) {
    uint32_t count = wrp_launch_argument_count(launch);
    launch->kernel = work->kernels[launch->kernel];
    launch->arguments =
        wrp_arena_copy(&work->parent->program.fields, launch->arguments, count * sizeof *launch->arguments);
    for (uint32_t i = 0; launch->arguments && i < count; i++)
        if (!copy_argument(work, &launch->arguments[i])) return false;
    return launch->arguments != NULL;
}

static bool copy_fields(const adoption *work, wrp_op *op) {
    const wrp_op_desc *desc = wrp_op_desc_of(op->opcode);
    wrp_arena *arena = &work->parent->program.fields;
    if (!(op->fields = wrp_arena_copy(arena, op->fields, desc->struct_size))) return false;
    for (const wrp_field *field = desc->fields; field->name; field++) {
        uint64_t *object = WRP_MEMBER(uint64_t, op->fields, field);
        wrp_bytes *tail = WRP_MEMBER(wrp_bytes, op->fields, field);
        if (field->wire == WRP_WIRE_OBJECT) *object = work->objects[*object];
        if (field->wire == WRP_WIRE_TAIL && !(tail->data = wrp_arena_copy(arena, tail->data, tail->size))) return false;
    }
    return op->opcode != WRP_OP_LAUNCH || copy_launch(work, op->fields);
}

static void move_ref(void *user, wrp_ref *ref) {
    wrp_ref start = ((const adoption *)user)->regions[ref->region];
    *ref = (wrp_ref){start.region, start.offset + ref->offset};
}

static wrp_status adopt(adoption *work) {
    const wrp_program *program = &work->child->program;
    for (size_t i = 0; i < program->regions.count; i++) WRP_TRY(adopt_region(work, i));
    for (size_t i = 0; i < program->kernels.count; i++) WRP_TRY(adopt_kernel(work, i));
    for (size_t i = 0; i < program->objects.count; i++)
        WRP_TRY(wrp_plan_use_object(work->parent, work->child->objects.items[i], &work->objects[i], work->err));
    wrp_program *parent = &work->parent->program;
    parent->doubts |= program->doubts;
    if (!parent->guessed_at) parent->guessed_at = program->guessed_at;
    WRP_TRY(wrp_plan_add(work->parent, WRP_OP_GRAPH, "", work->err));
    size_t graph = parent->ops.count - 1;
    WRP_EACH (given, program->ops) {
        wrp_op op = {
            .opcode = given->opcode, .body_ops = {given->body_ops[0], given->body_ops[1]}, .fields = given->fields};
        if (!copy_fields(work, &op)) return WRP_FAIL_NO_MEMORY(work->err, "an operation");
        wrp_op_each_ref(&op, move_ref, work);
        /* A record has no offset for it. The parent saves the contents, which it may read before the child runs. */
        if (op.opcode == WRP_OP_ALLOC) ((wrp_alloc_op *)op.fields)->region.offset = 0;
        WRP_TRY(wrp_program_add_op(parent, op, work->err));
    }
    parent->ops.items[graph].body_ops[0] = (uint32_t)program->ops.count;
    return WRP_OK;
}

wrp_status wrp_plan_add_child(wrp_plan *parent, const void *child, wrp_error *err) {
    wrp_graph *graph = (wrp_graph *)child;
    if (!graph) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it is NULL");
    if (graph->plan.device != parent->device) return wrp_refuse_other_device("it", WRP_UNSUPPORTED, err);
    WRP_TRY(wrp_graph_check_recorded(graph, "launched in a capture", err));
    const wrp_program *program = &graph->plan.program;
    WRP_TRY(wrp_recorder_check_nesting(wrp_recorder_of(parent->stream),
                                       1 + depth_of(program->ops.items, program->ops.count), err));
    wrp_arena scratch = {.allocator = *wrp_plan_allocator(parent)};
    adoption work = {.parent = parent, .child = &graph->plan, .err = err};
    work.regions = wrp_arena_take(&scratch, program->regions.count, sizeof *work.regions);
    work.kernels = wrp_arena_take(&scratch, program->kernels.count, sizeof *work.kernels);
    work.objects = wrp_arena_take(&scratch, program->objects.count, sizeof *work.objects);
    pthread_mutex_lock(&graph->lock);
    wrp_status status =
        work.regions && work.kernels && work.objects ? adopt(&work) : WRP_FAIL_NO_MEMORY(err, "a child");
    pthread_mutex_unlock(&graph->lock);
    wrp_arena_deinit(&scratch);
    return status;
}
