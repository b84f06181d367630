/* Each stream has a clock, which says for every stream how much of its work is known to be done. */
#include "oracle/reference/races.h"

#include "oracle/reference/footprint.h"
#include "oracle/support/isolate.h"

typedef struct last_record {
    const statement_list *body;
    const size_t *clock;
} last_record;

typedef struct judge {
    pool *memory;
    const wrp_case *t;
    const statement *left_out;
    last_record *events;
    order_verdict gravest;
} judge;

typedef struct past_work {
    const statement *s;
    size_t time; /* by its stream's own entry */
    footprint touches;
} past_work;

typedef struct scope {
    const statement_list *body;
    size_t **clocks; /* NULL for a stream that has not joined */
    LIST(past_work) past;
} scope;

static const char *words_for(const judge *j, const statement *s) {
    return pool_format(j->memory, "operation %s (%s%s%s%s) on stream %u", path_of(j->memory, &j->t->step, s),
                       operation_name(s), s->kind == DO_LAUNCH ? " " : "", s->kind == DO_LAUNCH ? s->launch.kernel : "",
                       s->place.file ? pool_format(j->memory, ", at %s:%d", s->place.file, s->place.line) : "",
                       s->stream);
}

static void report(judge *j, order_fault fault, const statement *s, const char *rest) {
    if (fault > j->gravest.fault)
        j->gravest = (order_verdict){fault, pool_format(j->memory, "%s %s", words_for(j, s), rest)};
}

static void compare_unordered(judge *j, const past_work *earlier, const past_work *later) {
    const touch *certain = find_conflict(&earlier->touches, &later->touches, true);
    const touch *shared = certain ? certain : find_conflict(&earlier->touches, &later->touches, false);
    if (!shared || j->gravest.fault >= CERTAIN_RACE) return;
    const char *what = shared->is_object ? pool_format(j->memory, "object %zu", shared->index)
                                         : pool_format(j->memory, "'%s'", j->t->blocks.items[shared->index].name);
    report(j, certain ? CERTAIN_RACE : POSSIBLE_RACE, earlier->s,
           pool_format(j->memory, "and %s both use %s, at least one may write it, and no event orders them",
                       words_for(j, later->s), what));
}

static void take_work(judge *j, scope *in, const statement *s) {
    size_t *clock = in->clocks[s->stream];
    past_work now = {.s = s, .time = ++clock[s->stream]};
    add_footprint(j->memory, j->t, s, &now.touches);
    EACH (earlier, in->past)
        if (clock[earlier->s->stream] < earlier->time) compare_unordered(j, earlier, &now);
    *APPEND(j->memory, in->past) = now;
}

static void take_wait(judge *j, scope *in, const statement *wait) {
    const last_record *record = &j->events[wait->event];
    if (record->body != in->body) {
        report(j, NEVER_RECORDED, wait, "waits for an event whose last record is not in the same body");
        return;
    }
    size_t **clock = &in->clocks[wait->stream];
    if (!*clock) *clock = pool_take(j->memory, j->t->stream_count, sizeof **clock);
    for (unsigned i = 0; i < j->t->stream_count; i++)
        if (record->clock[i] > (*clock)[i]) (*clock)[i] = record->clock[i];
}

static void judge_body(judge *j, const statement_list *body, unsigned own_stream) {
    size_t count = j->t->stream_count;
    scope in = {.body = body, .clocks = pool_take(j->memory, count, sizeof *in.clocks)};
    in.clocks[own_stream] = pool_take(j->memory, count, sizeof(size_t));
    EACH (item, *body) {
        const statement *s = *item;
        if (s == j->left_out || s->kind == DO_RELEASE || s->kind == DO_PAUSED) continue;
        if (s->kind == DO_EVENT_WAIT)
            take_wait(j, &in, s);
        else if (!in.clocks[s->stream])
            report(j, NEVER_JOINED, s, "comes before that stream has waited for an event of the same body");
        else if (s->kind == DO_EVENT_RECORD)
            j->events[s->event] =
                (last_record){body, pool_copy(j->memory, in.clocks[s->stream], count * sizeof(size_t))};
        else if (does_work(s) || s->kind == DO_CHILD)
            take_work(j, &in, s);
        for (size_t which = 0; which < 2; which++)
            if (s->bodies[which].count) judge_body(j, &s->bodies[which], s->stream);
    }
    EACH (work, in.past)
        if (in.clocks[own_stream][work->s->stream] < work->time)
            report(j, LEFT_UNJOINED, work->s,
                   pool_format(j->memory, "is not waited for by stream %u before its body ends", own_stream));
}

order_verdict judge_order(pool *memory, const wrp_case *t, const statement *left_out) {
    judge j = {memory, t, left_out, pool_take(memory, t->event_count, sizeof *j.events), {WELL_ORDERED, NULL}};
    judge_body(&j, &t->step, 0);
    return j.gravest;
}

void require_well_ordered(const wrp_case *t) {
    if (t->stream_count == 1 && !t->event_count) return;
    pool memory = {0};
    order_verdict found = judge_order(&memory, t, NULL);
    if (found.fault) job_fail_as(found.fault <= CERTAIN_RACE ? FAIL_RACE : FAIL_BAD_WORKLOAD, "%s", found.words);
    pool_free(&memory);
}
