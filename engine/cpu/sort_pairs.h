/* The stable sort behind radix sort and segmented sort. What it leaves in the spare arrays depends on the pairs alone,
 * not on the width of vectors or the number of threads, so a graph's memory is the same on every machine. */
#ifndef WRP_CPU_SORT_PAIRS_H
#define WRP_CPU_SORT_PAIRS_H

#include "engine/cpu/exec.h"
#include "engine/cpu/pair_loops.h"

typedef struct wrp_sorter {
    const wrp_pair_loops *loops;
    const wrp_vector_loops *vectors;
    wrp_crew *crew;
    size_t key_size, value_size;
    wrp_digit order; /* only its flips are set */
} wrp_sorter;

wrp_sorter wrp_sorter_for(const wrp_exec *exec, wrp_type key_type, size_t value_size);

static inline wrp_pairs wrp_pairs_from(const wrp_sorter *sorter, wrp_pairs arrays, uint64_t first) {
    return (wrp_pairs){arrays.keys + first * sorter->key_size, arrays.values + first * sorter->value_size};
}

/* Sorts `data` by the bits of each key that are set in `bits`, which are one run. */
void wrp_sort_pairs(const wrp_sorter *sorter, wrp_pairs data, wrp_pairs spare, uint64_t count, uint64_t bits);

#endif
