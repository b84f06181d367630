#include "oracle/support/text.h"

#include <inttypes.h>
#include <string.h>

char *scalar_text(pool *memory, wrp_type type, const void *scalar) {
    union {
        uint64_t bits;
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } value = {0};
    memcpy(&value, scalar, wrp_type_size(type));
    if (type == WRP_F32) return pool_format(memory, "%.9g (0x%08" PRIx64 ")", (double)value.f32, value.bits);
    if (type == WRP_F64) return pool_format(memory, "%.17g (0x%016" PRIx64 ")", value.f64, value.bits);
    if (type == WRP_F16 || type == WRP_BF16) return pool_format(memory, "0x%04" PRIx64, value.bits);
    if (type == WRP_I8) return pool_format(memory, "%d", value.i8);
    if (type == WRP_I16) return pool_format(memory, "%d", value.i16);
    if (type == WRP_I32) return pool_format(memory, "%" PRId32, value.i32);
    if (type == WRP_I64) return pool_format(memory, "%" PRId64, value.i64);
    return pool_format(memory, "%" PRIu64, value.bits);
}

static char cell_for(size_t differing, size_t count) {
    if (!differing) return '.';
    if (differing >= count) return '#';
    return "1123456789"[differing * 10 / count];
}

scalar_difference find_difference(wrp_type type, const uint8_t *want, const uint8_t *got, const uint8_t *unspecified,
                                  size_t size) {
    if (!wrp_type_size(type) || size % wrp_type_size(type)) type = WRP_U8;
    size_t width = wrp_type_size(type), count = size / width;
    scalar_difference found = {.type = type, .scalar_count = count, .per_cell = (count + MAP_CELLS - 1) / MAP_CELLS};
    for (size_t first = 0, cell = 0; first < count; first += found.per_cell, cell++) {
        size_t end = count - first < found.per_cell ? count : first + found.per_cell, before = found.differing;
        for (size_t at = first * width; at < end * width; at += width) {
            bool differs = false;
            for (size_t k = at; k < at + width; k++) differs |= want[k] != got[k] && !(unspecified && unspecified[k]);
            if (differs && !found.differing++) found.first_byte = at;
        }
        found.map[cell] = cell_for(found.differing - before, end - first);
    }
    return found;
}

char *describe_difference(pool *memory, wrp_type type, const uint8_t *want, const uint8_t *got,
                          const uint8_t *unspecified, size_t size) {
    scalar_difference found = find_difference(type, want, got, unspecified, size);
    size_t first = found.first_byte;
    if (!found.differing) return NULL;
    return pool_format(memory, "%s[%zu] at byte %zu: want %s, got %s; %zu of %zu differ", wrp_type_name(found.type),
                       first / wrp_type_size(found.type), first, scalar_text(memory, found.type, want + first),
                       scalar_text(memory, found.type, got + first), found.differing, found.scalar_count);
}
