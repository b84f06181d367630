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

static inline bool wrp_digests_equal(wrp_digest a, wrp_digest b) {
    return a.high == b.high && a.low == b.low;
}

/* Gives the digest, with seed 0, of pieces laid end to end. */
typedef struct wrp_digester {
    _Alignas(64) uint8_t state[640];
} wrp_digester;

void wrp_digester_init(wrp_digester *digester);
void wrp_digester_add(wrp_digester *digester, wrp_bytes piece);
wrp_digest wrp_digester_result(const wrp_digester *digester);

#endif
