#include "engine/base/memory.h"

#include "engine/base/checked.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* before glibc 2.35 */
#endif

enum {
    BLOCK_ALIGNMENT = 16,
    FIRST_CHUNK_SIZE = 1024,
    LARGEST_CHUNK_SIZE = 1 << 20,
    MAPPED_SIZE = 32 << 20,
    LARGEST_PAGE = 64 << 10
};

/* A mapped block is zero without being touched, so a small file cannot fill the machine by naming large regions. */
static void *libc_allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    void *block;
    if (size < MAPPED_SIZE) return posix_memalign(&block, alignment, size) == 0 ? block : NULL;
    block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? NULL : block;
}

static void libc_free(void *user, void *block, size_t size) {
    (void)user;
    if (size < MAPPED_SIZE)
        free(block);
    else
        munmap(block, size);
}

wrp_status wrp_allocator_choose(const wrp_allocator *given, wrp_allocator *out, wrp_error *err) {
    *out = given ? *given : (wrp_allocator){.allocate = libc_allocate, .free = libc_free};
    if (!out->allocate || !out->free) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the allocator lacks a function");
    return WRP_OK;
}

void *wrp_block_create(const wrp_allocator *allocator, size_t size, size_t alignment) {
    if (size > PTRDIFF_MAX) return NULL;
    return allocator->allocate(allocator->user, WRP_MAX(size, 1), WRP_MAX(alignment, BLOCK_ALIGNMENT));
}

void *wrp_block_create_aligned_zero(const wrp_allocator *allocator, size_t size, size_t alignment) {
    void *block = wrp_block_create(allocator, size, alignment);
    bool is_mapped = allocator->allocate == libc_allocate && size >= MAPPED_SIZE;
    return block && !is_mapped ? memset(block, 0, size) : block;
}

void *wrp_block_create_zero(const wrp_allocator *allocator, size_t size) {
    return wrp_block_create_aligned_zero(allocator, size, BLOCK_ALIGNMENT);
}

void wrp_block_destroy(const wrp_allocator *allocator, void *block, size_t size) {
    if (block) allocator->free(allocator->user, block, WRP_MAX(size, 1));
}

/* Only advice, which an older kernel refuses. A caller's allocator may have its own ideas about pages. Huge pages would
 * be quicker on some machines, and are five times slower in a virtual one whose host takes back free memory. */
void wrp_block_expect_writes(const wrp_allocator *allocator, void *part, size_t size) {
    if (allocator->allocate != libc_allocate || size < LARGEST_PAGE) return;
    size_t page_size = (size_t)getpagesize(), front = -(uintptr_t)part & (page_size - 1);
    madvise((uint8_t *)part + front, (size - front) & ~(page_size - 1), MADV_POPULATE_WRITE);
}

bool wrp_list_grow(const wrp_allocator *allocator, void *items, size_t *capacity, size_t count, size_t more,
                   size_t item_size) {
    if (more <= *capacity - count) return true;
    uint64_t wanted, size;
    if (!wrp_add(count, more, &wanted)) return false;
    wanted = WRP_MAX(wanted, WRP_MAX(2 * *capacity, 4));
    void *grown = wrp_mul(wanted, item_size, &size) ? wrp_block_create(allocator, size, BLOCK_ALIGNMENT) : NULL;
    if (!grown) return false;
    wrp_block_expect_writes(allocator, grown, count * item_size);
    void *old;
    memcpy(&old, items, sizeof old);
    if (count) memcpy(grown, old, count * item_size);
    wrp_block_destroy(allocator, old, *capacity * item_size);
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

struct wrp_chunk {
    struct wrp_chunk *older;
    size_t size;
    _Alignas(BLOCK_ALIGNMENT) uint8_t bytes[];
};

void *wrp_arena_take(wrp_arena *arena, size_t count, size_t item_size) {
    uint64_t size;
    if (!wrp_mul(count, item_size, &size) || size > PTRDIFF_MAX) return NULL;
    size = wrp_align_up(size, BLOCK_ALIGNMENT);
    if (!arena->chunks || size > arena->chunks->size - arena->used) {
        size_t usual = arena->chunks ? WRP_MIN(2 * arena->chunks->size, LARGEST_CHUNK_SIZE) : FIRST_CHUNK_SIZE;
        size_t chunk_size = WRP_MAX(size, usual);
        struct wrp_chunk *chunk = wrp_block_create(&arena->allocator, sizeof *chunk + chunk_size, BLOCK_ALIGNMENT);
        if (!chunk) return NULL;
        wrp_block_expect_writes(&arena->allocator, chunk->bytes, chunk_size);
        chunk->older = arena->chunks;
        chunk->size = chunk_size;
        arena->chunks = chunk;
        arena->used = 0;
    }
    void *taken = arena->chunks->bytes + arena->used;
    arena->used += size;
    return memset(taken, 0, size);
}

void *wrp_arena_copy(wrp_arena *arena, const void *data, size_t size) {
    void *copy = size < SIZE_MAX ? wrp_arena_take(arena, size + 1, 1) : NULL;
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *wrp_arena_format(wrp_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *text = length < 0 ? NULL : wrp_arena_take(arena, (size_t)length + 1, 1);
    if (!text) return NULL;
    va_start(args, format);
    vsnprintf(text, (size_t)length + 1, format, args);
    va_end(args);
    return text;
}

void wrp_arena_deinit(wrp_arena *arena) {
    while (arena->chunks) {
        struct wrp_chunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        wrp_block_destroy(&arena->allocator, chunk, sizeof *chunk + chunk->size);
    }
}
