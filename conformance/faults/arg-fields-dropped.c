/* CPU replay passes an array without its flags, so a backward kernel clears a gradient that it was asked to retain. */
#include "conformance/faults/forgery.h"
#include "wrp_kernel.h"

static void drop_flags(wrp_argument *argument) {
    bool is_array = argument->size == sizeof(wrp_array) && argument->patch_count == 2 &&
                    argument->patches[1].at == offsetof(wrp_array, grad);
    if (is_array) memset(argument->value + offsetof(wrp_array, flags), 0, sizeof(uint16_t));
}

ALTER_REPLAYED_ARGUMENTS(drop_flags)
