#include "engine/cpu/pair_loops.h"

#include <stdbool.h>
#include <string.h>

#define SPECIALISED static inline __attribute__((always_inline))

typedef struct sizes {
    size_t key, value;
} sizes;

SPECIALISED uint64_t load(const uint8_t *array, uint64_t index, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, array + index * size, size);
    return bits;
}

SPECIALISED void store_pair(wrp_pairs to, uint64_t index, uint64_t key, uint64_t value, sizes size) {
    memcpy(to.keys + index * size.key, &key, size.key);
    memcpy(to.values + index * size.value, &value, size.value);
}

SPECIALISED uint64_t ordered(uint64_t key, wrp_digit by, sizes size) {
    return key ^ (by.always_flipped | (-(key >> (8 * size.key - 1)) & by.flipped_if_negative));
}

SPECIALISED uint64_t digit_of(uint64_t key, wrp_digit by, sizes size) {
    return ordered(key, by, size) >> by.shift & by.mask;
}

/* Tells the compiler what the caller has tested. */
SPECIALISED wrp_digit of_integers(wrp_digit by) {
    by.flipped_if_negative = 0;
    return by;
}

SPECIALISED void count_digits(const uint8_t *keys, uint64_t count, wrp_digit by, uint32_t *counts, sizes size) {
#pragma GCC unroll 2
    for (uint64_t i = 0; i < count; i++) counts[digit_of(load(keys, i, size.key), by, size)]++;
}

SPECIALISED void deal(wrp_pairs to, wrp_pairs from, uint64_t count, wrp_digit by, uint32_t *next_places,
                      const wrp_digit *following, uint32_t *counts, sizes size) {
    const wrp_digit counted = following ? *following : by;
    for (uint64_t i = 0; following && i < count; i++) {
        uint64_t key = load(from.keys, i, size.key), value = load(from.values, i, size.value);
        counts[ordered(key, by, size) >> counted.shift & counted.mask]++;
        store_pair(to, next_places[digit_of(key, by, size)]++, key, value, size);
    }
    for (uint64_t i = 0; !following && i < count; i++) {
        uint64_t key = load(from.keys, i, size.key), value = load(from.values, i, size.value);
        store_pair(to, next_places[digit_of(key, by, size)]++, key, value, size);
    }
}

SPECIALISED void extract(int32_t *digits, const uint8_t *keys, uint64_t count, wrp_digit by, sizes size) {
    for (uint64_t i = 0; i < count; i++)
        digits[i] = (int32_t)((int64_t)digit_of(load(keys, i, size.key), by, size) + INT32_MIN);
}

SPECIALISED void place(wrp_pairs to, wrp_pairs from, uint64_t count, const int32_t *places, sizes size) {
    for (uint64_t i = 0; i < count; i++)
        store_pair(to, (uint64_t)places[i], load(from.keys, i, size.key), load(from.values, i, size.value), size);
}

SPECIALISED void insert(wrp_pairs to, wrp_pairs from, uint64_t count, wrp_digit by, sizes size) {
    for (uint64_t next = 0; next < count; next++) {
        uint64_t key = load(from.keys, next, size.key), value = load(from.values, next, size.value), at = next;
        for (; at && digit_of(load(to.keys, at - 1, size.key), by, size) > digit_of(key, by, size); at--)
            store_pair(to, at, load(to.keys, at - 1, size.key), load(to.values, at - 1, size.value), size);
        store_pair(to, at, key, value, size);
    }
}

#define DEFINE_LOOPS(key, value)                                                                                     \
    static void count_##key##_##value(const uint8_t *keys, uint64_t count, const wrp_digit *by, uint32_t *counts) {  \
        if (by->flipped_if_negative)                                                                                 \
            count_digits(keys, count, *by, counts, (sizes){key, value});                                             \
        else                                                                                                         \
            count_digits(keys, count, of_integers(*by), counts, (sizes){key, value});                                \
    }                                                                                                                \
    static void deal_##key##_##value(wrp_pairs to, wrp_pairs from, uint64_t count, const wrp_digit *by,              \
                                     uint32_t *next_places, const wrp_digit *following, uint32_t *counts) {          \
        if (by->flipped_if_negative)                                                                                 \
            deal(to, from, count, *by, next_places, following, counts, (sizes){key, value});                         \
        else                                                                                                         \
            deal(to, from, count, of_integers(*by), next_places, following, counts, (sizes){key, value});            \
    }                                                                                                                \
    static void extract_##key##_##value(int32_t *digits, const uint8_t *keys, uint64_t count, const wrp_digit *by) { \
        extract(digits, keys, count, *by, (sizes){key, value});                                                      \
    }                                                                                                                \
    static void place_##key##_##value(wrp_pairs to, wrp_pairs from, uint64_t count, const int32_t *places) {         \
        place(to, from, count, places, (sizes){key, value});                                                         \
    }                                                                                                                \
    static void insert_##key##_##value(wrp_pairs to, wrp_pairs from, uint64_t count, const wrp_digit *by) {          \
        insert(to, from, count, *by, (sizes){key, value});                                                           \
    }                                                                                                                \
    static const wrp_pair_loops loops_##key##_##value = {count_##key##_##value, deal_##key##_##value,                \
                                                         extract_##key##_##value, place_##key##_##value,             \
                                                         insert_##key##_##value};

DEFINE_LOOPS(4, 4)
DEFINE_LOOPS(4, 8)
DEFINE_LOOPS(8, 4)
DEFINE_LOOPS(8, 8)

const wrp_pair_loops *wrp_pair_loops_of(size_t key_size, size_t value_size) {
    if (key_size == 4) return value_size == 4 ? &loops_4_4 : &loops_4_8;
    return value_size == 4 ? &loops_8_4 : &loops_8_8;
}
