/* A 128-bit digest of contents (XXH3). It tells contents apart; it does not resist forgery. */
#ifndef WRP_BASE_DIGEST_H
#define WRP_BASE_DIGEST_H

#include "wrp.h"

typedef struct wrp_digest {
    uint64_t high, low;
} wrp_digest;

typedef struct wrp_digest_text {
    char digits[33];
} wrp_digest_text;

wrp_digest wrp_digest_of(wrp_bytes bytes, uint64_t seed);
wrp_digest_text wrp_digest_hex(wrp_digest digest);

#endif
