#include "fuzz/targets/differential/cost.h"

#include <string.h>

/* Costs are in bytes touched, or what takes about as long. */
enum {
    MOST_REACH = 1 << 19,
    MOST_COST = 1 << 22,
    STATEMENT_COST = 2000,
    THREAD_COST = 16,
    SEARCH_COST = 2000, /* of a thread that queries an object */
    SHORT_LOOP_TURNS = 6,
    LONG_LOOP_TURNS = 300
};

static uint64_t reach_of(const gene *g) {
    uint64_t reach = g->reach;
    for (size_t which = 0; which < 2; which++)
        EACH (child, g->bodies[which]) reach += reach_of(*child);
    return reach;
}

static void add_size(void *cost, const wrp_view *view) {
    *(double *)cost += (double)span_size(view);
}

/* A counter is an input with a range. Any other condition is a flag, and the case's limit then stops the loop early. */
static double most_turns(const wrp_case *t, const statement *loop) {
    double high = t->blocks.items[buffer_of(loop->target.buffer)->block].high;
    return high > SHORT_LOOP_TURNS && high <= LONG_LOOP_TURNS ? high : SHORT_LOOP_TURNS;
}

static double cost_of_threads(const wrp_launch_desc *launch) {
    double count = (double)launch->repeat;
    for (int64_t axis = 0; axis < launch->rank; axis++) count *= (double)launch->extents[axis];
    return count * (strstr(launch->kernel, "search_") ? SEARCH_COST : THREAD_COST);
}

static double cost_of(const wrp_case *t, const statement_list *statements) {
    double cost = 0;
    EACH (item, *statements) {
        const statement *s = *item;
        double turns = s->kind == DO_WHILE || s->kind == DO_DO_WHILE ? most_turns(t, s) : 1;
        each_view(s, add_size, &cost);
        cost += STATEMENT_COST + turns * (cost_of(t, &s->bodies[0]) + cost_of(t, &s->bodies[1]));
        if (s->kind == DO_LAUNCH) cost += cost_of_threads(&s->launch);
    }
    return cost;
}

bool is_affordable(recipe *r, const char *source) {
    /* First, since even describing it makes the contents of its inputs. */
    if (reach_of(&r->root) > MOST_REACH) return false;
    wrp_case *t = describe_recipe(r, source);
    double step = cost_of(t, &t->step);
    EACH (block, t->blocks) step += (double)block->size;
    double whole = step * t->steps * case_round_count(t);
    /* A source module would run a compiler. */
    bool compiles = false;
    EACH (module, t->modules) compiles |= module->carries_source;
    case_free(t);
    return whole <= MOST_COST && !compiles;
}
