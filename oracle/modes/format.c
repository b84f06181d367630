#include "oracle/modes/format.h"

#include "oracle/support/disk.h"

#include <errno.h>
#include <string.h>

bool is_whole_buffer(const wrp_view *view) {
    return is_contiguous(view) && span_size(view) == buffer_of(view->buffer)->size;
}

static bool is_beyond_warp(const wrp_case *t, size_t block) {
    EACH (slot, t->slots)
        if (slot->block == block && (slot->target || (slot->object && slot->object->kind != OBJECT_MESH))) return true;
    return t->blocks.items[block].on_host && t->blocks.items[block].size;
}

typedef struct inquiry {
    const wrp_case *t;
    bool is_extended;
} inquiry;

static void look_at_view(void *user, const wrp_view *view) {
    inquiry *asked = user;
    const case_buffer *buffer = buffer_of(view->buffer);
    asked->is_extended |= span_size(view) && !buffer->wrapped && is_beyond_warp(asked->t, buffer->block);
}

static void look_at_argument(void *user, const wrp_arg *arg) {
    inquiry *asked = user;
    asked->is_extended |= arg->name || (arg->object && object_of(arg->object)->kind != OBJECT_MESH);
}

static bool needs_wrpx(const wrp_case *t, const statement *s) {
    inquiry asked = {t, launches_source(t, s)};
    each_argument(s, look_at_argument, &asked);
    if (!does_work(s)) return asked.is_extended;
    asked.is_extended |= s->stream || s->kind == DO_CHILD || is_strided_move(s);
    asked.is_extended |= s->kind == DO_CALL && (s->call == CALL_array_copy || call_layouts[s->call].object);
    each_view(s, look_at_view, &asked);
    return asked.is_extended;
}

static bool must_be_wrpx(const wrp_case *t) {
    EACH (block, t->blocks)
        if (block->bound && is_beyond_warp(t, block->whole->block)) return true;
    EACH (binding, t->bindings)
        if (span_size(&binding->view) && !is_whole_buffer(&binding->view)) return true;
    return any_recorded(t, &t->step, needs_wrpx);
}

static bool is_event_or_child(const wrp_case *t, const statement *s) {
    (void)t;
    return is_event(s) || s->kind == DO_CHILD;
}

static bool refits_a_mesh(const wrp_case *t, const statement *s) {
    (void)t;
    return s->kind == DO_CALL && s->call == CALL_mesh_refit;
}

typedef struct paused_inquiry {
    const wrp_case *t;
    bool refits;
} paused_inquiry;

static void look_at_paused(void *user, const statement_list *body) {
    paused_inquiry *asked = user;
    asked->refits |= any_recorded(asked->t, body, refits_a_mesh);
}

static bool is_part_of_a_region(const wrp_case *t, const wrp_view *bound) {
    const case_buffer *own = buffer_of(bound->buffer);
    bool sticks_out = !is_whole_buffer(bound);
    EACH (other, t->buffers)
        sticks_out |= (*other)->block == own->block &&
                      ((*other)->offset < own->offset || (*other)->offset + (*other)->size > own->offset + own->size);
    return sticks_out;
}

/* It has something that Warp's format lacks, but which the graph may not hold or may not need. */
static bool may_be_wrpx(const wrp_case *t) {
    paused_inquiry paused = {t, false};
    each_paused_body(&t->step, look_at_paused, &paused);
    bool may = paused.refits || t->is_flattened || any_recorded(t, &t->step, is_event_or_child);
    EACH (layout, t->layouts) may |= layout->members != NULL;
    EACH (block, t->blocks) may |= block->on_host || is_beyond_warp(t, block->whole->block);
    EACH (binding, t->bindings) may |= is_part_of_a_region(t, &binding->view);
    return may;
}

bool check_format(pool *memory, const mode_job *job, const wrp_case *t) {
    wrp_bytes file;
    if (!read_file(memory, pool_format(memory, "%s/graph.wrp", job->folder), &file))
        job_fail("cannot read the saved 'graph.wrp': %s", strerror(errno));
    bool has_library = job->on.kind == ON_CPU && (t->options & WRP_CASE_SHARED_LIBRARY) &&
                       file_exists(pool_format(memory, "%s/graph_modules", job->folder));
    bool extended = has_library || (t->options & WRP_CASE_BEYOND_WARP) || (!t->is_flattened && must_be_wrpx(t));
    if (!extended && file.size >= 4 && ((t->options & WRP_CASE_EITHER_FORMAT) || may_be_wrpx(t)))
        extended = ((const char *)file.data)[3] == 'X';
    if (file.size < 8 || memcmp(file.data, extended ? "WRPX\2\0\0" : "WRP1\17\0\0", 8) != 0)
        wrong_answer("the file is not in the format %s", extended ? "WRPX 2" : "WRP1 15");
    return extended;
}
