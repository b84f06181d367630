#include "oracle/support/escape.h"

#include <stdlib.h>
#include <string.h>

/* The size of the UTF-8 character at the front, or 0 if it is not one. The C library decodes only in the locale. */
static size_t read_character(const char *text, uint32_t *code) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0];
    if (*code < 0x80) return 1;
    size_t size = *code >= 0xf8 ? 0 : *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : *code >= 0xc0 ? 2 : 0;
    *code &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    return *code < lowest[size] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000) ? 0 : size;
}

/* What commands a terminal, breaks a line, or changes the direction of the text around it; and what XML forbids. */
static bool is_control(uint32_t code) {
    static const uint32_t ranges[][2] = {{0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},   {0x200e, 0x200f},
                                         {0x2028, 0x202e}, {0x2066, 0x206f}, {0xfeff, 0xfeff}, {0xfffe, 0xffff}};
    for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[i][0]; i++)
        if (code <= ranges[i][1]) return true;
    return false;
}

static char *escaped(pool *memory, const char *text, bool controls_too) {
    char *result = pool_take(memory, strlen(text) + 1, 4), *end = result;
    for (size_t size; *text; text += size ? size : 1) {
        uint32_t code;
        size = read_character(text, &code);
        if (size && !(controls_too && is_control(code)))
            end = mempcpy(end, text, size);
        else if (size && code > UINT8_MAX)
            end += snprintf(end, sizeof "\\u0000", "\\u%04x", (uint16_t)code);
        else
            end += snprintf(end, sizeof "\\x00", "\\x%02x", size ? (uint8_t)code : (uint8_t)*text);
    }
    return result;
}

char *printable(pool *memory, const char *text) {
    return escaped(memory, text, true);
}

json_t *json_text(const char *text) {
    json_t *value = json_string(text);
    if (value) return value;
    pool memory = {0};
    value = json_string(escaped(&memory, text, false));
    pool_free(&memory);
    return value;
}

typedef struct json_output {
    FILE *file;
    int indent;
} json_output;

/* Jansson leaves DEL as it is. Neither that nor a newline is ever part of a longer token. */
static int write_piece(const char *text, size_t size, void *user) {
    const json_output *out = user;
    for (const char *at = text; at < text + size; at++)
        if (*at == 0x7f)
            fputs("\\u007F", out->file);
        else if (*at == '\n')
            fprintf(out->file, "\n%*s", out->indent, "");
        else
            putc(*at, out->file);
    return 0;
}

void write_json(FILE *file, const json_t *value, int indent) {
    if (json_dump_callback(value, write_piece, &(json_output){file, indent},
                           JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY) != 0)
        pool_run_out();
}

const char *shell_word(pool *memory, const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:=@";
    if (*text && !text[strspn(text, plain)]) return text;
    bool can_be_shown = strcmp(printable(memory, text), text) == 0;
    char *quoted = pool_take(memory, strlen(text) + 1, 4), *end = stpcpy(quoted, can_be_shown ? "'" : "$'");
    for (; *text; text++)
        if (!can_be_shown && !strchr(plain, *text))
            end += snprintf(end, sizeof "\\000", "\\%03o", (uint8_t)*text);
        else
            end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return quoted;
}

const char *shell_path(pool *memory, const char *path) {
    return shell_word(memory, *path == '-' ? pool_format(memory, "./%s", path) : path);
}
