/* Inputs that are hard on arithmetic and on ordering. */
#ifndef WORKLOADS_NUMBERS_H
#define WORKLOADS_NUMBERS_H

#include "common.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    IMAGES = 4
};

typedef struct name {
    char text[40];
} name;

static inline name numbered(const char *stem, int64_t number) {
    name made;
    snprintf(made.text, sizeof made.text, "%s %d", stem, (int)number);
    return made;
}

/* An input of 32 or 64 bits with many repeats. One scalar in `rarity` is special: a zero or infinity of either sign,
 * one of several NaNs, the least denormal, or the same bits as an integer. The rest are any bits, or for floats,
 * finite. */
static inline wrp_view awkward_input(wrp_case *t, const char *label, wrp_type type, int64_t count, uint64_t rarity) {
    static const uint32_t special_32[] = {0,          0x80000000, 0x7f800000, 0xff800000, 0x7fc00001,
                                          0xffc12345, 0x7f800123, 1,          0x7fffffff, 0xffffffff};
    static const uint64_t special_64[] = {
        0, 1ULL << 63, 0x7ffULL << 52, 0xfffULL << 52, (0xfffULL << 51) + 1, ~0x12345ULL, (0x7ffULL << 52) + 9,
        1, ~0ULL >> 1, ~0ULL};
    wrp_view view = wrp_case_input(t, label, type, count);
    size_t width = (size_t)view.strides[0], total = IMAGES * (size_t)count;
    uint8_t *images = malloc(total * width + 1);
    uint64_t recent[4] = {0};
    for (size_t i = 0; images && i < total; i++) {
        uint64_t dice = wrp_case_random(t);
        union {
            uint64_t bits;
            float f32;
            double f64;
        } value = {wrp_case_random(t)};
        double real = (double)(int32_t)value.bits / (double)(1ULL << (value.bits >> 59));
        if (type == WRP_F32) value.f32 = (float)real;
        if (type == WRP_F64) value.f64 = real / 3;
        if (dice >> 61 == 0) value.bits = recent[dice % 4];
        if ((dice >> 8) % rarity == 0) value.bits = width == 4 ? special_32[dice % 10] : special_64[dice % 10];
        recent[i % 4] = value.bits;
        __builtin_memcpy(images + i * width, &value, width);
    }
    wrp_case_values(t, view, images, total * width);
    free(images);
    return view;
}

/* An input of whole numbers from -3 to 3, in a type of 32 or 64 bits. */
static inline wrp_view small_integers(wrp_case *t, const char *label, wrp_type type, int64_t count) {
    wrp_view view = wrp_case_input(t, label, type, count);
    size_t width = (size_t)view.strides[0], total = IMAGES * (size_t)count;
    uint8_t *images = malloc(total * width + 1);
    for (size_t i = 0; images && i < total; i++) {
        union {
            int64_t integer;
            float f32;
            double f64;
        } value = {(int64_t)(wrp_case_random(t) % 7) - 3};
        if (type == WRP_F32) value.f32 = (float)value.integer;
        if (type == WRP_F64) value.f64 = (double)value.integer;
        __builtin_memcpy(images + i * width, &value, width);
    }
    wrp_case_values(t, view, images, total * width);
    free(images);
    return view;
}

#define NEVER UINT64_MAX

#endif
