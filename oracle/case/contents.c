#include "oracle/case/contents.h"

#include <math.h>
#include <string.h>

/* SplitMix64, of Steele, Lea and Flood. */
uint64_t next_random(uint64_t *state) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}

void poison(uint8_t *bytes, size_t size, int round) {
    const uint8_t word[] = {(uint8_t)(0xa5 + round), 0x5a, round % 2 ? 0x2b : 0xfb, round % 2 ? 0x40 : 0xff};
    size_t done = 0;
    for (; done + sizeof word <= size; done += sizeof word) memcpy(bytes + done, word, sizeof word);
    for (; done < size; done++) bytes[done] = word[done % sizeof word];
}

static uint64_t random_scalar(const case_block *block, uint64_t *state) {
    uint64_t bits = next_random(state);
    double value = block->low + (block->high - block->low) * ((double)(bits >> 11) * 0x1p-53);
    float single = (float)value;
    if (block->type == WRP_F64)
        memcpy(&bits, &value, sizeof value);
    else if (block->type == WRP_F32)
        memcpy(&bits, &single, sizeof single);
    else if (block->type == WRP_BOOL)
        bits &= 1;
    else if (block->type == WRP_F16 || block->type == WRP_BF16)
        bits &= 0xbfff; /* without the exponent's top bit, it is finite and below 2 */
    else if (fabs(value) < 0x1p63)
        bits = (uint64_t)((int64_t)value - ((double)(int64_t)value > value));
    return bits;
}

bool block_contents(const case_block *block, int round, uint8_t *bytes) {
    if (block->role == ROLE_STATE && round != BEFORE_CAPTURE) return false;
    if (!block->size) return true;
    if (block->role == ROLE_OUTPUT || block->role == ROLE_TEMPORARY) {
        poison(bytes, block->size, round);
    } else if (block->images.size) {
        /* An input is captured with its last image, so that the first round changes it. */
        size_t count = block->images.size / block->size;
        size_t turn = block->role == ROLE_STATE ? 0 : (count + (size_t)round) % count;
        memcpy(bytes, (const uint8_t *)block->images.data + turn * block->size, block->size);
    } else {
        uint64_t state = block->seed ^ (uint32_t)round;
        state = next_random(&state);
        /* A store of a fixed size is much quicker, and the next one overwrites what was too much. */
        size_t width = wrp_type_size(block->type), at = 0;
        for (; at + sizeof state <= block->size; at += width)
            memcpy(bytes + at, &(uint64_t){random_scalar(block, &state)}, sizeof state);
        for (; at < block->size; at += width) memcpy(bytes + at, &(uint64_t){random_scalar(block, &state)}, width);
    }
    return true;
}
