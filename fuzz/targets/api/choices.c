/* Numbers, names, bytes and structs, as the input chooses them. */
#include "fuzz/targets/api/world.h"

int64_t any_number(world *w) {
    static const unsigned edges[] = {7, 8, 15, 16, 24, 28, 30, 31, 32, 33, 40, 60, 61, 62, 63};
    uint8_t byte = take_byte(&w->in);
    if (byte < 128) return byte < 112 ? byte : 111 - byte;
    uint64_t edge = (UINT64_C(1) << edges[byte % COUNT_OF(edges)]) + choose(w, 3) - 1;
    return (int64_t)(byte < 224 ? edge : -edge);
}

uint64_t mostly(world *w, uint64_t usual) {
    return rarely(w) ? (uint64_t)any_number(w) : usual;
}

wrp_type type_among(world *w, const wrp_type *types, size_t count) {
    uint8_t byte = take_byte(&w->in);
    return byte < 240 ? types[byte % count] : (wrp_type)(byte - 240);
}

const char *some_name(world *w) {
    static const char *const usual[] = {"a", "b", "c", "d"};
    if (!rarely(w)) return pool_format(w->lent, "%s", usual[choose(w, COUNT_OF(usual))]);
    input text = take_part(&w->in);
    if (text.left == 1 && !*text.next) return NULL;
    /* Longer than a message. */
    if (text.left == 2) return pool_format(w->lent, "%*s", 8 * text.next[0], "");
    return pool_copy(w->lent, text.next, text.left);
}

void *some_bytes(world *w, size_t size) {
    uint8_t *bytes = pool_take(w->lent, size, 1);
    unsigned style = choose(w, 4);
    for (size_t at = 0; at < size && at < 64; at += sizeof(int32_t)) {
        int32_t word = (int32_t)(style == 0   ? choose(w, 8)
                                 : style == 1 ? any_number(w)
                                              : (int64_t)take_integer(&w->in, style == 2 ? 4 : 1));
        if (style == 3) memcpy(&word, &(float){(float)(word - 128) / 32}, sizeof word);
        memcpy(bytes + at, &word, size - at < sizeof word ? size - at : sizeof word);
    }
    return bytes;
}

const void *lend_sized(world *w, const void *desc) {
    size_t ours = *(const size_t *)desc, claimed = ours;
    unsigned change = rarely(w) ? 1 + choose(w, 5) : 0;
    if (change == 1) return NULL;
    if (change == 2) claimed = sizeof claimed * (1 + take_byte(&w->in) % (ours / sizeof claimed)); /* an older caller */
    if (change == 3 || change == 4) claimed += sizeof claimed * (1 + choose(w, 4));                /* a newer one */
    if (change == 5) claimed = choose(w, 2) ? ours + 1 : choose(w, 2) ? 0 : SIZE_MAX - 7;
    size_t size = change == 5 ? ours + 1 : claimed;
    uint8_t *copy = memcpy(pool_take(w->lent, size, 1), desc, size < ours ? size : ours);
    memcpy(copy, &claimed, sizeof claimed);
    if (change == 4) copy[size - 1] = 1;
    return copy;
}

wrp_limits some_limits(world *w) {
    wrp_limits limits = WRP_SIZED(wrp_limits, .loop_turns = 1 + choose(w, MOST_LOOP_TURNS));
    uint64_t *others[] = {&limits.nesting,    &limits.operations, &limits.region_bytes,
                          &limits.name_bytes, &limits.handles,    &limits.module_bytes};
    unsigned which = choose(w, 4 * COUNT_OF(others));
    if (which && which <= COUNT_OF(others)) *others[which - 1] = take_byte(&w->in);
    return limits;
}

object_slot *some_object(world *w, object_kind kind) {
    size_t first = choose(w, OBJECTS);
    bool takes_any = rarely(w);
    for (size_t i = 0; i < OBJECTS && !takes_any; i++) {
        object_slot *slot = &w->objects[(first + i) % OBJECTS];
        if (slot->object && slot->kind == kind) return slot;
    }
    return &w->objects[first];
}
