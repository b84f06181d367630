/* An input as a stream of choices. Past its end every choice is 0, so 0 should be the plainest. */
#ifndef FUZZ_SUPPORT_INPUT_H
#define FUZZ_SUPPORT_INPUT_H

#include <stddef.h>
#include <stdint.h>

typedef struct input {
    const uint8_t *next;
    size_t left;
} input;

static inline uint8_t take_byte(input *in) {
    if (!in->left) return 0;
    in->left--;
    return *in->next++;
}

/* Little-endian. */
static inline uint64_t take_integer(input *in, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint64_t)take_byte(in) << 8 * i;
    return value;
}

/* A byte of length, and that many bytes or as many as are left. */
static inline input take_part(input *in) {
    size_t size = take_byte(in);
    input part = {in->next, size < in->left ? size : in->left};
    if (part.left) *in = (input){in->next + part.left, in->left - part.left};
    return part;
}

#endif
