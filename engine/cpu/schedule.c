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

/* `heads` has each stream's next operation. The earliest of them is always ready. */
static uint32_t choose_stream(wrp_schedule *schedule, const uint32_t *heads, uint32_t stream_count) {
    uint32_t ready[WRP_MOST_STREAMS] = {0}, ready_count = 0, latest = 0;
    for (uint32_t stream = 0; stream < stream_count; stream++) {
        if (heads[stream] == WRP_NO_OP) continue;
        uint32_t awaited = schedule->links[heads[stream]].awaited;
        if (awaited != WRP_NO_OP && heads[schedule->links[awaited].stream] <= awaited) continue;
        if (!ready_count || heads[stream] > heads[latest]) latest = stream;
        ready[ready_count++] = stream;
    }
    return schedule->seed == FARTHEST_FROM_THE_CALLS || ready_count < 2 ? latest
                                                                        : ready[next_random(schedule) % ready_count];
}

static wrp_status order_scope(void *user, wrp_scope scope) {
    wrp_schedule *schedule = user;
    uint32_t heads[WRP_MOST_STREAMS] = {0}, stream_count = 0;
    WRP_EACH_IN_SCOPE(i, schedule->program, scope) {
        const wrp_link *link = &schedule->links[i];
        while (stream_count <= link->stream) heads[stream_count++] = WRP_NO_OP;
        if (link->previous == WRP_NO_OP) heads[link->stream] = i;
    }
    WRP_EACH_IN_SCOPE(i, schedule->program, scope) {
        uint32_t *head = &heads[choose_stream(schedule, heads, stream_count)];
        schedule->turns[i] = *head;
        *head = schedule->links[*head].next;
    }
    return WRP_OK;
}

void wrp_schedule_choose(wrp_schedule *schedule, uint64_t seed) {
    schedule->seed = seed;
    schedule->random = 0;
    schedule->is_shuffled =
        seed && schedule->links && wrp_program_each_scope(schedule->program, order_scope, schedule) == WRP_OK;
}
