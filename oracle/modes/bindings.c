#include "oracle/modes/bindings.h"

#include "oracle/case/contents.h"
#include "oracle/modes/format.h"
#include "oracle/support/text.h"

#include <string.h>

static uint64_t flags_of(wrp_graph *graph, const char *name) {
    wrp_binding_info info = WRP_SIZED(wrp_binding_info, .size = 0);
    wrp_error err;
    job_require(wrp_graph_binding(graph, name, &info, &err), "asking about a binding", &err);
    return info.flags;
}

typedef struct value_names {
    pool memory;
    LIST(const wrp_arg *) firsts; /* for each name */
} value_names;

static void note_name(void *user, const wrp_arg *arg) {
    value_names *found = user;
    if (!arg->name) return;
    EACH (first, found->firsts)
        if (strcmp((*first)->name, arg->name) == 0) return;
    *APPEND(&found->memory, found->firsts) = arg;
}

static void note_names_in(const wrp_case *t, const statement_list *body, value_names *found) {
    EACH (item, *body) {
        const statement *s = *item;
        if (s->kind == DO_PAUSED || (s->kind == DO_CHILD && !t->is_flattened)) continue;
        each_argument(s, note_name, found);
        for (size_t which = 0; which < 2; which++) note_names_in(t, &s->bodies[which], found);
    }
}

static bool is_part(const wrp_view *view) {
    return span_size(view) && !is_whole_buffer(view);
}

void check_binding_names(const wrp_case *t, wrp_graph *graph) {
    value_names values = {0};
    note_names_in(t, &t->step, &values);
    size_t count = t->bindings.count + values.firsts.count;
    EACH (first, values.firsts)
        if (!(flags_of(graph, (*first)->name) & WRP_BINDING_VALUE))
            wrong_answer("binding '%s' does not say that it is a value", (*first)->name);
    pool_free(&values.memory);
    EACH (block, t->blocks) {
        if (!block->bound || block->is_value) continue;
        if (flags_of(graph, block->name)) wrong_answer("binding '%s' claims to be a view or a value", block->name);
        count++;
    }
    EACH (binding, t->bindings)
        if (is_part(&binding->view) && flags_of(graph, binding->name) != WRP_BINDING_VIEW)
            wrong_answer("binding '%s' does not say that it is a view", binding->name);
    if (wrp_graph_binding_count(graph) != count)
        wrong_answer("the graph has %zu bindings, and was given %zu", wrp_graph_binding_count(graph), count);
}

static void expect_contents(wrp_graph *graph, const char *stage, const char *name, const uint8_t *wanted, size_t size) {
    pool memory = {0};
    uint8_t *got = pool_take(&memory, size, 1);
    wrp_error err;
    job_require(wrp_graph_get(graph, name, got, size, &err), "getting a binding", &err);
    if (memcmp(got, wanted, size) != 0)
        wrong_answer("%s: binding '%s' does not show the memory that it names", stage, name);
    pool_free(&memory);
}

static uint64_t offset_in_block(const wrp_view *view) {
    return buffer_of(view->buffer)->offset + view->offset;
}

void check_binding_contents(const wrp_case *t, wrp_graph *graph, const char *stage, uint8_t *const *contents) {
    EACH (block, t->blocks)
        if (block->bound) expect_contents(graph, stage, block->name, contents[block->whole->block], block->size);
    EACH (binding, t->bindings) {
        pool memory = {0};
        const wrp_view *view = &binding->view;
        uint8_t *wanted = pool_take(&memory, span_size(view), 1);
        gather(view, contents[buffer_of(view->buffer)->block] + offset_in_block(view), wanted);
        expect_contents(graph, stage, binding->name, wanted, span_size(view));
        pool_free(&memory);
    }
}

static void check_setting(const case_block *block, const case_binding *binding, wrp_graph *graph, const subject *mode) {
    pool memory = {0};
    size_t size = span_size(&binding->view), index = block->whole->block;
    uint8_t *before = pool_take(&memory, block->size, 1), *got = pool_take(&memory, block->size, 1);
    uint8_t *elements = pool_take(&memory, size, 1);
    uint64_t state = size;
    wrp_error err;
    for (size_t i = 0; i < size; i++) elements[i] = (uint8_t)next_random(&state);
    mode->get(mode->state, index, before);
    uint8_t *wanted = pool_copy(&memory, before, block->size);
    scatter(&binding->view, wanted + offset_in_block(&binding->view), elements);
    job_require(wrp_graph_set(graph, binding->name, elements, size, &err), "setting a binding", &err);
    mode->get(mode->state, index, got);
    const char *difference = describe_difference(&memory, WRP_U8, wanted, got, NULL, block->size);
    if (difference) wrong_answer("setting binding '%s' leaves '%s' wrong, %s", binding->name, block->name, difference);
    mode->put(mode->state, index, before);
    pool_free(&memory);
}

static void expect_rebinding_refused(const case_binding *binding, wrp_graph *graph, wrp_stream *stream) {
    wrp_buffer *other;
    wrp_error err;
    job_require(wrp_alloc(stream, span_size(&binding->view), 0, &other, &err), "making a buffer", &err);
    if (wrp_graph_rebind(graph, binding->name, wrp_view_of(other, WRP_U8), NULL) == WRP_OK)
        wrong_answer("binding '%s' names a view, and could be rebound", binding->name);
    wrp_buffer_release(other);
}

void check_changing_views(const wrp_case *t, wrp_graph *graph, wrp_stream *stream, const subject *mode) {
    EACH (binding, t->bindings) {
        size_t block = buffer_of(binding->view.buffer)->block;
        if (!is_part(&binding->view)) continue;
        expect_rebinding_refused(binding, graph, stream);
        if (!has_slots(t, block)) check_setting(&t->blocks.items[block], binding, graph, mode);
    }
}
