#include "engine/cpu/vectors.h"

#include <string.h>

#define FOUR_LANES(F, from, by) F((from), by), F((from) + 1, by), F((from) + 2, by), F((from) + 3, by)
#define EIGHT_LANES(F, from, by) FOUR_LANES(F, from, by), FOUR_LANES(F, (from) + 4, by)

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){__VA_ARGS__})
#endif

#define NAMED(name) name##_128
#define TARGET
#define LANES 4
#define EACH_LANE(F, by) FOUR_LANES(F, 0, by)
#include "engine/cpu/vectors_of_width.h"

#ifdef __x86_64__
#include <immintrin.h>

#define NAMED(name) name##_256
#define TARGET __attribute__((target("avx2")))
#define LANES 8
#define EACH_LANE(F, by) EIGHT_LANES(F, 0, by)
#include "engine/cpu/vectors_of_width.h"

#define NAMED(name) name##_512
#define TARGET __attribute__((target("avx512f")))
#define LANES 16
#define EACH_LANE(F, by) EIGHT_LANES(F, 0, by), EIGHT_LANES(F, 8, by)
#include "engine/cpu/vectors_of_width.h"
#endif

const wrp_vector_loops *wrp_vector_loops_of(uint32_t bits) {
    (void)bits;
#ifdef __x86_64__
    if (bits == 512) return &loops_512;
    if (bits == 256) return &loops_256;
#endif
    return &loops_128;
}
