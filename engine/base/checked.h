/* Arithmetic on sizes that come from outside. */
#ifndef WRP_BASE_CHECKED_H
#define WRP_BASE_CHECKED_H

#include <stdbool.h>
#include <stdint.h>

#if __SIZEOF_POINTER__ != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the kernel convention is defined for 64-bit little-endian targets only"
#endif

#define WRP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define WRP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WRP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define WRP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline bool wrp_fits(uint64_t offset, uint64_t size, uint64_t total) {
    return offset <= total && size <= total - offset;
}

static inline bool wrp_mul(uint64_t a, uint64_t b, uint64_t *out) {
    return !__builtin_mul_overflow(a, b, out);
}

static inline bool wrp_add(uint64_t a, uint64_t b, uint64_t *out) {
    return !__builtin_add_overflow(a, b, out);
}

static inline bool wrp_is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

static inline uint64_t wrp_align_up(uint64_t value, uint64_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/* How many bits it takes to write the value. */
static inline uint64_t wrp_bit_length(uint64_t value) {
    return value ? 64 - (uint64_t)__builtin_clzll(value) : 0;
}

/* Both spans are known not to wrap. */
static inline bool wrp_overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size) {
    return a_size && b_size && a < b + b_size && b < a + a_size;
}

#endif
