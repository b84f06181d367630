/* The calls with which a workload lists its work. What they are given is copied, since it is often on the stack. */
#include "oracle/case/case.h"
#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"

#include <string.h>

static const wrp_arg *keep_args(wrp_case *t, const wrp_arg *given, size_t count) {
    wrp_arg *kept = pool_copy(&t->memory, given, count * sizeof *given);
    for (wrp_arg *arg = kept; arg < kept + count; arg++) {
        case_check_view(t, &arg->view, "an argument");
        case_check_object(t, arg->object);
        if (arg->name) arg->name = pool_format(&t->memory, "%s", arg->name);
        if (arg->value) arg->value = pool_copy(&t->memory, arg->value, arg->size);
        if (arg->members) arg->members = keep_args(t, arg->members, arg->member_count);
        if (!arg->indices) continue;
        arg->indices = pool_copy(&t->memory, arg->indices, (size_t)arg->view.rank * sizeof *arg->indices);
        for (int axis = 0; axis < arg->view.rank; axis++) case_check_view(t, &arg->indices[axis], "an index list");
    }
    return kept;
}

static const char *path_beside(wrp_case *t, const char *source) {
    if (!source) return t->source;
    return *source == '/' ? pool_format(&t->memory, "%s", source)
                          : pool_format(&t->memory, "%s/%s", folder_of(&t->memory, t->source), source);
}

void wrp_case_load_later(wrp_case *t, const char *source) {
    const char *path = path_beside(t, source);
    *APPEND(&t->memory, t->later_modules) = path;
}

static void choose_module(wrp_case *t, case_module wanted) {
    for (t->module = 0; t->module < t->modules.count; t->module++) {
        const case_module *known = &t->modules.items[t->module];
        if (strcmp(known->source, wanted.source) == 0 && known->carries_source == wanted.carries_source) return;
    }
    *APPEND(&t->memory, t->modules) = wanted;
}

void wrp_case_module(wrp_case *t, const char *source) {
    choose_module(t, (case_module){path_beside(t, source), false});
}

void wrp_case_source_module(wrp_case *t, const char *source) {
    if (!source) bad_workload("a source module needs a file of its own");
    choose_module(t, (case_module){path_beside(t, source), true});
}

/* A value has a binding only once a capture is given it, even in a launch with no threads. */
static void note_named_value(void *user, const wrp_arg *arg) {
    wrp_case *t = user;
    case_block *block = (case_block *)value_block(t, arg);
    if (!block) return;
    const open_body *body = innermost_body(t);
    if ((arg->kind != WRP_ARG_SCALAR && arg->kind != WRP_ARG_VALUE) || arg->size != block->size ||
        block->role == ROLE_OUTPUT || block->role == ROLE_TEMPORARY)
        bad_workload("the argument '%s' is not a value of the size of an input or state of that name", block->name);
    if (body->child) bad_workload("a child takes '%s' by value, and would not see it change", block->name);
    if (!block->is_value) block->bound = false;
    block->is_value = true;
    block->bound |= !body->paused;
}

void wrp_case_launch(wrp_case *t, const wrp_launch_desc *desc) {
    statement *launch = case_add_statement(t, DO_LAUNCH);
    wrp_launch_desc *kept = &launch->launch;
    memcpy(kept, desc, desc->struct_size < sizeof *kept ? desc->struct_size : sizeof *kept);
    if (!kept->kernel || kept->rank < 0 || kept->rank > WRP_MAX_RANK)
        bad_workload("a launch needs its struct_size, a kernel and a rank of 1 to 4");
    launch->module = t->module;
    kept->struct_size = sizeof *kept;
    kept->kernel = pool_format(&t->memory, "%s", kept->kernel);
    kept->rank = kept->rank ? kept->rank : 1;
    kept->repeat = kept->repeat ? kept->repeat : 1;
    kept->args = keep_args(t, kept->args, kept->arg_count);
    if (kept->flags & WRP_LAUNCH_BACKWARD)
        kept->adjoints = keep_args(t, kept->adjoints, kept->arg_count);
    else
        kept->adjoints = NULL;
    each_argument(launch, note_named_value, t);
}

void wrp_case_run_(wrp_case *t, const char *kernel, bool backward, int rank, const int64_t *extents,
                   const wrp_arg *args, size_t count) {
    if (backward && count % 2) bad_workload("the backward launch of '%s' needs an adjoint for each argument", kernel);
    wrp_launch_desc desc = WRP_SIZED(wrp_launch_desc, .kernel = kernel, .rank = rank, .args = args, .arg_count = count);
    for (int axis = 0; axis < rank && axis < WRP_MAX_RANK; axis++) desc.extents[axis] = extents[axis];
    if (backward) {
        desc.flags = WRP_LAUNCH_BACKWARD;
        desc.arg_count = count / 2;
        desc.adjoints = args + count / 2;
    }
    wrp_case_launch(t, &desc);
}

static uint64_t check_operand(const wrp_case *t, const wrp_view *view, const char *what) {
    case_check_view(t, view, what);
    if (!view->buffer) bad_workload("%s is the null array", what);
    return span_size(view);
}

void wrp_case_copy(wrp_case *t, wrp_view dst, wrp_view src) {
    if (check_operand(t, &dst, "a copy's dst") != check_operand(t, &src, "a copy's src"))
        bad_workload("a copy's dst and src differ in size");
    statement *copy = case_add_statement(t, DO_COPY);
    copy->target = dst;
    copy->source = src;
}

static void add_fill(wrp_case *t, statement_kind kind, const wrp_view *dst, const void *bytes, size_t size) {
    uint64_t dst_size = (kind == DO_WRITE ? case_check_span : check_operand)(t, dst, "a fill's or write's dst");
    if (!is_contiguous(dst)) dst_size = element_size(dst);
    if (kind == DO_WRITE ? dst_size != size : !size || dst_size % size)
        bad_workload("a fill or write of %zu bytes does not match its dst", size);
    statement *fill = case_add_statement(t, kind);
    fill->target = *dst;
    fill->bytes = (wrp_bytes){pool_copy(&t->memory, bytes, size), size};
}

void wrp_case_fill_byte(wrp_case *t, wrp_view dst, uint8_t value) {
    add_fill(t, DO_FILL_BYTE, &dst, &value, 1);
}

void wrp_case_fill(wrp_case *t, wrp_view dst, const void *pattern, size_t pattern_size) {
    add_fill(t, DO_FILL, &dst, pattern, pattern_size);
}

void wrp_case_write(wrp_case *t, wrp_view dst, const void *data, size_t size) {
    add_fill(t, DO_WRITE, &dst, data, size);
}

void wrp_case_call(wrp_case *t, const char *name, const void *desc) {
    call_kind kind = 0;
    while (kind < CALL_KINDS && strcmp(call_layouts[kind].name, name) != 0) kind++;
    if (kind == CALL_KINDS) bad_workload("there is no operation '%s'", name);
    const call_layout *layout = &call_layouts[kind];
    statement *call = case_add_statement(t, DO_CALL);
    call->call = kind;
    call->desc = pool_copy(&t->memory, desc, layout->size);
    for (const size_t *at = layout->views; *at; at++) case_check_view(t, CALL_MEMBER(wrp_view, call->desc, *at), name);
    wrp_bytes *value = call_value(kind, call->desc);
    if (value && !value->data) bad_workload("%s has no value", name);
    if (value) value->data = pool_copy(&t->memory, value->data, value->size);
    if (layout->object) case_check_object(t, *CALL_MEMBER(wrp_object *, call->desc, layout->object));
}

void case_open_body(wrp_case *t, statement *owner, size_t which) {
    open_body opened = {.statements = &owner->bodies[which],
                        .paused = owner->kind == DO_PAUSED || innermost_body(t)->paused,
                        .stream = owner->stream,
                        .child = owner->kind == DO_CHILD ? owner->child + 1 : innermost_body(t)->child};
    *APPEND(&t->memory, t->open) = opened;
}

static void open_control(wrp_case *t, statement_kind kind, const wrp_view *condition) {
    if (case_check_span(t, condition, "a condition") != sizeof(int32_t) || condition->type != WRP_I32)
        bad_workload("a condition must be one i32");
    statement *control = case_add_statement(t, kind);
    control->target = *condition;
    case_open_body(t, control, 0);
}

void wrp_case_if_(wrp_case *t, wrp_view condition) {
    open_control(t, DO_IF, &condition);
}

void wrp_case_else_(wrp_case *t) {
    const statement_list *body = innermost_body(t)->statements;
    statement *last = body->count ? body->items[body->count - 1] : NULL;
    if (!last || last->kind != DO_IF || last->has_else) bad_workload("WRP_ELSE does not follow a WRP_IF");
    last->has_else = true;
    case_open_body(t, last, 1);
}

void wrp_case_while_(wrp_case *t, wrp_view condition) {
    open_control(t, DO_WHILE, &condition);
}

void wrp_case_do_while_(wrp_case *t, wrp_view condition) {
    open_control(t, DO_DO_WHILE, &condition);
}

void wrp_case_paused_(wrp_case *t) {
    const open_body *around = innermost_body(t);
    if (around->paused) bad_workload("WRP_PAUSED is inside another");
    if (around->child || around->stream) bad_workload("WRP_PAUSED is inside a child, or on a stream other than 0");
    case_open_body(t, case_add_statement(t, DO_PAUSED), 0);
}

/* The test of the macros' `for`: true once, and then it closes the block. */
bool wrp_case_inside_(wrp_case *t) {
    open_body *innermost = innermost_body(t);
    if (!innermost->entered) return innermost->entered = true;
    t->open.count--;
    return false;
}
