/* The mutator as afl-fuzz loads it, from a library. */
#include "fuzz/mutator/mutate.h"
#include "fuzz/support/target.h"

FUZZ_EXPORT void *afl_custom_init(void *afl, unsigned seed);
FUZZ_EXPORT size_t afl_custom_fuzz(void *state, uint8_t *data, size_t size, uint8_t **out, uint8_t *other,
                                   size_t other_size, size_t largest_size);
FUZZ_EXPORT void afl_custom_deinit(void *state);

void *afl_custom_init(void *afl, unsigned seed) {
    static uint64_t next_seed;
    (void)afl;
    next_seed = (uint64_t)seed << 32;
    return &next_seed;
}

size_t afl_custom_fuzz(void *state, uint8_t *data, size_t size, uint8_t **out, uint8_t *other, size_t other_size,
                       size_t largest_size) {
    uint64_t *next_seed = state;
    cursor input = {data, size, false}, donor = {other, other ? other_size : 0, false};
    blob result = mutate_file((mutation_request){input, donor, largest_size, ++*next_seed, NULL});
    /* It takes NULL for an error, even with a size of 0. */
    *out = result.size ? result.data : data;
    return result.size;
}

void afl_custom_deinit(void *state) {
    (void)state;
}
