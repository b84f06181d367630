/* The loops that are compiled once for each width of vector. Every width gives the same bytes. */
#ifndef WRP_CPU_VECTORS_H
#define WRP_CPU_VECTORS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    WRP_MOST_LANES = 16
};

/* Arrays of bytes may start anywhere. */
typedef struct wrp_vector_loops {
    /* Running totals of 32-bit integers. `dst` is `src`, or apart from it. */
    void (*scan)(uint8_t *dst, const uint8_t *src, uint64_t count, bool inclusive);
    /* Each key's place after a stable sort. Both arrays have room up to a multiple of WRP_MOST_LANES. */
    void (*rank)(int32_t *places, const int32_t *keys, int32_t count);
    /* The bits in which any key of 4 or 8 bytes differs from the first. */
    uint64_t (*varying_bits)(const uint8_t *keys, uint64_t count, uint64_t key_size);
} wrp_vector_loops;

/* The processor has vectors of that width. */
const wrp_vector_loops *wrp_vector_loops_of(uint32_t bits);

#endif
