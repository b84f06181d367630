/* vectors.c includes this once for each width, having defined NAMED, TARGET, LANES and EACH_LANE. */

#define words NAMED(words)
#define integers NAMED(integers)
typedef uint32_t words __attribute__((vector_size(4 * LANES)));
typedef int32_t integers __attribute__((vector_size(4 * LANES)));

#define OWN_LANE(lane, by) (lane)
#define LAST_LANE(lane, by) (LANES - 1)
#define EARLIER_LANE(lane, by) (LANES + (lane) - (by))
/* Each lane takes the one `by` before it, or 0. */
#define SHIFTED(vector, by) SHUFFLE((words){0}, vector, EACH_LANE(EARLIER_LANE, by))

#if LANES == 8
/* AVX2 is slow to move single lanes between its halves, so each half is summed alone first. */
TARGET static inline words NAMED(running_sums)(words terms, words *total) {
    words sums = terms + (words)_mm256_slli_si256((__m256i)terms, 4);
    sums += (words)_mm256_slli_si256((__m256i)sums, 8);
    words own = SHUFFLE(sums, sums, 3, 3, 3, 3, 7, 7, 7, 7), other = SHUFFLE(own, own, 4, 5, 6, 7, 0, 1, 2, 3);
    *total = own + other;
    return sums + SHUFFLE((words){0}, other, 0, 1, 2, 3, 12, 13, 14, 15);
}
#else
TARGET static inline words NAMED(running_sums)(words terms, words *total) {
    words sums = terms + SHIFTED(terms, 1);
    sums += SHIFTED(sums, 2);
#if LANES == 16
    sums += SHIFTED(sums, 4);
    sums += SHIFTED(sums, 8);
#endif
    *total = SHUFFLE(sums, sums, EACH_LANE(LAST_LANE, 0));
    return sums;
}
#endif

TARGET static void NAMED(scan)(uint8_t *dst, const uint8_t *src, uint64_t count, bool inclusive) {
    const uint32_t own_part = inclusive ? 0 : UINT32_MAX;
    words carried = {0};
    for (; count >= LANES; count -= LANES, dst += sizeof(words), src += sizeof(words)) {
        words terms, total;
        memcpy(&terms, src, sizeof terms);
        words totals = carried + NAMED(running_sums)(terms, &total) - (terms & own_part);
        memcpy(dst, &totals, sizeof totals);
        carried += total;
    }
    for (uint32_t total = carried[0], term; count; count--, dst += sizeof term, src += sizeof term) {
        memcpy(&term, src, sizeof term);
        total += term;
        memcpy(dst, &(uint32_t){total - (term & own_part)}, sizeof total);
    }
}

/* A key's place is the number of keys that come before it, so there is no branch to guess. A true comparison is -1. */
TARGET static void NAMED(rank)(int32_t *places, const int32_t *keys, int32_t count) {
    const integers lane = {EACH_LANE(OWN_LANE, 0)};
    for (int32_t first = 0; first < count; first += LANES) {
        integers own, place = (integers){0} + first;
        memcpy(&own, keys + first, sizeof own);
        int32_t other = 0;
#pragma GCC unroll 4
        for (; other < first; other++) place += keys[other] > own;
        for (; other < first + LANES && other < count; other++)
            place -= (keys[other] < own) | ((keys[other] == own) & (other - first < lane));
#pragma GCC unroll 4
        for (; other < count; other++) place -= keys[other] < own;
        memcpy(places + first, &place, sizeof place);
    }
}

TARGET static uint64_t NAMED(varying_bits)(const uint8_t *keys, uint64_t count, uint64_t key_size) {
    const uint64_t size = count * key_size, upper_half = key_size == 8;
    uint32_t first[2], found[2] = {0}, word;
    memcpy(first, keys, key_size);
    words firsts, differences = {0}, some;
    for (uint64_t i = 0; i < LANES; i++) firsts[i] = first[i & upper_half];
    uint64_t at = 0;
    for (; at + sizeof some <= size; at += sizeof some) {
        memcpy(&some, keys + at, sizeof some);
        differences |= some ^ firsts;
    }
    for (uint64_t i = 0; i < LANES; i++) found[i & upper_half] |= differences[i];
    for (uint64_t i = 0; at < size; at += sizeof word, i++) {
        memcpy(&word, keys + at, sizeof word);
        found[i & upper_half] |= word ^ first[i & upper_half];
    }
    return found[0] | (uint64_t)found[1] << 32;
}

static const wrp_vector_loops NAMED(loops) = {NAMED(scan), NAMED(rank), NAMED(varying_bits)};

#undef words
#undef integers
#undef NAMED
#undef TARGET
#undef LANES
#undef EACH_LANE
