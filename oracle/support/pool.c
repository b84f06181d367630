#include "oracle/support/pool.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_KEPT_BLOCK = 16 << 20
};

struct pool_block {
    struct pool_block *older;
    _Alignas(max_align_t) char bytes[];
};

void pool_run_out(void) {
    fputs("wrp: out of memory\n", stderr);
    exit(2);
}

void *pool_take(pool *from, size_t count, size_t size) {
    struct pool_block *block = !size || count < PTRDIFF_MAX / size ? calloc(1, sizeof *block + count * size) : NULL;
    if (!block) pool_run_out();
    block->older = from->newest;
    from->newest = block;
    return block->bytes;
}

void *pool_copy(pool *from, const void *data, size_t size) {
    void *copy = pool_take(from, size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *pool_format(pool *from, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = pool_take(from, size + 1, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

FILE *text_open(pool_text *text) {
    text->stream = open_memstream(&text->bytes, &text->size);
    if (!text->stream) pool_run_out();
    return text->stream;
}

char *text_close(pool *into, pool_text *text) {
    if (ferror(text->stream) || fclose(text->stream) != 0) pool_run_out();
    char *kept = pool_copy(into, text->bytes, text->size);
    free(text->bytes);
    return kept;
}

void *pool_extend(pool *from, void *items, size_t count, size_t size) {
    if (count & (count - 1)) return items;
    void *larger = pool_take(from, count ? 2 * count : 1, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void pool_free(pool *from) {
    while (from->newest) {
        struct pool_block *block = from->newest;
        from->newest = block->older;
        free(block);
    }
}

void pool_keep_pages(void) {
    mallopt(M_MMAP_THRESHOLD, MOST_KEPT_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 4 * MOST_KEPT_BLOCK);
}
