#include "engine/cpu/schedule.h"

enum {
    FARTHEST_FROM_THE_CALLS = 1
};

wrp_status wrp_schedule_init(wrp_schedule *schedule, const wrp_program *program, wrp_arena *arena, wrp_error *err) {
    *schedule = (wrp_schedule){.program = program};
    WRP_TRY(wrp_links_find(program, arena, WRP_MALFORMED, &schedule->links, err));
    if (!schedule->links) return WRP_OK;
    schedule->turns = wrp_arena_take(arena, program->ops.count, sizeof *schedule->turns);
    return schedule->turns ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "the side table");
}

static uint64_t next_random(wrp_schedule *schedule) {
    schedule->random++;
    return wrp_digest_of((wrp_bytes){&schedule->random, sizeof schedule->random}, schedule->seed).low;
}

typedef struct stream_state {
    uint32_t head;     /* its next operation */
    uint64_t priority; /* in a random order */
} stream_state;

/* The earliest head is always ready. Markers go first, so that the choice is among all the work that could run. */
static stream_state *choose_stream(const wrp_schedule *schedule, stream_state *streams, uint32_t stream_count) {
    stream_state *best = NULL;
    for (stream_state *stream = streams; stream < streams + stream_count; stream++) {
        if (stream->head == WRP_NO_OP) continue;
        uint32_t awaited = schedule->links[stream->head].awaited;
        if (awaited != WRP_NO_OP && streams[schedule->links[awaited].stream].head <= awaited) continue;
        if (wrp_is_marker(schedule->program->ops.items[stream->head].opcode)) return stream;
        if (!best ||
            (schedule->seed == FARTHEST_FROM_THE_CALLS ? stream->head > best->head : stream->priority > best->priority))
            best = stream;
    }
    return best ? best : streams;
}

/* A coin for each step would keep streams abreast, and hardly ever put one's last operation before another's first. So
 * priorities last, in some orders for a few steps and in some for the whole scope. */
static wrp_status order_scope(void *user, wrp_scope scope) {
    wrp_schedule *schedule = user;
    stream_state streams[WRP_MOST_STREAMS] = {0};
    uint32_t stream_count = 0;
    uint64_t steps_between_draws = UINT64_C(1) << next_random(schedule) % 4 * 4;
    WRP_EACH_IN_SCOPE(i, schedule->program, scope) {
        const wrp_link *link = &schedule->links[i];
        while (stream_count <= link->stream) streams[stream_count++] = (stream_state){WRP_NO_OP, next_random(schedule)};
        if (link->previous == WRP_NO_OP) streams[link->stream].head = i;
    }
    WRP_EACH_IN_SCOPE(i, schedule->program, scope) {
        stream_state *chosen = choose_stream(schedule, streams, stream_count);
        schedule->turns[i] = chosen->head;
        chosen->head = schedule->links[chosen->head].next;
        if (next_random(schedule) % steps_between_draws == 0) chosen->priority = next_random(schedule);
    }
    return WRP_OK;
}

void wrp_schedule_choose(wrp_schedule *schedule, uint64_t seed) {
    schedule->seed = seed;
    schedule->random = 0;
    schedule->is_shuffled =
        seed && schedule->links && wrp_program_each_scope(schedule->program, order_scope, schedule) == WRP_OK;
}
