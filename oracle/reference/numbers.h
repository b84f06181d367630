/* Scalars of 4 or 8 bytes, and arithmetic that says which of two NaNs survives. */
#ifndef ORACLE_REFERENCE_NUMBERS_H
#define ORACLE_REFERENCE_NUMBERS_H

#include "wrp.h"

#include <math.h>
#include <string.h>

typedef union number {
    uint64_t bits;
    float f32;
    double f64;
} number;

static inline size_t width_of(wrp_type type) {
    return type == WRP_I32 || type == WRP_F32 ? 4 : 8;
}

static inline number get(const uint8_t *at, wrp_type type) {
    number value = {0};
    memcpy(&value, at, width_of(type));
    return value;
}

static inline void put(uint8_t *at, wrp_type type, number value) {
    memcpy(at, &value, width_of(type));
}

/* Rounded to the type. If `a` is a NaN, the result is that one, made quiet. */
static inline number combine(wrp_type type, number a, char how, number b) {
    if (type == WRP_F32 && isnan(a.f32)) return (number){.bits = a.bits | UINT64_C(1) << 22};
    if (type == WRP_F64 && isnan(a.f64)) return (number){.bits = a.bits | UINT64_C(1) << 51};
    if (type == WRP_F32)
        a.f32 = how == '+' ? a.f32 + b.f32 : a.f32 * b.f32;
    else if (type == WRP_F64)
        a.f64 = how == '+' ? a.f64 + b.f64 : a.f64 * b.f64;
    else
        a.bits += b.bits;
    return a;
}

#endif
