/* The inner loops of sorting, compiled once for each size of key and of value. */
#ifndef WRP_CPU_PAIR_LOOPS_H
#define WRP_CPU_PAIR_LOOPS_H

#include <stddef.h>
#include <stdint.h>

/* Either array may start at any byte. */
typedef struct wrp_pairs {
    uint8_t *keys, *values;
} wrp_pairs;

/* Some bits of a key, once flipping has made it an unsigned number of the same order. */
typedef struct wrp_digit {
    uint64_t always_flipped, flipped_if_negative;
    uint64_t shift, mask;
} wrp_digit;

/* In each, `to` is apart from `from`. */
typedef struct wrp_pair_loops {
    /* Adds to the count of each digit's value. */
    void (*count)(const uint8_t *keys, uint64_t count, const wrp_digit *by, uint32_t *counts);
    /* Moves each pair to the next place of its digit. If there is a `following` digit, it counts that on the way. */
    void (*deal)(wrp_pairs to, wrp_pairs from, uint64_t count, const wrp_digit *by, uint32_t *next_places,
                 const wrp_digit *following, uint32_t *counts);
    /* Digits of up to 32 bits, as signed numbers of the same order. */
    void (*extract)(int32_t *digits, const uint8_t *keys, uint64_t count, const wrp_digit *by);
    void (*place)(wrp_pairs to, wrp_pairs from, uint64_t count, const int32_t *places);
    /* An insertion sort, for which `to` may be `from` too. */
    void (*insert)(wrp_pairs to, wrp_pairs from, uint64_t count, const wrp_digit *by);
} wrp_pair_loops;

/* Each size is 4 or 8. */
const wrp_pair_loops *wrp_pair_loops_of(size_t key_size, size_t value_size);

#endif
