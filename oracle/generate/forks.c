/* Generated work on several streams. Each gene of a fork gets a stream, and waits for those before it that it conflicts
 * with, and for no others. */
#include "oracle/case/anchors.h"
#include "oracle/generate/builder.h"
#include "oracle/reference/footprint.h"

#include <string.h>

enum {
    STREAMS = 6
};

/* The statements of one gene. */
typedef struct unit {
    unsigned lane;
    const statement *last;
    footprint touches;
    bool follows_slots; /* to objects and blocks that later genes may add to */
} unit;

typedef struct fork_plan {
    unsigned lane_count, streams[RAW_SLOTS];
    LIST(unit) units;
    size_t awaited[RAW_SLOTS][RAW_SLOTS]; /* by the first lane, of the second: the units before this one */
} fork_plan;

static size_t place_in(const statement_list *body, const statement *s) {
    size_t place = 0;
    while (body->items[place] != s) place++;
    return place;
}

static void move_last_to(const statement_list *body, size_t place) {
    statement *moved = body->items[body->count - 1];
    memmove(body->items + place + 1, body->items + place, (body->count - 1 - place) * sizeof(statement *));
    body->items[place] = moved;
}

static void insert_edge(wrp_case *t, const fork_plan *plan, const unit *from, unsigned lane, const statement *first) {
    const statement_list *body = innermost_body(t)->statements;
    unsigned event = t->event_count;
    wrp_case_stream(t, plan->streams[from->lane]);
    wrp_case_event_record(t, event);
    move_last_to(body, place_in(body, from->last) + 1);
    wrp_case_stream(t, plan->streams[lane]);
    wrp_case_event_wait(t, event);
    move_last_to(body, place_in(body, first));
}

static unit unit_from(wrp_case *t, unsigned lane, size_t start) {
    const statement_list *body = innermost_body(t)->statements;
    unit made = {.lane = lane, .last = body->items[body->count - 1]};
    for (size_t i = start; i < body->count; i++) add_footprint(&t->memory, t, body->items[i], &made.touches);
    EACH (each, made.touches) made.follows_slots |= !each->is_object && has_slots(t, each->index);
    return made;
}

static void order_after_conflicts(wrp_case *t, fork_plan *plan, unsigned lane, size_t start) {
    const statement *first = innermost_body(t)->statements->items[start];
    unit added = unit_from(t, lane, start);
    for (size_t i = plan->units.count; i--;) {
        const unit *earlier = &plan->units.items[i];
        if (earlier->lane == lane || i < plan->awaited[lane][earlier->lane]) continue;
        if (!added.follows_slots && !earlier->follows_slots && !find_conflict(&earlier->touches, &added.touches, false))
            continue;
        insert_edge(t, plan, earlier, lane, first);
        plan->awaited[lane][earlier->lane] = i + 1;
    }
    *APPEND(&t->memory, plan->units) = added;
}

static void build_lanes(builder *b, fork_plan *plan, bool keeps_apart) {
    const gene_list *genes = &b->now.gene->bodies[0];
    const statement_list *body = innermost_body(b->t)->statements;
    unsigned outer_slot = b->lane_slot;
    b->fork_depth++;
    open_scope(b);
    for (size_t i = 0; i < genes->count; i++) {
        unsigned lane = (unsigned)((i + 1 + rarely(b, 40, RAW_SLOTS - 1)) % plan->lane_count);
        size_t start = body->count;
        if (keeps_apart) b->lane_slot = lane + 1;
        wrp_case_stream(b->t, plan->streams[lane]);
        build_gene(b, genes->items[i]);
        if (body->count > start) order_after_conflicts(b->t, plan, lane, start);
    }
    close_scope(b);
    b->fork_depth--;
    b->lane_slot = outer_slot;
}

void build_fork(builder *b) {
    wrp_case *t = b->t;
    if (b->is_paused) {
        build_body(b, &b->now.gene->bodies[0]);
        return;
    }
    fork_plan plan = {.lane_count = 2 + rarely(b, 40, RAW_SLOTS - 2), .streams = {innermost_body(t)->stream}};
    unsigned skipped = choose(b, STREAMS - RAW_SLOTS + 1), event = t->event_count;
    bool keeps_apart = chance(b, 70), joins_in_a_chain = chance(b, 30);
    wrp_case_event_record(t, event);
    for (unsigned lane = 1; lane < plan.lane_count; lane++) {
        wrp_case_stream(t, plan.streams[lane] = (plan.streams[0] + skipped + lane) % STREAMS);
        wrp_case_event_wait(t, event);
    }
    build_lanes(b, &plan, keeps_apart);
    for (unsigned lane = plan.lane_count - 1; lane; lane--) {
        wrp_case_stream(t, plan.streams[lane]);
        wrp_case_event_record(t, event);
        wrp_case_stream(t, plan.streams[joins_in_a_chain ? lane - 1 : 0]);
        wrp_case_event_wait(t, event);
    }
}
