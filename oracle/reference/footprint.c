#include "oracle/reference/footprint.h"

#include <string.h>

typedef struct survey {
    pool *memory;
    const wrp_case *t;
    footprint *touches;
    bool is_from_a_file;
} survey;

typedef enum access {
    READS = 0,
    WRITES = 1,
    PERHAPS = 2
} access;

static void add_touch(const survey *in, touch added, unsigned how) {
    added.writes = how & WRITES;
    added.is_certain = !(how & PERHAPS);
    if (added.start < added.end) *APPEND(in->memory, *in->touches) = added;
}

static touch bytes_of(const wrp_view *view, const wrp_buffer *of, uint64_t offset) {
    if (!of) return (touch){0};
    byte_range reach = reach_of_view(view);
    uint64_t first = buffer_of(of)->offset + offset;
    return (touch){
        .index = buffer_of(of)->block, .start = first + (uint64_t)reach.start, .end = first + (uint64_t)reach.end};
}

static void add_view(const survey *in, const wrp_view *view, unsigned how) {
    add_touch(in, bytes_of(view, view->buffer, view->offset), how);
}

static void add_arrays_of(const survey *in, const case_object *object, unsigned how) {
    add_view(in, &object->mesh.positions, how);
    add_view(in, &object->mesh.indices, how);
    add_view(in, &object->mesh.velocities, how | PERHAPS);
    add_view(in, &object->bvh.lowers, how);
    add_view(in, &object->bvh.uppers, how);
}

static void add_object(const survey *in, const case_object *object, unsigned how) {
    add_touch(in, (touch){.index = object->index, .end = 1, .is_object = true}, how);
}

static void add_queried(const survey *in, const case_object *object, unsigned how) {
    add_object(in, object, how & PERHAPS);
    /* The others hold copies. */
    if (object->kind == OBJECT_MESH) add_arrays_of(in, object, how | PERHAPS);
}

static bool holds_slots(const wrp_case *t, const touch *bytes) {
    EACH (slot, t->slots)
        if (slot->block == bytes->index && slot->offset < bytes->end && bytes->start < slot->offset + sizeof(uint64_t))
            return true;
    return false;
}

/* Work can move a handle or a pointer from one slot to another, so each slot may lead wherever any does. */
static void add_all_stored(const survey *in, unsigned how) {
    EACH (slot, in->t->slots)
        if (slot->object) add_queried(in, slot->object, how | PERHAPS);
    EACH (block, in->t->blocks)
        if (block->is_target) add_touch(in, (touch){.index = block->whole->block, .end = block->size}, how | PERHAPS);
}

/* Warp's format has neither promises nor the sizes of elements. */
static void add_rest_of_block(const survey *in, touch bytes) {
    if (!in->is_from_a_file || bytes.start == bytes.end) return;
    bytes.end = in->t->blocks.items[bytes.index].size;
    add_touch(in, bytes, WRITES | PERHAPS);
}

static void add_arguments(const survey *in, const wrp_arg *args, size_t count, unsigned outer) {
    for (size_t i = 0; args && i < count; i++) {
        const wrp_view *view = &args[i].view;
        unsigned how = args[i].flags & WRP_ARG_READ_ONLY ? READS : outer;
        touch both[] = {bytes_of(view, view->buffer, view->offset), bytes_of(view, view->grad, view->grad_offset)};
        for (const touch *bytes = both; bytes < both + COUNT_OF(both); bytes++) {
            add_touch(in, *bytes, how);
            add_rest_of_block(in, *bytes);
            if (holds_slots(in->t, bytes)) add_all_stored(in, how);
        }
        for (int axis = 0; args[i].indices && axis < view->rank; axis++) {
            const wrp_view *list = &args[i].indices[axis];
            add_view(in, list, READS);
            add_view(in, list, how | PERHAPS);
            add_rest_of_block(in, bytes_of(list, list->buffer, list->offset));
        }
        if (args[i].object) add_queried(in, object_of(args[i].object), how);
        add_arguments(in, args[i].members, args[i].member_count, how);
    }
}

static bool is_among(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0) return true;
    return false;
}

static bool is_only_read(call_kind call, const char *view) {
    static const char *const inputs[] = {"src",        "a",          "b",           "starts",   "input", "rows",
                                         "live_count", "src_starts", "src_lengths", "src_cols", "points"};
    if (strcmp(view, "ends") == 0) return call == CALL_segmented_sort;
    if (strcmp(view, "cols") == 0 || strcmp(view, "blocks") == 0) return call == CALL_bsr_from_triplets;
    return strstr(view, "indices") || is_among(view, inputs, COUNT_OF(inputs));
}

static void add_call(const survey *in, const statement *s) {
    static const char *const open_ended[] = {"out_cols", "dst_cols", "origin"};
    const call_layout *layout = &call_layouts[s->call];
    /* Their counts and flags may leave some of a view alone. */
    bool is_partial = strstr(layout->name, "sort") || strstr(layout->name, "bsr_") || s->call == CALL_runlength_encode;
    for (size_t i = 0; layout->views[i]; i++) {
        const wrp_view *view = CALL_MEMBER(wrp_view, s->desc, layout->views[i]);
        touch bytes = bytes_of(view, view->buffer, view->offset);
        if (view->buffer && is_among(layout->view_names[i], open_ended, COUNT_OF(open_ended)))
            bytes.end = buffer_of(view->buffer)->offset + buffer_of(view->buffer)->size;
        add_touch(in, bytes,
                  (is_only_read(s->call, layout->view_names[i]) ? READS : WRITES) | (is_partial ? PERHAPS : 0));
    }
    const wrp_object *updated = layout->object ? *CALL_MEMBER(wrp_object *, s->desc, layout->object) : NULL;
    if (!updated) return;
    add_object(in, object_of(updated), WRITES);
    add_arrays_of(in, object_of(updated), READS);
}

static void add_statement(survey in, const statement *s) {
    if (!does_work(s)) return;
    if (s->kind == DO_CALL) add_call(&in, s);
    add_arguments(&in, s->launch.args, s->launch.arg_count, WRITES);
    add_arguments(&in, s->launch.adjoints, s->launch.arg_count, WRITES);
    add_view(&in, &s->source, READS);
    bool leaves_as_it_is = s->kind == DO_ALLOC && (s->flags & WRP_ALLOC_UNINITIALIZED);
    add_view(&in, &s->target, is_control(s) ? READS : leaves_as_it_is ? WRITES | PERHAPS : WRITES);
    in.is_from_a_file |= s->kind == DO_CHILD && in.t->children.items[s->child].is_loaded;
    for (size_t which = 0; which < 2; which++)
        EACH (item, s->bodies[which]) add_statement(in, *item);
}

void add_footprint(pool *memory, const wrp_case *t, const statement *s, footprint *touches) {
    add_statement((survey){memory, t, touches, false}, s);
}

const touch *find_conflict(const footprint *a, const footprint *b, bool must_be_certain) {
    EACH (one, *a)
        EACH (other, *b)
            if (one->index == other->index && one->is_object == other->is_object && (one->writes || other->writes) &&
                one->start < other->end && other->start < one->end &&
                (!must_be_certain || (one->is_certain && other->is_certain)))
                return one;
    return NULL;
}
