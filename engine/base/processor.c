#include "engine/base/processor.h"

#include <sched.h>

uint32_t wrp_processor_vector_bits(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f")) return 512;
    if (__builtin_cpu_supports("avx2")) return 256;
#endif
    return WRP_PLAIN_VECTOR_BITS;
}

uint32_t wrp_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}
