/* What each block holds before the capture and before each round. It is the same in every mode and process. */
#ifndef ORACLE_CASE_CONTENTS_H
#define ORACLE_CASE_CONTENTS_H

#include "oracle/case/case.h"

enum {
    BEFORE_CAPTURE = -1
};

uint64_t next_random(uint64_t *state);

/* Different in each round. As a float it is NaN in even rounds, which spreads, and a small number in odd ones, which
 * does not swallow what is added to it. */
void poison(uint8_t *bytes, size_t size, int round);

/* False if the block carries over into this round, and `bytes` was left alone. */
bool block_contents(const case_block *block, int round, uint8_t *bytes);

#endif
