/* Each scope is swept in the order of its calls. A stream's clock says, for each other stream, up to which operation it
 * has waited for that one, so a use need only be compared with the later uses of the others. */
#include "engine/ops/races.h"

#include "engine/ops/objects.h"
#include "engine/ops/ordering.h"

#include <stdio.h>

enum {
    MOST_WORK = 1 << 28,
    WORK_OF_A_WORD = 4 /* that is kept, which holds the memory to 256 MiB */
};

typedef struct past_use {
    const struct past_use *earlier;
    wrp_resource_use use;
    uint32_t member, op; /* an operation of the scope, and the one that it is or holds */
} past_use;

/* What one stream has done to one resource. */
typedef struct history {
    struct history *next;
    past_use *newest;
    uint32_t stream;
} history;

typedef struct sweep {
    const wrp_program *program;
    const wrp_link *links;
    wrp_race_setting setting;
    wrp_access_finder finder;
    history **histories;          /* for each resource */
    const uint32_t **clock_after; /* for each record */
    wrp_error *err;

    /* Of the present scope: */
    wrp_arena arena;
    WRP_LIST(uint32_t) touched;
    uint32_t stream_count, member, op;
    const uint32_t *clocks[WRP_MOST_STREAMS]; /* each entry is past the last operation that it has waited for */
} sweep;

static wrp_status spend(sweep *state, uint64_t work) {
    state->finder.work += work;
    if (state->finder.work <= MOST_WORK) return WRP_OK;
    return WRP_FAIL(state->err, WRP_OVER_LIMIT, "its streams leave too many operations unordered to look for races");
}

static wrp_status keep(sweep *state, size_t size, void *out) {
    WRP_TRY(spend(state, size / sizeof(uint32_t) * WORK_OF_A_WORD));
    void *room = wrp_arena_take(&state->arena, 1, size);
    memcpy(out, &room, sizeof room);
    return room ? WRP_OK : WRP_FAIL_NO_MEMORY(state->err, "looking for races");
}

static const char *name_of_region(const wrp_program *program, uint32_t region) {
    WRP_EACH (binding, program->bindings)
        if (binding->start.region == (int32_t)region) return binding->name;
    return NULL;
}

static wrp_status report(const sweep *state, const past_use *first, wrp_resource_use second) {
    const wrp_program *program = state->program;
    char what[240];
    if (second.resource < program->regions.count) {
        const char *name = name_of_region(program, second.resource);
        snprintf(what, sizeof what, "bytes %" PRIu64 " to %" PRIu64 " of region %" PRIu32 "%s%.100s%s",
                 WRP_MAX(first->use.begin, second.begin), WRP_MIN(first->use.end, second.end),
                 program->regions.items[second.resource].id, name ? " ('" : "", name ? name : "", name ? "')" : "");
    } else {
        size_t object = second.resource - program->regions.count;
        snprintf(what, sizeof what, "object %zu (a %.20s)", object,
                 wrp_object_kinds[program->objects.items[object].shape.type].name);
    }
    return WRP_FAIL(state->err, WRP_RACE,
                    "race: %s on stream %" PRIu32 " may %s %s, which %s on stream %" PRIu32
                    " may %s, and no event orders them; add a wait, or declare a kernel's argument read-only",
                    wrp_op_label_of(program, &program->ops.items[first->op]).text, state->links[first->member].stream,
                    first->use.writes ? "write" : "read", what,
                    wrp_op_label_of(program, &program->ops.items[state->op]).text, state->links[state->member].stream,
                    second.writes ? "write" : "read");
}

static wrp_status compare(sweep *state, const history *other, uint32_t waited_until, wrp_resource_use use) {
    for (const past_use *past = other->newest; past && past->member >= waited_until; past = past->earlier) {
        WRP_TRY(spend(state, 1));
        if ((use.writes || past->use.writes) && use.begin < past->use.end && past->use.begin < use.end)
            return report(state, past, use);
    }
    return WRP_OK;
}

static wrp_status remember(sweep *state, history *own, wrp_resource_use use) {
    if (!own) {
        if (!state->histories[use.resource] && !WRP_LIST_PUSH(&state->arena.allocator, state->touched, use.resource))
            return WRP_FAIL_NO_MEMORY(state->err, "looking for races");
        WRP_TRY(keep(state, sizeof *own, &own));
        *own = (history){state->histories[use.resource], NULL, state->links[state->member].stream};
        state->histories[use.resource] = own;
    }
    /* Whatever races with a use that a later one covers races with that too. */
    past_use *past = own->newest;
    if (!past || past->use.begin < use.begin || past->use.end > use.end || past->use.writes > use.writes) {
        WRP_TRY(keep(state, sizeof *past, &past));
        past->earlier = own->newest;
        own->newest = past;
    }
    *past = (past_use){past->earlier, use, state->member, state->op};
    return WRP_OK;
}

static wrp_status note_use(void *user, wrp_resource_use use) {
    sweep *state = user;
    uint32_t stream = state->links[state->member].stream;
    if (use.resource < state->program->regions.count) {
        wrp_ref home = state->setting.homes[use.resource];
        use = (wrp_resource_use){(uint32_t)home.region, use.writes, home.offset + use.begin, home.offset + use.end};
    }
    history *own = NULL;
    for (history *each = state->histories[use.resource]; each; each = each->next) {
        WRP_TRY(spend(state, 1));
        if (each->stream == stream)
            own = each;
        else
            WRP_TRY(compare(state, each, state->clocks[stream][each->stream], use));
    }
    return remember(state, own, use);
}

static wrp_status wait_for(sweep *state, uint32_t stream, uint32_t record) {
    uint32_t *clock;
    WRP_TRY(keep(state, state->stream_count * sizeof *clock, &clock));
    for (uint32_t other = 0; other < state->stream_count; other++)
        clock[other] = WRP_MAX(state->clocks[stream][other], state->clock_after[record][other]);
    uint32_t *recorded_on = &clock[state->links[record].stream];
    *recorded_on = WRP_MAX(*recorded_on, record + 1);
    state->clocks[stream] = clock;
    return WRP_OK;
}

static wrp_status sweep_member(sweep *state, uint32_t member) {
    const wrp_op *ops = state->program->ops.items;
    const wrp_link *link = &state->links[member];
    state->member = member;
    state->clock_after[member] = state->clocks[link->stream];
    if (link->awaited != WRP_NO_OP) return wait_for(state, link->stream, link->awaited);
    for (state->op = member; ops + state->op < wrp_op_next(ops + member); state->op++) {
        WRP_TRY(wrp_op_each_access(&state->finder, &ops[state->op]));
        WRP_TRY(spend(state, 0));
    }
    return WRP_OK;
}

static wrp_status sweep_scope(void *user, wrp_scope scope) {
    static const uint32_t waited_for_nothing[WRP_MOST_STREAMS];
    sweep *state = user;
    state->stream_count = 1;
    WRP_EACH_IN_SCOPE(i, state->program, scope)
    state->stream_count = WRP_MAX(state->stream_count, state->links[i].stream + 1);
    if (state->stream_count == 1) return WRP_OK;
    for (uint32_t stream = 0; stream < state->stream_count; stream++) state->clocks[stream] = waited_for_nothing;
    WRP_EACH_IN_SCOPE(i, state->program, scope) WRP_TRY(sweep_member(state, i));
    while (state->touched.count) state->histories[state->touched.items[--state->touched.count]] = NULL;
    return WRP_OK;
}

static wrp_status search(sweep *state, wrp_status (*describe)(void *, wrp_race_setting, wrp_error *), void *user) {
    const wrp_program *program = state->program;
    wrp_arena *arena = &state->arena;
    WRP_TRY(wrp_links_find(program, arena, WRP_MALFORMED, &state->links, state->err));
    if (!state->links) return WRP_OK;
    state->setting.stored = wrp_arena_take(arena, program->handles.count, sizeof *state->setting.stored);
    state->setting.homes = wrp_arena_take(arena, program->regions.count, sizeof *state->setting.homes);
    state->histories = wrp_arena_take(arena, program->regions.count + program->objects.count, sizeof(history *));
    state->clock_after = wrp_arena_take(arena, program->ops.count, sizeof(uint32_t *));
    if (!state->setting.stored || !state->setting.homes || !state->histories || !state->clock_after)
        return WRP_FAIL_NO_MEMORY(state->err, "looking for races");
    for (size_t region = 0; region < program->regions.count; region++)
        state->setting.homes[region].region = (int32_t)region;
    WRP_TRY(describe(user, state->setting, state->err));
    state->finder = (wrp_access_finder){program, state->setting.stored, note_use, state, .err = state->err};
    WRP_TRY(wrp_access_finder_init(&state->finder, arena));
    return wrp_program_each_scope(program, sweep_scope, state);
}

wrp_status wrp_program_check_races(const wrp_program *program,
                                   wrp_status (*describe)(void *user, wrp_race_setting setting, wrp_error *err),
                                   void *user, wrp_error *err) {
    sweep state = {.program = program, .err = err, .arena.allocator = program->arena.allocator};
    wrp_status status = search(&state, describe, user);
    WRP_LIST_DESTROY(&state.arena.allocator, state.touched);
    wrp_arena_deinit(&state.arena);
    return status;
}
