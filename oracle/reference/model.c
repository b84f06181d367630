#include "oracle/reference/model.h"

static bool holds(const model *m, const statement *control) {
    const uint8_t *bytes = model_at(m, &control->target);
    return bytes[0] || bytes[1] || bytes[2] || bytes[3];
}

static void report(model *m, const statement *s, model_event event) {
    if (m->observe) m->observe(m->observer, s, event);
}

static wrp_status run_body(model *m, const statement *control, model_event which) {
    report(m, control, which);
    return model_run(m, &control->bodies[which]);
}

static wrp_status run_turn(model *m, const statement *loop) {
    m->turns.items[m->loop_depth - 1]++;
    return run_body(m, loop, IN_FIRST_BODY);
}

static wrp_status run_turns(model *m, const statement *loop) {
    uint64_t limit = m->t->loop_turns ? m->t->loop_turns : UINT64_C(1) << 24;
    wrp_status status = loop->kind == DO_DO_WHILE ? run_turn(m, loop) : WRP_OK;
    for (uint64_t turn = 1; status == WRP_OK && holds(m, loop); turn++) {
        if (turn > limit) {
            report(m, loop, STATEMENT_FAILED);
            return WRP_RUNAWAY_LOOP;
        }
        uint64_t work_before = m->work_done;
        status = run_turn(m, loop);
        if (m->work_done == work_before) break;
    }
    return status;
}

static wrp_status run_loop(model *m, const statement *loop) {
    if (m->turns.count == m->loop_depth) *APPEND(&m->memory, m->turns) = 0;
    m->turns.items[m->loop_depth++] = 0;
    wrp_status status = run_turns(m, loop);
    if (status == WRP_OK) report(m, loop, AFTER_STATEMENT);
    m->loop_depth--;
    return status;
}

static wrp_status run_call(model *m, const statement *s) {
    switch (s->call) {
#define RUN(name, ...) \
    case CALL_##name: return model_##name(m, s->desc);
        ALL_CALLS(RUN)
#undef RUN
    case CALL_KINDS: break;
    }
    return WRP_INVALID_ARGUMENT;
}

/* All is read before anything is written, and a later element is written over an earlier one. */
static void move_through_views(model *m, const statement *s) {
    pool memory = {0};
    uint64_t size = span_size(&s->target);
    uint8_t *packed = pool_take(&memory, size, 1);
    if (s->kind == DO_COPY) gather(&s->source, model_at(m, &s->source), packed);
    for (uint64_t i = 0; s->kind != DO_COPY && i < size; i++)
        packed[i] = ((const uint8_t *)s->bytes.data)[i % s->bytes.size];
    scatter(&s->target, model_at(m, &s->target), packed);
    pool_free(&memory);
}

static wrp_status run_statement(model *m, const statement *s) {
    uint8_t *dst = model_at(m, &s->target);
    const uint8_t *bytes = s->kind == DO_COPY ? model_at(m, &s->source) : s->bytes.data;
    uint64_t size = span_size(&s->target);
    while (m->has_run.count <= s->number) *APPEND(&m->memory, m->has_run) = false;
    m->has_run.items[s->number] = true;
    if (s->kind != DO_RELEASE) m->work_done += size;
    if (is_strided_move(s)) {
        move_through_views(m, s);
        return WRP_OK;
    }
    switch (s->kind) {
    case DO_LAUNCH: return model_launch(m, s);
    case DO_CALL: return run_call(m, s);
    case DO_COPY:
    case DO_WRITE:
        for (uint64_t i = 0; i < size; i++) dst[i] = bytes[i];
        break;
    case DO_FILL_BYTE:
    case DO_FILL:
        for (uint64_t i = 0; i < size; i++) dst[i] = bytes[i % s->bytes.size];
        break;
    case DO_ALLOC:
        for (uint64_t i = 0; i < size; i++) dst[i] = 0;
        if (s->flags & WRP_ALLOC_UNINITIALIZED) model_leave_unspecified(m, dst, size);
        break;
    case DO_IF: return run_body(m, s, holds(m, s) ? IN_FIRST_BODY : IN_SECOND_BODY);
    case DO_WHILE:
    case DO_DO_WHILE: return run_loop(m, s);
    case DO_CHILD: return run_body(m, s, IN_FIRST_BODY);
    /* With no race, the order of listing gives what any other order does. */
    case DO_EVENT_RECORD:
    case DO_EVENT_WAIT:
    case DO_RELEASE:
    case DO_PAUSED: break;
    }
    return WRP_OK;
}

wrp_status model_run(model *m, const statement_list *statements) {
    wrp_status status = WRP_OK;
    for (size_t i = 0; i < statements->count && status == WRP_OK; i++) {
        const statement *s = statements->items[i];
        status = run_statement(m, s);
        if (status == WRP_OK && s->kind != DO_WHILE && s->kind != DO_DO_WHILE) report(m, s, AFTER_STATEMENT);
        if (status != WRP_OK && !is_control(s)) report(m, s, STATEMENT_FAILED);
    }
    return status;
}

bool model_has_run(const model *m, const statement *s) {
    return s->number < m->has_run.count && m->has_run.items[s->number];
}
