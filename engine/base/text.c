#include "engine/base/text.h"

#include <stdio.h>
#include <string.h>

/* The size of the character at the front, or 0 if it is not one. The C library decodes only in the host's locale. */
static size_t decode(const uint8_t *text, size_t size, uint32_t *code) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = text[0];
    if (text[0] < 0x80) return text[0] != 0;
    size_t length = text[0] >= 0xf8 ? 0 : text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : text[0] >= 0xc0 ? 2 : 0;
    if (!length || length > size) return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    return *code < lowest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000) ? 0 : length;
}

size_t wrp_text_valid_size(wrp_bytes text) {
    size_t at = 0;
    uint32_t code;
    for (size_t step; at < text.size && (step = decode((const uint8_t *)text.data + at, text.size - at, &code));)
        at += step;
    return at;
}

static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

/* Line separators, and what changes the direction of the text after it. */
static bool moves_text(uint32_t code) {
    return code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void wrp_text_escape(char *out, size_t capacity, const char *text) {
    size_t used = 0;
    for (const uint8_t *at = (const uint8_t *)text, *end = at + strlen(text); at < end;) {
        uint32_t code;
        size_t step = decode(at, (size_t)(end - at), &code), size = step;
        char escape[16];
        const void *piece = at;
        if (!step || is_control(code) || moves_text(code)) {
            if (!step) code = *at, step = 1;
            size = (size_t)snprintf(escape, sizeof escape, code > 0xff ? "\\u%04x" : "\\x%02x", code);
            piece = escape;
        }
        if (size >= capacity - used) break;
        for (size_t i = 0; i < size; i++) out[used++] = ((const char *)piece)[i];
        at += step;
    }
    out[used] = '\0';
}
