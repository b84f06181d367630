/* Pairs that outgrow the cache are split by their top digit until the pieces fit. A piece is sorted a digit at a time
 * from the lowest, and a few pairs by comparing them all. Bits that are the same in all keys cost nothing. */
#include "engine/cpu/sort_pairs.h"

enum {
    MOST_INSERTED = 6,
    MOST_INSERTED_OF_LONG_KEYS = 48,
    MOST_RANKED = 128,
    MOST_UNSPLIT = 1 << 15,
    NARROWEST_DIGIT = 8,
    WIDEST_DIGIT = 12,
    SPLIT_DIGIT = 8,
    BUCKETS = 1 << SPLIT_DIGIT,
    MOST_PARTS = 16
};

/* The pairs are in `from`, and end in `result`, which is `from` or `other`. */
typedef struct piece {
    const wrp_sorter *sorter;
    wrp_pairs from, other, result;
    uint64_t count, bits;
} piece;

wrp_sorter wrp_sorter_for(const wrp_exec *exec, wrp_type key_type, size_t value_size) {
    size_t key_size = wrp_type_size(key_type);
    bool is_float = key_type == WRP_F32 || key_type == WRP_F64,
         is_unsigned = key_type == WRP_U32 || key_type == WRP_U64;
    return (wrp_sorter){.loops = wrp_pair_loops_of(key_size, value_size),
                        .vectors = exec->vectors,
                        .crew = exec->crew,
                        .key_size = key_size,
                        .value_size = value_size,
                        .order = {.always_flipped = is_unsigned ? 0 : UINT64_C(1) << (8 * key_size - 1),
                                  .flipped_if_negative = is_float ? UINT64_MAX : 0}};
}

static uint64_t span_of(uint64_t bits) {
    return 1 + wrp_bit_length(bits >> __builtin_ctzll(bits) >> 1);
}

/* From the lowest of the bits, which are not 0. It covers none above the highest. */
static wrp_digit lowest_digit(const wrp_sorter *sorter, uint64_t bits, uint64_t most_width) {
    wrp_digit digit = sorter->order;
    digit.shift = (uint64_t)__builtin_ctzll(bits);
    uint64_t width = WRP_MIN(most_width, span_of(bits));
    digit.mask = width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
    return digit;
}

static uint64_t without(uint64_t bits, wrp_digit digit) {
    return bits & ~(digit.mask << digit.shift);
}

static void copy_pairs(const wrp_sorter *sorter, wrp_pairs to, wrp_pairs from, uint64_t count) {
    if (to.keys == from.keys) return;
    memcpy(to.keys, from.keys, count * sorter->key_size);
    memcpy(to.values, from.values, count * sorter->value_size);
}

/* A float's sign flips its other bits, so where signs differ, all may. */
static uint64_t bits_that_vary(const piece *p) {
    uint64_t varying = p->sorter->vectors->varying_bits(p->from.keys, p->count, p->sorter->key_size);
    return p->bits &
           (varying >> (8 * p->sorter->key_size - 1) ? varying | p->sorter->order.flipped_if_negative : varying);
}

static void sort_by_ranks(const piece *p, wrp_digit whole) {
    _Static_assert(MOST_RANKED % WRP_MOST_LANES == 0, "whole vectors are read and written");
    int32_t digits[MOST_RANKED + WRP_MOST_LANES], places[MOST_RANKED];
    p->sorter->loops->extract(digits, p->from.keys, p->count, &whole);
    memset(digits + p->count, 0, WRP_MOST_LANES * sizeof *digits);
    p->sorter->vectors->rank(places, digits, (int32_t)p->count);
    p->sorter->loops->place(p->other, p->from, p->count, places);
    copy_pairs(p->sorter, p->result, p->other, p->count);
}

/* As few passes as can be, with digits that have about as many values as there are pairs. */
static uint64_t digit_width(const piece *p) {
    uint64_t widest = WRP_MIN(WRP_MAX(wrp_bit_length(p->count) + 1, NARROWEST_DIGIT), WIDEST_DIGIT);
    uint64_t span = span_of(p->bits), passes = (span + widest - 1) / widest;
    return (span + passes - 1) / passes;
}

/* Not inlined, so that its tables are on the stack only once. */
static __attribute__((noinline)) void sort_by_digits(piece p) {
    _Alignas(64) uint32_t tables[2][1 << WIDEST_DIGIT];
    uint64_t width = digit_width(&p);
    wrp_digit digit = lowest_digit(p.sorter, p.bits, width);
    memset(tables[0], 0, (digit.mask + 1) * sizeof **tables);
    p.sorter->loops->count(p.from.keys, p.count, &digit, tables[0]);
    for (size_t pass = 0; p.bits; pass++) {
        uint32_t *places = tables[pass % 2], *counts = tables[1 - pass % 2];
        p.sorter->vectors->scan((uint8_t *)places, (const uint8_t *)places, digit.mask + 1, false);
        p.bits = without(p.bits, digit);
        wrp_digit following = p.bits ? lowest_digit(p.sorter, p.bits, width) : p.sorter->order;
        memset(counts, 0, (following.mask + 1) * sizeof *counts);
        p.sorter->loops->deal(p.other, p.from, p.count, &digit, places, p.bits ? &following : NULL, counts);
        wrp_pairs filled = p.other;
        p.other = p.from;
        p.from = filled;
        digit = following;
    }
    copy_pairs(p.sorter, p.result, p.from, p.count);
}

typedef struct split {
    piece whole;
    wrp_digit top;
    uint32_t starts[BUCKETS + 1];
    uint32_t part_count;
    uint32_t (*places)[BUCKETS]; /* for each part */
} split;

static wrp_pairs part_of(const split *s, uint32_t part, uint64_t *count) {
    uint64_t first = wrp_part_start(s->whole.count, part, s->part_count);
    *count = wrp_part_start(s->whole.count, part + 1, s->part_count) - first;
    return wrp_pairs_from(s->whole.sorter, s->whole.from, first);
}

static void count_part(void *user, uint32_t part) {
    const split *s = user;
    uint64_t count;
    wrp_pairs pairs = part_of(s, part, &count);
    memset(s->places[part], 0, sizeof s->places[part]);
    s->whole.sorter->loops->count(pairs.keys, count, &s->top, s->places[part]);
}

static void deal_part(void *user, uint32_t part) {
    const split *s = user;
    uint64_t count;
    wrp_pairs pairs = part_of(s, part, &count);
    s->whole.sorter->loops->deal(s->whole.other, pairs, count, &s->top, s->places[part], NULL, NULL);
}

/* Within a bucket, an earlier part's pairs come first, which keeps the sort stable. */
static __attribute__((noinline)) void deal_into_buckets(split *s) {
    _Alignas(64) uint32_t places[MOST_PARTS][BUCKETS];
    s->places = places;
    s->part_count = (uint32_t)WRP_MIN(2 * s->whole.count / MOST_UNSPLIT, MOST_PARTS);
    wrp_crew_run(s->whole.sorter->crew, s->part_count, count_part, s);
    uint32_t next = 0;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        s->starts[bucket] = next;
        for (uint32_t part = 0; part < s->part_count; part++) {
            next += places[part][bucket];
            places[part][bucket] = next - places[part][bucket];
        }
    }
    s->starts[BUCKETS] = next;
    wrp_crew_run(s->whole.sorter->crew, s->part_count, deal_part, s);
    s->places = NULL;
}

static piece bucket_of(const split *s, uint32_t bucket) {
    const wrp_sorter *sorter = s->whole.sorter;
    uint32_t first = s->starts[bucket];
    return (piece){sorter,
                   wrp_pairs_from(sorter, s->whole.other, first),
                   wrp_pairs_from(sorter, s->whole.from, first),
                   wrp_pairs_from(sorter, s->whole.result, first),
                   s->starts[bucket + 1] - first,
                   without(s->whole.bits, s->top)};
}

static void sort_piece(piece p);

static void sort_small_bucket(void *user, uint32_t bucket) {
    piece p = bucket_of(user, bucket);
    if (p.count <= MOST_UNSPLIT) sort_piece(p);
}

static void sort_by_splitting(const piece *p) {
    uint64_t below_top = WRP_MAX(wrp_bit_length(p->bits), SPLIT_DIGIT) - SPLIT_DIGIT;
    split s = {.whole = *p, .top = lowest_digit(p->sorter, p->bits >> below_top << below_top, SPLIT_DIGIT)};
    deal_into_buckets(&s);
    wrp_crew_run(p->sorter->crew, BUCKETS, sort_small_bucket, &s);
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++)
        if (bucket_of(&s, bucket).count > MOST_UNSPLIT) sort_piece(bucket_of(&s, bucket));
}

static void sort_piece(piece p) {
    if (p.bits && p.count > MOST_RANKED) p.bits = bits_that_vary(&p);
    if (!p.bits) {
        copy_pairs(p.sorter, p.result, p.from, p.count);
        return;
    }
    wrp_digit whole = lowest_digit(p.sorter, p.bits, 64);
    bool is_long = whole.mask > UINT32_MAX;
    if (p.count <= (is_long ? MOST_INSERTED_OF_LONG_KEYS : MOST_INSERTED))
        p.sorter->loops->insert(p.result, p.from, p.count, &whole);
    else if (p.count <= MOST_RANKED && !is_long)
        sort_by_ranks(&p, whole);
    else if (p.count <= MOST_UNSPLIT)
        sort_by_digits(p);
    else
        sort_by_splitting(&p);
}

void wrp_sort_pairs(const wrp_sorter *sorter, wrp_pairs data, wrp_pairs spare, uint64_t count, uint64_t bits) {
    sort_piece((piece){sorter, data, spare, data, count, bits});
}
