/* It shows which loaded copy of the module ran it. */
#include "wrp_kernel.h"

static int32_t calls;

WRP_KERNEL(count_calls, 1, (wrp_array, out)) {
    WRP_AT(int32_t, out, 0) = ++calls;
}
