#include "engine/base/digest.h"

#include <inttypes.h>
#include <stdio.h>

/* Compiled in, so that libwrp needs only the C library to load. */
#define XXH_INLINE_ALL
#include <xxhash.h>

wrp_digest wrp_digest_of(wrp_bytes bytes, uint64_t seed) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
    return (wrp_digest){hash.high64, hash.low64};
}

wrp_digest_text wrp_digest_hex(wrp_digest digest) {
    wrp_digest_text text;
    snprintf(text.digits, sizeof text.digits, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
    return text;
}

_Static_assert(sizeof(XXH3_state_t) <= sizeof(wrp_digester), "the state must fit");

void wrp_digester_init(wrp_digester *digester) {
    XXH3_INITSTATE((XXH3_state_t *)digester);
    XXH3_128bits_reset((XXH3_state_t *)digester);
}

void wrp_digester_add(wrp_digester *digester, wrp_bytes piece) {
    XXH3_128bits_update((XXH3_state_t *)digester, piece.data, piece.size);
}

wrp_digest wrp_digester_result(const wrp_digester *digester) {
    XXH128_hash_t hash = XXH3_128bits_digest((const XXH3_state_t *)digester);
    return (wrp_digest){hash.high64, hash.low64};
}
