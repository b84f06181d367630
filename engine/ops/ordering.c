#include "engine/ops/ordering.h"

wrp_status wrp_program_each_scope(const wrp_program *program, wrp_status (*visit)(void *user, wrp_scope scope),
                                  void *user) {
    if (program->ops.count) WRP_TRY(visit(user, (wrp_scope){0, (uint32_t)program->ops.count}));
    for (uint32_t i = 0; i < program->ops.count; i++) {
        const uint32_t *sizes = program->ops.items[i].body_ops;
        for (uint32_t which = 0, first = i + 1; which < 2; first += sizes[which++])
            if (sizes[which]) WRP_TRY(visit(user, (wrp_scope){first, first + sizes[which]}));
    }
    return WRP_OK;
}

bool wrp_program_has_work(const wrp_program *program, size_t first) {
    for (size_t i = first; i < program->ops.count; i++)
        if (!wrp_is_marker(program->ops.items[i].opcode) && program->ops.items[i].opcode != WRP_OP_GRAPH) return true;
    return false;
}

typedef struct linker {
    const wrp_program *program;
    wrp_link *links;
    uint32_t *records, *members; /* of the present scope: by event, and in order */
    bool *is_joined;
    uint32_t last[WRP_MOST_STREAMS];
    wrp_status status;
    wrp_error *err;
} linker;

static wrp_status fail_at(const linker *work, uint32_t op) {
    wrp_op_locate_error(work->program, &work->program->ops.items[op], work->err);
    return work->status;
}

static wrp_status link_event(linker *work, uint32_t index, uint32_t *event_count) {
    const wrp_op *op = &work->program->ops.items[index];
    uint64_t event = ((const wrp_event_op *)op->fields)->event;
    if (op->opcode == WRP_OP_EVENT_RECORD && event == *event_count) {
        work->records[(*event_count)++] = index;
    } else if (op->opcode == WRP_OP_EVENT_WAIT && event < *event_count) {
        work->links[index].awaited = work->records[event];
    } else {
        wrp_error_set(work->err, work->status,
                      "it names event %" PRIu64 ", and its scope has recorded %" PRIu32 " so far", event, *event_count);
        return fail_at(work, index);
    }
    return WRP_OK;
}

static wrp_status check_joined(linker *work, uint32_t member_count) {
    if (work->last[0] != WRP_NO_OP) work->is_joined[work->last[0]] = true;
    while (member_count--) {
        uint32_t index = work->members[member_count];
        wrp_link link = work->links[index];
        if (work->is_joined[index]) {
            if (link.previous != WRP_NO_OP) work->is_joined[link.previous] = true;
            if (link.awaited != WRP_NO_OP) work->is_joined[link.awaited] = true;
        } else if (!wrp_is_marker(work->program->ops.items[index].opcode)) {
            wrp_error_set(work->err, work->status,
                          "its stream %" PRIu32
                          " is unjoined; record an event there after it, and wait for that on the "
                          "stream that the capture or body began on",
                          link.stream);
            return fail_at(work, index);
        }
    }
    return WRP_OK;
}

static wrp_status link_scope(void *user, wrp_scope scope) {
    linker *work = user;
    uint32_t stream = 0, event_count = 0, member_count = 0;
    WRP_EACH_IN_SCOPE(i, work->program, scope) {
        const wrp_op *op = &work->program->ops.items[i];
        if (op->opcode == WRP_OP_STREAM) stream = (uint32_t)((const wrp_stream_op *)op->fields)->stream;
        work->links[i] = (wrp_link){work->last[stream], WRP_NO_OP, WRP_NO_OP, stream};
        if (work->last[stream] != WRP_NO_OP) work->links[work->last[stream]].next = i;
        work->last[stream] = work->members[member_count++] = i;
        if (op->opcode == WRP_OP_EVENT_RECORD || op->opcode == WRP_OP_EVENT_WAIT)
            WRP_TRY(link_event(work, i, &event_count));
    }
    WRP_TRY(check_joined(work, member_count));
    while (member_count--) work->last[work->links[work->members[member_count]].stream] = WRP_NO_OP;
    return WRP_OK;
}

static bool has_markers(const wrp_program *program) {
    WRP_EACH (op, program->ops)
        if (wrp_is_marker(op->opcode)) return true;
    return false;
}

wrp_status wrp_links_find(const wrp_program *program, wrp_arena *arena, wrp_status status, const wrp_link **links,
                          wrp_error *err) {
    *links = NULL;
    if (!has_markers(program)) return WRP_OK;
    size_t count = program->ops.count;
    wrp_arena scratch = {.allocator = arena->allocator};
    linker work = {
        .program = program, .links = wrp_arena_take(arena, count, sizeof(wrp_link)), .status = status, .err = err};
    work.records = wrp_arena_take(&scratch, count, sizeof *work.records);
    work.members = wrp_arena_take(&scratch, count, sizeof *work.members);
    work.is_joined = wrp_arena_take(&scratch, count, sizeof *work.is_joined);
    for (size_t stream = 0; stream < WRP_MOST_STREAMS; stream++) work.last[stream] = WRP_NO_OP;
    wrp_status found = work.links && work.records && work.members && work.is_joined
                           ? wrp_program_each_scope(program, link_scope, &work)
                           : WRP_FAIL_NO_MEMORY(err, "the order of the streams");
    wrp_arena_deinit(&scratch);
    if (found == WRP_OK) *links = work.links;
    return found;
}

wrp_status wrp_ordering_check(const wrp_program *program, wrp_status status, wrp_error *err) {
    wrp_arena scratch = {.allocator = program->arena.allocator};
    const wrp_link *links;
    wrp_status found = wrp_links_find(program, &scratch, status, &links, err);
    wrp_arena_deinit(&scratch);
    return found;
}
