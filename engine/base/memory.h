/* All memory comes from a wrp_allocator: single blocks, growing lists, and arenas that are freed as a whole. */
#ifndef WRP_BASE_MEMORY_H
#define WRP_BASE_MEMORY_H

#include "engine/base/error.h"

/* The caller's allocator, or for NULL the C library's. */
WRP_MUST_USE wrp_status wrp_allocator_choose(const wrp_allocator *given, wrp_allocator *out, wrp_error *err);

/* Not zeroed. A size of 0 still gives a block. */
void *wrp_block_create(const wrp_allocator *allocator, size_t size, size_t alignment);
void *wrp_block_create_aligned_zero(const wrp_allocator *allocator, size_t size, size_t alignment);
void *wrp_block_create_zero(const wrp_allocator *allocator, size_t size);
void wrp_block_destroy(const wrp_allocator *allocator, void *block, size_t size);
/* All of this part of a block is about to be written, so its pages may as well come all at once. */
void wrp_block_expect_writes(const wrp_allocator *allocator, void *part, size_t size);

#define WRP_LIST(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define WRP_EACH(item, list) \
    for (__typeof__(*(list).items) *(item) = (list).items; (item) && (item) < (list).items + (list).count; (item)++)

bool wrp_list_grow(const wrp_allocator *allocator, void *items, size_t *capacity, size_t count, size_t more,
                   size_t item_size);

/* Both are false when memory runs out, and leave the list as it was. */
#define WRP_LIST_RESERVE(allocator, list, more) \
    wrp_list_grow(allocator, &(list).items, &(list).capacity, (list).count, more, sizeof(__typeof__(*(list).items)))
#define WRP_LIST_PUSH(allocator, list, ...) \
    (WRP_LIST_RESERVE(allocator, list, 1) && ((list).items[(list).count] = (__VA_ARGS__), ++(list).count))
#define WRP_LIST_DESTROY(allocator, list) \
    wrp_block_destroy(allocator, (list).items, (list).capacity * sizeof(__typeof__(*(list).items)))
#define WRP_LIST_SORT(list, compare) \
    ((list).count ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), compare) : (void)0)

typedef struct wrp_arena {
    wrp_allocator allocator;
    struct wrp_chunk *chunks;
    size_t used;
} wrp_arena;

/* Zeroed, aligned to 16, and never moved. NULL when memory runs out or the size overflows. */
void *wrp_arena_take(wrp_arena *arena, size_t count, size_t item_size);
/* The copy is followed by a zero byte. */
void *wrp_arena_copy(wrp_arena *arena, const void *data, size_t size);
WRP_PRINTF(2) char *wrp_arena_format(wrp_arena *arena, const char *format, ...);
void wrp_arena_deinit(wrp_arena *arena);

#endif
