/* The mutator as libFuzzer finds it, linked into a target. */
#include "fuzz/mutator/mutate.h"
#include "fuzz/support/target.h"

/* Only libFuzzer has it, and only libFuzzer calls the other two. */
__attribute__((weak)) FUZZ_EXPORT size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t largest_size);
FUZZ_EXPORT size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t largest_size, unsigned seed);
FUZZ_EXPORT size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                             size_t second_size, uint8_t *out, size_t largest_size, unsigned seed);

static size_t mutate_into(uint8_t *out, mutation_request request) {
    blob result = mutate_file(request);
    if (result.size) memcpy(out, result.data, result.size);
    return result.size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t largest_size, unsigned seed) {
    return mutate_into(data, (mutation_request){{data, size, false}, {0}, largest_size, seed, LLVMFuzzerMutate});
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *out, size_t largest_size, unsigned seed) {
    cursor input = {first, first_size, false}, donor = {second, second_size, false};
    return mutate_into(out, (mutation_request){input, donor, largest_size, seed, LLVMFuzzerMutate});
}
