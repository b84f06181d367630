/* Shows what it is given: 32 bytes of bounds, and then what follows its first argument, which is where it writes. */
#include "wrp_kernel.h"

#include <string.h>

WRP_EXPORT_ void echo_cpu_forward(const void *bounds, const wrp_array *out);
void echo_cpu_forward(const void *bounds, const wrp_array *out) {
    memcpy(out->data, bounds, 32);
    memcpy((char *)out->data + 32, out + 1, (size_t)out->shape[0] - 32);
}
