/* Host memory, settings and random numbers. */
#include "conformance/cuda-model/model.h"

static uint64_t random_state;

void *zeroed(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size ? size : 1);
    if (!block) violate("the model ran out of host memory");
    return block;
}

void *with_room(void *items, size_t count, size_t *room, size_t item_size) {
    if (items && count < *room) return items;
    *room = count ? 2 * count : 2;
    items = reallocarray(items, *room, item_size);
    if (!items) violate("the model ran out of host memory");
    return items;
}

int setting(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text && *text ? (int)strtoull(text, NULL, 0) : otherwise;
}

bool wants_disorder(void) {
    const char *text = getenv("WRP_MODEL_DISORDER");
    return text && *text && strcmp(text, "0") != 0;
}

void seed_random(void) {
    random_state = (uint64_t)setting("WRP_MODEL_SEED", 1);
}

/* SplitMix64. */
uint64_t next_random(void) {
    uint64_t bits = random_state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}
