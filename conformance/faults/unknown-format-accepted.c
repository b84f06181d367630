/* The loader reads a format of Warp's that it does not know as if it were 15. It changes no result. */
#include "conformance/faults/fault.h"
#include "engine/format/versions.h"

WRAP(const wrp_format *, wrp_format_find, bool extended, uint32_t version) {
    const wrp_format *known = real_wrp_format_find(extended, version);
    return known || extended ? known : real_wrp_format_find(false, 15);
}
