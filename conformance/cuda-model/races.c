/* Finds two nodes that conflict and that no path orders. Running in random orders alone could miss a lost edge.
 *
 * The steps are swept in topological order, and each is compared with the earlier uses that can still matter. Two
 * shortcuts keep the search for a path short on chains, on parallel chains, and on forks that join.
 *
 * What a kernel touches is a guess, which would condemn any two branches that share an allocation. A lost edge leaves a
 * branch that nothing waits for, so guesses count unless the branches meet in an empty node and end in one leaf. */
#include "conformance/cuda-model/model.h"

typedef struct place {
    size_t rank;    /* in the order */
    size_t settled; /* all steps of a lower rank than this are its ancestors */
    size_t chain;   /* steps of one chain lie on a path */
    bool is_continued, is_followed;
    uint64_t visited;
} place;

typedef struct past_use {
    use used;
    size_t step;
} past_use;

typedef LIST(past_use) history;

typedef struct sweep {
    const plan *plan;
    place *places;
    bool heeds_guesses;
    size_t *stack;
    size_t *settled_from; /* by rank: the least `settled` of that step and all later ones */
    history *histories;   /* by a resource's slot */
} sweep;

static void place_steps(sweep *state) {
    size_t count = state->plan->steps.count, leaf_count = 0;
    bool has_join = false;
    for (size_t rank = 0; rank < count; rank++) {
        size_t index = state->plan->order[rank];
        place *own = &state->places[index];
        *own = (place){.rank = rank, .chain = index};
        EACH (before, state->plan->steps.at[index].before) {
            place *earlier = &state->places[*before];
            if (earlier->settled > own->settled) own->settled = earlier->settled;
            leaf_count -= !earlier->is_followed;
            earlier->is_followed = true;
            if (earlier->is_continued || own->chain != index) continue;
            earlier->is_continued = true;
            own->chain = earlier->chain;
        }
        if (++leaf_count == 1) own->settled = rank;
        has_join |= state->plan->steps.at[index].before.count > 1 &&
                    state->plan->steps.at[index].work->type == CU_GRAPH_NODE_TYPE_EMPTY;
    }
    state->heeds_guesses = !has_join || leaf_count > 1;
    for (size_t rank = count, least = count; rank-- > 0;) {
        size_t settled = state->places[state->plan->order[rank]].settled;
        state->settled_from[rank] = least = settled < least ? settled : least;
    }
}

static bool has_path(const sweep *state, size_t from, size_t to) {
    const place *target = &state->places[from];
    uint64_t stamp = next_stamp();
    size_t depth = 0;
    for (state->stack[depth++] = to; depth > 0;) {
        size_t index = state->stack[--depth];
        if (state->places[index].chain == target->chain || state->places[index].settled > target->rank) return true;
        EACH (before, state->plan->steps.at[index].before) {
            place *earlier = &state->places[*before];
            if (earlier->rank < target->rank || earlier->visited == stamp) continue;
            earlier->visited = stamp;
            state->stack[depth++] = *before;
        }
    }
    return false;
}

static void check_use(sweep *state, size_t index, use used) {
    history *past = &state->histories[used.of->slot];
    size_t kept = 0;
    EACH (old, *past) {
        if (state->places[old->step].rank < state->settled_from[state->places[index].rank]) continue;
        bool conflicts = (used.writes || old->used.writes) && used.start < old->used.end && old->used.start < used.end;
        if (conflicts && !has_path(state, old->step, index))
            violate("a race: no path orders node %zu (%s) and node %zu (%s), which use the same %s", old->step,
                    state->plan->steps.at[old->step].work->name, index, state->plan->steps.at[index].work->name,
                    used.of->kind == CONDITION_VALUE ? "conditional handle" : "memory");
        /* Whatever conflicts with a use that a later write covers also conflicts with that write. */
        bool is_covered = used.writes && used.start <= old->used.start && old->used.end <= used.end;
        if (!is_covered) past->at[kept++] = *old;
    }
    past->count = kept;
    PUSH(*past, (past_use){used, index});
}

void check_races(const work *whole) {
    const plan *checked = whole->plan;
    size_t count = checked->steps.count, resource_count = whole->footprint.count;
    for (size_t i = 0; i < resource_count; i++) whole->footprint.at[i].of->slot = i;
    sweep state = {
        checked, NEW(place, count), true, NEW(size_t, count), NEW(size_t, count), NEW(history, resource_count)};
    place_steps(&state);
    for (size_t rank = 0; rank < count; rank++)
        EACH (used, checked->steps.at[checked->order[rank]].work->footprint)
            if (used->start < used->end && (state.heeds_guesses || !used->is_guess))
                check_use(&state, checked->order[rank], *used);
    for (size_t i = 0; i < resource_count; i++) free(state.histories[i].at);
    free(state.histories);
    free(state.places);
    free(state.stack);
    free(state.settled_from);
    EACH (each, checked->steps)
        if (each->work->plan) check_races(each->work);
}
