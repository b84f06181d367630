/* Statements as calls of the public API. Whatever a call is given by pointer is a copy, spoilt once it returns. */
#include "oracle/modes/rig.h"
#include "oracle/support/heap.h"
#include "oracle/support/isolate.h"

#include <string.h>

enum {
    DEEPEST_CUDA_LOOP = 32
};

typedef struct loans {
    pool memory;
    LIST(wrp_bytes) copies;
} loans;

static void *lend(loans *lent, const void *data, size_t size) {
    void *copy = heap_allocate(size);
    *APPEND(&lent->memory, lent->copies) = (wrp_bytes){copy, size};
    return size ? memcpy(copy, data, size) : copy;
}

static void *lend_value(const rig *r, loans *lent, const void *data, size_t size) {
    uint8_t *copy = lend(lent, data, size);
    for (size_t i = 0; r->is_sibling && i < size; i++) copy[i] ^= 0x55;
    return copy;
}

static void take_back(loans *lent) {
    EACH (copy, lent->copies) heap_free((void *)copy->data, copy->size);
    pool_free(&lent->memory);
}

static wrp_buffer *engine_buffer(const rig *r, const wrp_buffer *buffer) {
    if (!buffer) return NULL;
    wrp_buffer *found = r->buffers[buffer_of(buffer)->index];
    if (!found)
        bad_workload("'%s' is used where it is not allocated", r->t->blocks.items[buffer_of(buffer)->block].name);
    return found;
}

wrp_view rig_view(const rig *r, wrp_view view) {
    view.buffer = engine_buffer(r, view.buffer);
    view.grad = engine_buffer(r, view.grad);
    return view;
}

static wrp_object *engine_object(const rig *r, const wrp_object *object) {
    return object ? r->objects[object_of(object)->index] : NULL;
}

static void take_named_value(const rig *r, loans *lent, wrp_arg *arg) {
    const case_block *block = value_block(r->t, arg);
    arg->name = lend(lent, arg->name, strlen(arg->name) + 1);
    if (block && arg->kind == WRP_ARG_SCALAR) memcpy(&arg->scalar, r->host[block->whole->block], block->size);
    if (block && arg->kind == WRP_ARG_VALUE) arg->value = r->host[block->whole->block];
}

static const wrp_arg *engine_args(const rig *r, loans *lent, const wrp_arg *given, size_t count) {
    if (!given) return NULL;
    wrp_arg *args = lend(lent, given, count * sizeof *given);
    for (wrp_arg *arg = args; arg < args + count; arg++) {
        arg->view = rig_view(r, arg->view);
        arg->object = engine_object(r, arg->object);
        arg->members = engine_args(r, lent, arg->members, arg->member_count);
        if (arg->name) take_named_value(r, lent, arg);
        if (arg->value) arg->value = lend_value(r, lent, arg->value, arg->size);
        if (r->is_sibling && arg->kind == WRP_ARG_SCALAR) arg->scalar ^= 0x55;
        if (!arg->indices) continue;
        wrp_view *indices = lend(lent, arg->indices, (size_t)arg->view.rank * sizeof *indices);
        for (int axis = 0; axis < arg->view.rank; axis++) indices[axis] = rig_view(r, indices[axis]);
        arg->indices = indices;
    }
    return args;
}

static wrp_status issue_launch(const rig *r, loans *lent, const statement *s, wrp_error *err) {
    wrp_launch_desc *desc = lend(lent, &s->launch, sizeof s->launch);
    desc->module = r->modules[s->module];
    desc->kernel = lend(lent, desc->kernel, strlen(desc->kernel) + 1);
    desc->args = engine_args(r, lent, desc->args, desc->arg_count);
    desc->adjoints = engine_args(r, lent, desc->adjoints, desc->arg_count);
    return wrp_launch(rig_stream(r, s), desc, err);
}

static wrp_status issue_call(const rig *r, loans *lent, const statement *s, wrp_error *err) {
    const call_layout *layout = &call_layouts[s->call];
    void *desc = lend(lent, s->desc, layout->size);
    for (const size_t *at = layout->views; *at; at++)
        *CALL_MEMBER(wrp_view, desc, *at) = rig_view(r, *CALL_MEMBER(wrp_view, desc, *at));
    wrp_bytes *value = call_value(s->call, desc);
    if (value) value->data = lend_value(r, lent, value->data, value->size);
    if (layout->object)
        *CALL_MEMBER(wrp_object *, desc, layout->object) =
            engine_object(r, *CALL_MEMBER(wrp_object *, desc, layout->object));
    switch (s->call) {
#define ISSUE(name, ...) \
    case CALL_##name: return wrp_##name(rig_stream(r, s), desc, err);
        ALL_CALLS(ISSUE)
#undef ISSUE
    case CALL_KINDS: break;
    }
    return WRP_INVALID_ARGUMENT;
}

static wrp_status issue_alloc(rig *r, const statement *s, wrp_error *err) {
    const case_buffer *wanted = buffer_of(s->target.buffer);
    wrp_buffer **buffer = &r->buffers[wanted->index];
    rig_release_buffer(r, wanted->index);
    wrp_status status = wrp_alloc(rig_stream(r, s), wanted->size, s->flags, buffer, err);
    r->addresses[wanted->index] = wrp_buffer_pointer(*buffer);
    heap_label(r->addresses[wanted->index], r->t->blocks.items[wanted->block].name);
    return status;
}

static void issue_release(rig *r, const case_buffer *temporary) {
    if (!r->capturing) {
        /* A device without capture support runs its captures at once, and refuses reads all the same. */
        bool pause = wrp_capture_query(r->stream) == WRP_CAPTURE_EAGER;
        wrp_error err;
        if (pause) job_require(wrp_capture_pause(r->stream, &err), "pausing", &err);
        for (unsigned i = 1; i < r->t->stream_count; i++)
            job_require(wrp_stream_synchronize(r->streams[i], &err), "waiting for a stream", &err);
        rig_get(r, temporary->block, r->host[temporary->block]);
        if (pause) job_require(wrp_capture_resume(r->stream, &err), "resuming", &err);
    }
    rig_release_buffer(r, temporary->index);
}

static wrp_status issue_paused(rig *r, const statement *s, wrp_error *err) {
    wrp_status status = wrp_capture_pause(r->stream, err);
    if (status == WRP_OK) status = rig_issue(r, &s->bodies[0], err);
    return status == WRP_OK ? wrp_capture_resume(r->stream, err) : status;
}

typedef struct control {
    rig *rig;
    const statement *statement;
} control;

static wrp_status first_body(wrp_stream *stream, void *user, wrp_error *err) {
    (void)stream;
    return rig_issue(((control *)user)->rig, &((control *)user)->statement->bodies[0], err);
}

static wrp_status second_body(wrp_stream *stream, void *user, wrp_error *err) {
    (void)stream;
    return rig_issue(((control *)user)->rig, &((control *)user)->statement->bodies[1], err);
}

static wrp_status issue(rig *r, loans *lent, const statement *s, wrp_error *err) {
    wrp_view target = s->kind == DO_ALLOC || s->kind == DO_RELEASE ? s->target : rig_view(r, s->target);
    const uint8_t *bytes = s->bytes.data ? lend_value(r, lent, s->bytes.data, s->bytes.size) : (const uint8_t *)"";
    control user = {r, s};
    wrp_stream *stream = rig_stream(r, s);
    bool is_flat = r->t->is_flattened;
    switch (s->kind) {
    case DO_LAUNCH: return issue_launch(r, lent, s, err);
    case DO_COPY: return wrp_copy(stream, target, rig_view(r, s->source), err);
    case DO_FILL_BYTE: return wrp_fill_byte(stream, target, bytes[0], err);
    case DO_FILL: return wrp_fill(stream, target, bytes, s->bytes.size, err);
    case DO_WRITE: return wrp_write(stream, target, bytes, s->bytes.size, err);
    case DO_CALL: return issue_call(r, lent, s, err);
    case DO_ALLOC: return issue_alloc(r, s, err);
    case DO_RELEASE: issue_release(r, buffer_of(target.buffer)); break;
    case DO_IF: return wrp_if(stream, target, first_body, s->has_else ? second_body : NULL, &user, err);
    case DO_WHILE: return wrp_while(stream, target, first_body, &user, err);
    case DO_DO_WHILE: return wrp_do_while(stream, target, first_body, &user, err);
    case DO_CHILD:
        return r->capturing && !is_flat ? wrp_graph_launch(r->children[s->child], stream, err)
                                        : rig_issue(r, &s->bodies[0], err);
    case DO_EVENT_RECORD: return is_flat ? WRP_OK : wrp_event_record(stream, r->events[s->event], err);
    case DO_EVENT_WAIT: return is_flat || s == r->left_out ? WRP_OK : wrp_event_wait(stream, r->events[s->event], err);
    case DO_PAUSED: return r->capturing && !r->is_sibling ? issue_paused(r, s, err) : WRP_OK;
    }
    return WRP_OK;
}

wrp_status rig_issue(rig *r, const statement_list *statements, wrp_error *err) {
    wrp_status status = WRP_OK;
    for (size_t i = 0; i < statements->count && status == WRP_OK; i++) {
        loans lent = {0};
        r->failed = NULL;
        status = issue(r, &lent, statements->items[i], err);
        if (status != WRP_OK && !r->failed) r->failed = statements->items[i];
        take_back(&lent);
    }
    return status;
}

void require_captured(rig *r, wrp_status status, const wrp_error *err) {
    skip_if_refused_by_name(r, status, err);
    const char *what = "the capture";
    if (r->failed)
        what = pool_format(&r->memory, "the capture, at operation %s (%s),",
                           path_of(&r->memory, &r->t->step, r->failed), operation_name(r->failed));
    job_require(status, what, err);
}

wrp_status await_expected_failure(const wrp_case *t, wrp_stream *stream, int round, wrp_status status, wrp_error *err) {
    if (status == WRP_OK && (t->options & WRP_CASE_MAY_FAIL)) return wrp_stream_synchronize(stream, err);
    EACH (answer, t->answers)
        if (status == WRP_OK && answer->round == (unsigned)round && answer->status != WRP_OK)
            return wrp_stream_synchronize(stream, err);
    return status;
}

static size_t loop_depth(const statement_list *statements) {
    size_t deepest = 0;
    EACH (item, *statements) {
        for (size_t which = 0; which < 2; which++) {
            size_t depth =
                loop_depth(&(*item)->bodies[which]) + ((*item)->kind == DO_WHILE || (*item)->kind == DO_DO_WHILE);
            if (depth > deepest) deepest = depth;
        }
    }
    return deepest;
}

void skip_if_refused_by_name(const rig *r, wrp_status status, const wrp_error *err) {
    if (status == WRP_OK || !wrp_device_arch(r->device)) return;
    if (status == WRP_OVER_LIMIT && loop_depth(&r->t->step) > DEEPEST_CUDA_LOOP && strstr(err->message, "loops nest"))
        job_skip("it is refused by name: %s", err->message);
    /* The reference has run it, so the file leaves it out of its CUDA build. */
    if (status == WRP_NOT_FOUND && strstr(err->message, "_cuda_kernel_"))
        job_end(VERDICT_CANNOT_RUN, "%s", err->message);
}
