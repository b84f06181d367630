/* Questions about a workload's statements. */
#include "oracle/case/case.h"

const char *operation_name(const statement *s) {
    static const char *const names[] = {[DO_LAUNCH] = "launch",
                                        [DO_COPY] = "copy",
                                        [DO_FILL_BYTE] = "fill_byte",
                                        [DO_FILL] = "fill",
                                        [DO_WRITE] = "write",
                                        [DO_ALLOC] = "alloc",
                                        [DO_RELEASE] = "release",
                                        [DO_IF] = "if",
                                        [DO_WHILE] = "while",
                                        [DO_DO_WHILE] = "do_while",
                                        [DO_CHILD] = "graph_launch",
                                        [DO_PAUSED] = "pause",
                                        [DO_EVENT_RECORD] = "event_record",
                                        [DO_EVENT_WAIT] = "event_wait"};
    return s->kind == DO_CALL ? call_layouts[s->call].name : names[s->kind];
}

static bool chooses_an_element(const wrp_view *view, const wrp_view *lists) {
    for (int axis = 0; axis < view->rank; axis++)
        if (lists[axis].rank ? !span_size(&lists[axis]) : !view->shape[axis]) return false;
    return true;
}

static bool call_does_work(const statement *s) {
    const wrp_scan_desc *scan = s->desc;
    const wrp_radix_sort_desc *sort = s->desc;
    const wrp_segmented_sort_desc *segmented = s->desc;
    const wrp_bsr_compress_desc *compress = s->desc;
    const wrp_array_fill_desc *fill = s->desc;
    const wrp_array_copy_desc *copy = s->desc;
    if (s->call == CALL_array_fill) return chooses_an_element(&fill->dst, fill->indices);
    if (s->call == CALL_array_copy) return chooses_an_element(&copy->dst, copy->dst_indices);
    if (s->call == CALL_bsr_compress) return compress->row_count;
    if (s->call == CALL_scan) return span_size(&scan->src);
    if (s->call == CALL_radix_sort) return sort->count;
    return s->call != CALL_segmented_sort || (segmented->count && span_size(&segmented->starts));
}

bool does_work(const statement *s) {
    if (s->kind == DO_CALL) return call_does_work(s);
    if (s->kind == DO_CHILD) return any_does_work(&s->bodies[0]);
    if (s->kind != DO_LAUNCH) return s->kind != DO_RELEASE && span_size(&s->target);
    for (int64_t axis = 0; axis < s->launch.rank; axis++)
        if (!s->launch.extents[axis]) return false;
    return true;
}

bool any_does_work(const statement_list *statements) {
    EACH (item, *statements)
        if (does_work(*item)) return true;
    return false;
}

size_t count_operations(const statement_list *statements) {
    size_t count = 0;
    EACH (item, *statements)
        count += is_operation(*item) + count_operations(&(*item)->bodies[0]) + count_operations(&(*item)->bodies[1]);
    return count;
}

static void each_view_of_args(const wrp_arg *args, size_t count, void (*visit)(void *user, const wrp_view *view),
                              void *user) {
    for (size_t i = 0; args && i < count; i++) {
        if (args[i].view.buffer) visit(user, &args[i].view);
        for (int axis = 0; args[i].indices && axis < args[i].view.rank; axis++)
            if (args[i].indices[axis].buffer) visit(user, &args[i].indices[axis]);
        each_view_of_args(args[i].members, args[i].member_count, visit, user);
    }
}

void each_view(const statement *s, void (*visit)(void *user, const wrp_view *view), void *user) {
    if (s->target.buffer) visit(user, &s->target);
    if (s->source.buffer) visit(user, &s->source);
    each_view_of_args(s->launch.args, s->launch.arg_count, visit, user);
    each_view_of_args(s->launch.adjoints, s->launch.arg_count, visit, user);
    for (const size_t *at = call_layouts[s->call].views; s->kind == DO_CALL && *at; at++)
        if (CALL_MEMBER(wrp_view, s->desc, *at)->buffer) visit(user, CALL_MEMBER(wrp_view, s->desc, *at));
}

static void each_of_args(const wrp_arg *args, size_t count, void (*visit)(void *user, const wrp_arg *arg), void *user) {
    for (size_t i = 0; args && i < count; i++) {
        visit(user, &args[i]);
        each_of_args(args[i].members, args[i].member_count, visit, user);
    }
}

void each_argument(const statement *s, void (*visit)(void *user, const wrp_arg *arg), void *user) {
    each_of_args(s->launch.args, s->launch.arg_count, visit, user);
    each_of_args(s->launch.adjoints, s->launch.arg_count, visit, user);
}

static void mark_view(void *user, const wrp_view *view) {
    bool *is_named = user;
    is_named[buffer_of(view->buffer)->block] = true;
    if (view->grad) is_named[buffer_of(view->grad)->block] = true;
}

void mark_blocks(const statement *s, bool *is_named) {
    each_view(s, mark_view, is_named);
    for (size_t which = 0; which < 2; which++)
        EACH (item, s->bodies[which]) mark_blocks(*item, is_named);
}

const char *path_of(pool *memory, const statement_list *statements, const statement *s) {
    for (size_t i = 0; i < statements->count; i++) {
        const statement *item = statements->items[i];
        if (item == s) return pool_format(memory, "%zu", i);
        for (size_t which = 0; which < 2; which++) {
            const char *rest = path_of(memory, &item->bodies[which], s);
            if (rest)
                return pool_format(memory, "%zu.%s.%s", i,
                                   item->kind != DO_IF ? "body"
                                   : which             ? "else"
                                                       : "then",
                                   rest);
        }
    }
    return NULL;
}

bool any_recorded(const wrp_case *t, const statement_list *statements,
                  bool (*holds)(const wrp_case *t, const statement *s)) {
    EACH (item, *statements) {
        const statement *s = *item;
        if (s->kind == DO_PAUSED) continue;
        if (holds(t, s) || any_recorded(t, &s->bodies[0], holds) || any_recorded(t, &s->bodies[1], holds)) return true;
    }
    return false;
}

bool launches_source(const wrp_case *t, const statement *s) {
    return s->kind == DO_LAUNCH && t->modules.items[s->module].carries_source;
}

bool launches_binary(const wrp_case *t, const statement *s) {
    return s->kind == DO_LAUNCH && !t->modules.items[s->module].carries_source;
}

void each_paused_body(const statement_list *statements, void (*visit)(void *user, const statement_list *body),
                      void *user) {
    EACH (item, *statements) {
        if ((*item)->kind == DO_PAUSED) visit(user, &(*item)->bodies[0]);
        for (size_t which = 0; which < 2; which++) each_paused_body(&(*item)->bodies[which], visit, user);
    }
}
