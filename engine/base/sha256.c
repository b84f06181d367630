#include "engine/base/sha256.h"

#include <string.h>

enum {
    BLOCK_SIZE = 64,
    ROUNDS = 64,
    STATE_WORDS = 8
};

/* The fractions of the first primes' square roots, and of their cube roots. */
static const uint32_t first_state[STATE_WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                  0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
static const uint32_t round_constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotated(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

static void schedule(const uint8_t *block, uint32_t words[ROUNDS]) {
    for (size_t i = 0; i < BLOCK_SIZE / 4; i++, block += 4)
        words[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
    for (size_t i = BLOCK_SIZE / 4; i < ROUNDS; i++) {
        uint32_t far = words[i - 15], near = words[i - 2];
        words[i] = words[i - 16] + (rotated(far, 7) ^ rotated(far, 18) ^ far >> 3) + words[i - 7] +
                   (rotated(near, 17) ^ rotated(near, 19) ^ near >> 10);
    }
}

static void absorb(uint32_t state[STATE_WORDS], const uint8_t *block) {
    uint32_t words[ROUNDS], v[STATE_WORDS];
    schedule(block, words);
    memcpy(v, state, sizeof v);
    for (size_t i = 0; i < ROUNDS; i++) {
        uint32_t chosen = (v[4] & v[5]) | (~v[4] & v[6]), most = (v[0] & v[1]) | (v[2] & (v[0] | v[1]));
        uint32_t low =
            v[7] + (rotated(v[4], 6) ^ rotated(v[4], 11) ^ rotated(v[4], 25)) + chosen + round_constants[i] + words[i];
        uint32_t high = (rotated(v[0], 2) ^ rotated(v[0], 13) ^ rotated(v[0], 22)) + most;
        v[7] = v[6], v[6] = v[5], v[5] = v[4], v[4] = v[3] + low;
        v[3] = v[2], v[2] = v[1], v[1] = v[0], v[0] = high + low;
    }
    for (size_t i = 0; i < STATE_WORDS; i++) state[i] += v[i];
}

/* The last bytes are followed by a set bit, zeros, and the count of all bits. */
static void absorb_end(uint32_t state[STATE_WORDS], const uint8_t *rest, size_t rest_size, uint64_t bit_count) {
    uint8_t end[2 * BLOCK_SIZE] = {0};
    size_t size = rest_size + 1 + sizeof bit_count <= BLOCK_SIZE ? BLOCK_SIZE : sizeof end;
    if (rest_size) memcpy(end, rest, rest_size);
    end[rest_size] = 0x80;
    for (size_t i = 0; i < sizeof bit_count; i++) end[size - 1 - i] = (uint8_t)(bit_count >> 8 * i);
    for (size_t at = 0; at < size; at += BLOCK_SIZE) absorb(state, end + at);
}

wrp_sha256_text wrp_sha256_hex(wrp_bytes bytes) {
    uint32_t state[STATE_WORDS];
    memcpy(state, first_state, sizeof state);
    const uint8_t *next = bytes.data;
    for (size_t left = bytes.size / BLOCK_SIZE; left; left--, next += BLOCK_SIZE) absorb(state, next);
    absorb_end(state, next, bytes.size % BLOCK_SIZE, (uint64_t)bytes.size * 8);
    wrp_sha256_text text = {{0}};
    for (size_t i = 0; i < sizeof text.digits - 1; i++)
        text.digits[i] = "0123456789abcdef"[state[i / 8] >> (28 - 4 * (i % 8)) & 15];
    return text;
}
