#include "oracle/case/contents.h"
#include "oracle/generate/builder.h"

chooser choose_as(builder *b, gene *g) {
    chooser before = b->now;
    recipe *r = before.recipe;
    b->now = (chooser){r, g, 0};
    if (r->is_growing && g->echoes && g->echoes->choices.count) {
        EACH (choice, g->echoes->choices) *APPEND(r->memory, g->choices) = *choice;
        if (next_random(&g->random_state) % 2) g->choices.items[next_random(&g->random_state) % g->choices.count]++;
    }
    return before;
}

static uint32_t dice(builder *b) {
    return (uint32_t)next_random(&b->now.gene->random_state);
}

/* The gene's next choice. `fresh` becomes it, if the gene is growing and has no more. */
static uint32_t next_choice(builder *b, uint32_t fresh, uint32_t count) {
    chooser *now = &b->now;
    if (now->recipe->is_growing && now->next == now->gene->choices.count)
        *APPEND(now->recipe->memory, now->gene->choices) = fresh % count;
    return now->next < now->gene->choices.count ? now->gene->choices.items[now->next++] % count : 0;
}

uint32_t choose(builder *b, uint32_t count) {
    return next_choice(b, dice(b), count);
}

static uint32_t roll_size(builder *b, uint32_t most) {
    uint32_t percentile = dice(b) % 100;
    if (percentile < 18) return percentile < 7 ? 0 : 1;
    if (percentile < 78) return 2 + dice(b) % 11;
    if (percentile < 92) return 13 + dice(b) % 58;
    /* Around a power of two, where vectors, warps and tiles end. */
    if (percentile < 99) return (8U << percentile % 7) + dice(b) % 3 - 1;
    return dice(b) % (most + 1);
}

int64_t choose_size(builder *b, uint32_t most) {
    return next_choice(b, roll_size(b, most), most + 1);
}

uint32_t rarely(builder *b, unsigned percent, uint32_t most) {
    bool is_drawn = dice(b) % 100 < percent;
    return next_choice(b, is_drawn ? 1 + dice(b) % most : 0, most + 1);
}

int64_t choose_length(builder *b, uint32_t most) {
    int64_t size = choose_size(b, most), doublings = rarely(b, 25, 7);
    return doublings && b->has_huge_sizes && !b->loop_depth ? size + (INT64_C(1) << (11 + doublings)) : size;
}

bool chance(builder *b, unsigned percent) {
    return next_choice(b, dice(b) % 100 < percent, 2);
}

bool chance_to_fail(builder *b, unsigned percent) {
    bool fails = chance(b, percent) && b->allows_failure && !b->is_paused && !b->fork_depth;
    if (fails) wrp_case_options(b->t, WRP_CASE_MAY_FAIL);
    return fails;
}

uint64_t choose_seed(builder *b) {
    return choose(b, 1 << 20);
}

/* Often those that an engine might take a short cut for: zeros, all ones, one byte throughout, -0, and near misses. */
const void *choose_bytes(builder *b, size_t size) {
    enum {
        STYLES = 8
    };
    uint64_t state = choose_seed(b);
    uint32_t style = rarely(b, 30, STYLES - 1);
    uint8_t *bytes = pool_take(&b->t->memory, size, 1), first = (uint8_t)next_random(&state);
    for (size_t i = 0; i < size; i++) {
        uint8_t any = (uint8_t)next_random(&state);
        bool is_last = i + 1 == size;
        const uint8_t in_style[STYLES] = {
            any, 0, 0xff, first, is_last ? 0x80 : 0, is_last ? any : first, i ? 0 : any, any % 2 ? any : 0};
        bytes[i] = in_style[style];
    }
    return bytes;
}
