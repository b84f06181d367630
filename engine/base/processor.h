/* What this machine offers to the engine's own loops. */
#ifndef WRP_BASE_PROCESSOR_H
#define WRP_BASE_PROCESSOR_H

#include <stdint.h>

enum {
    WRP_PLAIN_VECTOR_BITS = 128 /* SSE2 and NEON, which every x86-64 and AArch64 processor has */
};

/* 512 with AVX-512, 256 with AVX2, and otherwise 128. */
uint32_t wrp_processor_vector_bits(void);
/* How many processors the calling thread may run on. */
uint32_t wrp_processor_count(void);

#endif
