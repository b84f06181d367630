/* An instruction that no processor has stands in for one that this processor lacks. */
#include "wrp_kernel.h"

#include <signal.h>
#include <stdlib.h>

static void be_illegal(void) {
#ifdef __x86_64__
    __asm__ volatile("ud2");
#else
    __asm__ volatile(".word 0");
#endif
}

__attribute__((constructor)) static void be_illegal_while_loading(void) {
    if (getenv("ILLEGAL_WHILE_LOADING")) be_illegal();
}

/* It counts down, and fails when it gets to 0. From a negative start it raises SIGTERM. */
WRP_KERNEL(fuse, 1, (wrp_array, left)) {
    if (WRP_AT(int32_t, left, 0) < 0) raise(SIGTERM);
    if (--WRP_AT(int32_t, left, 0) == 0) be_illegal();
}
