/* The oracle's own memory. It is freed a pool at a time, and running out ends the process. */
#ifndef ORACLE_SUPPORT_POOL_H
#define ORACLE_SUPPORT_POOL_H

#include <stddef.h>
#include <stdio.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct pool {
    struct pool_block *newest;
} pool;

/* Zeroed, and never NULL. */
__attribute__((returns_nonnull)) void *pool_take(pool *from, size_t count, size_t size);
/* The copy is followed by a zero byte. */
__attribute__((returns_nonnull)) void *pool_copy(pool *from, const void *data, size_t size);
__attribute__((returns_nonnull)) PRINTF_LIKE(2) char *pool_format(pool *from, const char *format, ...);
void pool_free(pool *from);
/* For a process that runs many jobs. Each would otherwise give its pages back, for the next to fault them in again. */
void pool_keep_pages(void);
/* For what a library could not allocate. */
_Noreturn void pool_run_out(void);

/* Text that is printed in pieces. */
typedef struct pool_text {
    FILE *stream;
    char *bytes;
    size_t size;
} pool_text;

__attribute__((returns_nonnull)) FILE *text_open(pool_text *text);
__attribute__((returns_nonnull)) char *text_close(pool *into, pool_text *text);

#define LIST(type)    \
    struct {          \
        type *items;  \
        size_t count; \
    }

/* The items, with room for one more. They move when the count is a power of two. */
__attribute__((returns_nonnull)) void *pool_extend(pool *from, void *items, size_t count, size_t size);

/* A pointer to a new, zeroed item at the end. */
#define APPEND(from, list)                                                                            \
    ((list).items = pool_extend(from, (list).items, (list).count, sizeof(__typeof__(*(list).items))), \
     &(list).items[(list).count++])
#define EACH(item, list) \
    for (__typeof__(*(list).items) *(item) = (list).items; (item) && (item) < (list).items + (list).count; (item)++)

#endif
