#include "oracle/locate/stops.h"

#include "oracle/reference/slack.h"
#include "oracle/shrink/listing.h"
#include "oracle/support/text.h"

#include <stdlib.h>
#include <string.h>

struct stop_tracer {
    model *m;
    const probe_plan *plan;
    FILE *file;
    uint64_t stops;
    unsigned step;      /* of those in this round, from 1 */
    bool *is_allocated; /* for each temporary */
    uint8_t watched[8];
    json_t *writer;
};

block_doubts doubts_of(model *m, pool *memory, size_t block) {
    block_doubts found = {.unspecified = model_unspecified(m, block)};
    found.slack = model_slack(m, memory, block, &found.reason);
    return found;
}

static json_t *operation_json(const stop_tracer *tracer, const statement *s) {
    const model *m = tracer->m;
    pool memory = {0};
    json_t *turns = json_array();
    for (size_t i = 0; i < m->loop_depth; i++)
        json_array_append_new(turns, json_integer((json_int_t)m->turns.items[i]));
    json_t *operation = json_pack(
        "{ss ss so* so sb}", "path", path_of(&memory, &m->t->step, s), "operation", operation_name(s), "kernel",
        s->kind == DO_LAUNCH ? json_text(s->launch.kernel) : NULL, "turns", turns, "is_control", is_control(s));
    if (s->place.file)
        json_object_update_new(operation,
                               json_pack("{so si}", "file", json_text(s->place.file), "line", s->place.line));
    if (m->t->steps > 1) json_object_set_new(operation, "step", json_integer(tracer->step));
    pool_free(&memory);
    return operation;
}

static void put_stage(const stop_tracer *tracer, uint32_t code, json_t *about) {
    char *text = json_dumps(about, JSON_COMPACT);
    trace_status(tracer->file, "", code, text ? text : "");
    free(text);
    json_decref(about);
}

/* A log holds handles and pointers as each mode's own numbers. */
static const uint8_t *marks_with_handles(const model *m, pool *memory, size_t block, const uint8_t *marks) {
    size_t size = m->t->blocks.items[block].size;
    uint8_t *all = marks ? pool_copy(memory, marks, size) : pool_take(memory, size, 1);
    EACH (slot, m->t->slots)
        if (slot->block == block) memset(all + slot->offset, 1, sizeof(uint64_t));
    return all;
}

static void take_stop(stop_tracer *tracer, const statement *s, uint32_t point) {
    const probe_plan *plan = tracer->plan;
    uint64_t stop = tracer->stops++, since = stop - plan->first;
    if (!plan->slots || stop < plan->first || since % plan->stride || since / plan->stride >= plan->slots) return;
    put_stage(tracer, point, s ? operation_json(tracer, s) : json_object());
    for (size_t i = 0; point && i < tracer->m->t->blocks.count; i++) {
        const case_block *block = &tracer->m->t->blocks.items[i];
        if (block->is_value || (block->role == ROLE_TEMPORARY && !tracer->is_allocated[i])) continue;
        pool memory = {0};
        block_doubts doubts = doubts_of(tracer->m, &memory, i);
        if (tracer->m->t->slots.count)
            doubts.unspecified = marks_with_handles(tracer->m, &memory, i, doubts.unspecified);
        trace_block(tracer->file, block, tracer->m->blocks[i], doubts, (piece_list){0});
        pool_free(&memory);
    }
}

static bool watched_has_changed(stop_tracer *tracer) {
    const case_block *block = &tracer->m->t->blocks.items[tracer->plan->watched_block];
    const uint8_t *now = tracer->m->blocks[tracer->plan->watched_block] + tracer->plan->watched_byte;
    if (tracer->plan->watched_byte >= block->size || memcmp(tracer->watched, now, block->width) == 0) return false;
    memcpy(tracer->watched, now, block->width);
    return true;
}

/* Probes see a temporary only in the body that allocates it. */
static void forget_temporaries_of(stop_tracer *tracer, const statement *control) {
    for (size_t which = 0; which < 2; which++)
        EACH (item, control->bodies[which])
            if ((*item)->kind == DO_ALLOC || (*item)->kind == DO_RELEASE)
                tracer->is_allocated[buffer_of((*item)->target.buffer)->block] = false;
}

static void observe(void *observer, const statement *s, model_event event) {
    stop_tracer *tracer = observer;
    if (s->kind == DO_ALLOC || s->kind == DO_RELEASE)
        tracer->is_allocated[buffer_of(s->target.buffer)->block] = s->kind == DO_ALLOC;
    forget_temporaries_of(tracer, s);
    if (watched_has_changed(tracer) || (event == STATEMENT_FAILED && tracer->plan->watched_byte == NO_BYTE)) {
        json_decref(tracer->writer);
        tracer->writer = operation_json(tracer, s);
    }
    if (event == STATEMENT_FAILED || s->probes[event])
        take_stop(tracer, s, event == STATEMENT_FAILED ? 0 : s->probes[event]);
}

stop_tracer *start_tracing(model *m, const probe_plan *plan, const char *folder) {
    stop_tracer *tracer = pool_take(&m->memory, 1, sizeof *tracer);
    *tracer =
        (stop_tracer){.m = m, .plan = plan, .file = trace_create(pool_format(&m->memory, "%s/" STOPS_TRACE, folder))};
    watched_has_changed(tracer);
    return tracer;
}

wrp_status run_tracing_stops(stop_tracer *tracer) {
    model *m = tracer->m;
    tracer->step++;
    tracer->is_allocated = pool_take(&m->memory, m->t->blocks.count, sizeof(bool));
    number_probes(&m->t->step);
    take_stop(tracer, NULL, START_POINT);
    m->observe = observe;
    m->observer = tracer;
    wrp_status status = model_run(m, &m->t->step);
    m->observe = NULL;
    return status;
}

void finish_tracing(stop_tracer *tracer, const wrp_case *first) {
    pool *memory = &tracer->m->memory;
    bool host_state = strcmp(list_work(memory, first), list_work(memory, tracer->m->t)) != 0;
    put_stage(tracer, 0,
              json_pack("{sI so* sb}", "stops", (json_int_t)tracer->stops, "writer", tracer->writer, "host_state",
                        host_state));
    trace_close(tracer->file);
}
