/* SHA-256, by which Warp's files name their CUDA modules. Ours use digest.h. */
#ifndef WRP_BASE_SHA256_H
#define WRP_BASE_SHA256_H

#include "wrp.h"

typedef struct wrp_sha256_text {
    char digits[65]; /* in lower case */
} wrp_sha256_text;

wrp_sha256_text wrp_sha256_hex(wrp_bytes bytes);

#endif
