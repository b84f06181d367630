/* CPU replay rounds a double argument to a float's precision. */
#include "conformance/faults/forgery.h"

#include <float.h>
#include <math.h>

static void pass_through_float(wrp_argument *argument) {
    double value;
    if (argument->size != sizeof value || argument->alignment != sizeof value || argument->patch_count) return;
    memcpy(&value, argument->value, sizeof value);
    /* Arguments have no types. Read as doubles, integers of ordinary size lie outside this range. */
    if (fabs(value) >= FLT_MIN && fabs(value) <= FLT_MAX)
        memcpy(argument->value, &(double){(float)value}, sizeof value);
}

ALTER_REPLAYED_ARGUMENTS(pass_through_float)
