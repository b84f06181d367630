#include "wrp_kernel.h"

void nobody_defines_this(void);

WRP_KERNEL(call_out, 1) {
    nobody_defines_this();
}
