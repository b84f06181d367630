#include "oracle/modes/children.h"

#include "oracle/support/heap.h"

typedef struct nursery {
    rig *rig;
    const mode_job *job;
    bool *is_pinned; /* for each block: something has its address, so it must stay where it is */
} nursery;

typedef struct child_job {
    rig *rig;
    const case_child *child;
    const bool *is_used; /* for each block */
} child_job;

static bool is_bound_in(const child_job *making, const case_block *block) {
    return making->is_used[block->whole->block] && block->role != ROLE_TEMPORARY && block->size;
}

static wrp_view whole_of(const rig *r, const case_block *block) {
    return wrp_view_of(r->buffers[block->whole->index], block->type);
}

/* A live child has these names too, which its parent must not inherit. */
static wrp_status record_child(wrp_stream *stream, void *user, wrp_error *err) {
    const child_job *making = user;
    rig *r = making->rig;
    r->capturing = true;
    wrp_status status = rig_issue(r, &making->child->first->bodies[0], err);
    r->capturing = false;
    EACH (block, r->t->blocks)
        if (status == WRP_OK && is_bound_in(making, block) && !block->foreign)
            status = wrp_capture_bind(stream, block->name, whole_of(r, block), err);
    return status;
}

static void move_into_child(rig *r, const case_block *block, wrp_graph *loaded) {
    wrp_view view;
    wrp_error err;
    job_require(wrp_graph_view(loaded, block->name, &view, &err), "viewing a child's binding", &err);
    if (!view.buffer || view.offset || view.type != block->type || span_size(&view) != block->size ||
        wrp_buffer_size(view.buffer) != block->size)
        wrong_answer("a loaded child's view of '%s' is not all of that block", block->name);
    rig_release_buffer(r, block->whole->index);
    r->buffers[block->whole->index] = view.buffer;
    r->addresses[block->whole->index] = wrp_buffer_pointer(view.buffer);
}

/* A loaded graph has memory of its own. The workload takes that over where it can, and otherwise rebinds the child. */
static void share_block(const nursery *all, const case_block *block, wrp_graph *live, wrp_graph *loaded) {
    rig *r = all->rig;
    wrp_error err;
    if (block->role == ROLE_TEMPORARY) {
        place at = rig_locate(r, live, block->whole);
        if (at.region_id) r->addresses[block->whole->index] = region_with_id(loaded, at.region_id).pointer;
    } else if (all->is_pinned[block->whole->block]) {
        job_require(wrp_graph_rebind(loaded, block->name, whole_of(r, block), &err), "rebinding a child", &err);
    } else {
        move_into_child(r, block, loaded);
    }
    heap_label(r->addresses[block->whole->index], block->name);
}

static wrp_graph *save_and_load(const nursery *all, const child_job *making, wrp_graph *live) {
    rig *r = all->rig;
    const char *path = pool_format(&r->memory, "%s/child.wrp", all->job->folder);
    wrp_graph *loaded;
    wrp_error err;
    job_require(wrp_graph_save(live, path, save_options(all->job), &err), "saving a child", &err);
    job_require(wrp_graph_load(r->device, path, &loaded, &err), "loading a child", &err);
    EACH (block, r->t->blocks)
        if (making->is_used[block->whole->block] && block->size) share_block(all, block, live, loaded);
    wrp_graph_release(live);
    return loaded;
}

static void capture_child(const nursery *all, size_t index) {
    rig *r = all->rig;
    bool *is_used = pool_take(&r->memory, r->t->blocks.count, sizeof *is_used);
    child_job making = {r, &r->t->children.items[index], is_used};
    wrp_graph *graph;
    wrp_error err;
    mark_blocks(making.child->first, is_used);
    require_captured(r, wrp_capture(rig_stream(r, making.child->first), NULL, record_child, &making, &graph, &err),
                     &err);
    rig_release_temporaries(r);
    r->children[index] = making.child->is_loaded ? save_and_load(all, &making, graph) : graph;
    mark_blocks(making.child->first, all->is_pinned);
}

/* Those inside come first. */
static void capture_children_in(const nursery *all, const statement_list *body) {
    EACH (item, *body) {
        const statement *s = *item;
        if (s->kind == DO_CHILD && all->rig->children[s->child]) continue;
        for (size_t which = 0; which < 2; which++) capture_children_in(all, &s->bodies[which]);
        if (s->kind == DO_CHILD) capture_child(all, s->child);
    }
}

static void pin_blocks(const wrp_case *t, bool *is_pinned) {
    EACH (buffer, t->buffers)
        is_pinned[(*buffer)->block] |= (*buffer)->wrapped || t->blocks.items[(*buffer)->block].is_target;
    EACH (object, t->objects) {
        const wrp_view *arrays[] = {&(*object)->mesh.positions, &(*object)->mesh.indices, &(*object)->mesh.velocities,
                                    &(*object)->bvh.lowers, &(*object)->bvh.uppers};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            if (arrays[i]->buffer) is_pinned[buffer_of(arrays[i]->buffer)->block] = true;
    }
}

void capture_children(rig *r, const mode_job *job) {
    if (r->children || !r->t->children.count || r->t->is_flattened) return;
    job_phase("while making its children");
    r->children = pool_take(&r->memory, r->t->children.count, sizeof(wrp_graph *));
    nursery all = {r, job, pool_take(&r->memory, r->t->blocks.count, sizeof(bool))};
    pin_blocks(r->t, all.is_pinned);
    capture_children_in(&all, &r->t->step);
}
