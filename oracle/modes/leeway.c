#include "oracle/modes/leeway.h"

#include <math.h>
#include <string.h>

leeway leeway_on(const platform *on) {
    if (on->kind == ON_CPU) return BIT_FOR_BIT;
    return on->kind == ON_GPU || on->disorder ? REORDERED : NANS_ALIKE;
}

double float_at(wrp_type type, const uint8_t *scalar) {
    float single;
    double value;
    memcpy(type == WRP_F32 ? (void *)&single : (void *)&value, scalar, wrp_type_size(type));
    return type == WRP_F32 ? single : value;
}

/* Any other NaN has been moved, not made, and may as well be an integer that a kernel keeps among floats. */
static bool is_a_gpus_nan(wrp_type type, const uint8_t *scalar) {
    uint64_t bits = 0;
    memcpy(&bits, scalar, wrp_type_size(type));
    return type == WRP_F32 ? bits == INT32_MAX : bits == INT64_MAX || bits << 1 == UINT64_C(0xfff) << 52;
}

double excuse_floats(leeway allowed, wrp_type type, const uint8_t *want, const uint8_t *got, const uint8_t *slack,
                     size_t size, uint8_t *marks) {
    double largest_part = 0;
    if (allowed == BIT_FOR_BIT || (type != WRP_F32 && type != WRP_F64)) return largest_part;
    size_t width = wrp_type_size(type);
    for (size_t at = 0; at < size; at += width) {
        if (marks[at] || memcmp(want + at, got + at, width) == 0) continue;
        double wanted = float_at(type, want + at), seen = float_at(type, got + at), distance = fabs(wanted - seen);
        double most = slack && allowed == REORDERED ? float_at(WRP_F64, slack + at / width * sizeof(double)) : 0;
        bool is_near = most > 0 && isfinite(distance) && distance <= most;
        if (is_near) largest_part = fmax(largest_part, distance / most);
        if (is_near || (isnan(wanted) && is_a_gpus_nan(type, got + at))) memset(marks + at, 1, width);
    }
    return largest_part;
}

double excuse_within(const case_tolerance *stated, wrp_type type, const uint8_t *want, const uint8_t *got, size_t size,
                     uint8_t *marks) {
    double largest_part = 0;
    if (!stated->reason || (type != WRP_F32 && type != WRP_F64)) return largest_part;
    size_t width = wrp_type_size(type);
    for (size_t at = 0; at < size; at += width) {
        double wanted = float_at(type, want + at), distance = fabs(wanted - float_at(type, got + at));
        double most = stated->absolute + stated->relative * fabs(wanted);
        if (marks[at] || !isfinite(distance) || distance > most || most == 0) continue;
        largest_part = fmax(largest_part, distance / most);
        memset(marks + at, 1, width);
    }
    return largest_part;
}
