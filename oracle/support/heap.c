#include "oracle/support/heap.h"

#include "oracle/support/isolate.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum {
    GUARD_SIZE = 256,
    PLACE_PERIOD = 2 * GUARD_SIZE,
    FREED = 0xdd
};

/* It is followed by a guard, the caller's bytes and a second guard. Its size keeps those bytes aligned. */
typedef struct header {
    _Alignas(GUARD_SIZE) TAILQ_ENTRY(header) link;
    void *from_malloc;
    size_t size;
    const char *name;
    bool freed;
} header;

TAILQ_HEAD(header_queue, header);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct header_queue live = TAILQ_HEAD_INITIALIZER(live), held_back = TAILQ_HEAD_INITIALIZER(held_back);
static size_t bytes_held_back, bytes_live, most_held_back = 64 << 20;
static uint8_t guard = 0xfd, fresh = 0xcd;
static uintptr_t place; /* of each block within a period */
static bool reuses;
static _Thread_local size_t allocation_count;

void heap_reuse_freed(bool from_now_on) {
    reuses = from_now_on;
}

void heap_hold_back(size_t most_bytes) {
    most_held_back = most_bytes;
}

size_t heap_live_bytes(void) {
    return bytes_live;
}

size_t heap_allocation_count(void) {
    return allocation_count;
}

static uint8_t *bytes_of(header *block) {
    return (uint8_t *)(block + 1) + GUARD_SIZE;
}

static size_t whole_size(size_t size) {
    return sizeof(header) + GUARD_SIZE + size + GUARD_SIZE;
}

static bool all_equal(const uint8_t *bytes, size_t size, uint8_t value) {
    return !size || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void check_block(header *block, const char *when) {
    const uint8_t *bytes = bytes_of(block);
    const char *fault = NULL;
    if (!all_equal(bytes - GUARD_SIZE, GUARD_SIZE, guard)) fault = "the guard bytes before";
    if (!all_equal(bytes + block->size, GUARD_SIZE, guard)) fault = "the guard bytes after";
    if (block->freed && !all_equal(bytes, block->size, FREED)) fault = "the freed memory of";
    if (fault)
        job_fail_as(FAIL_STRAY_WRITE, "%s: something wrote to %s %s%s%s (%zu bytes)", when, fault,
                    block->name ? "'" : "a block", block->name ? block->name : "", block->name ? "'" : "", block->size);
}

static void let_go_down_to(size_t most_bytes) {
    while (bytes_held_back > most_bytes) {
        header *oldest = TAILQ_FIRST(&held_back);
        check_block(oldest, "some time after it was freed"); // NOLINT(clang-analyzer-unix.Malloc): see TAILQ_REMOVE
        TAILQ_REMOVE(&held_back, oldest, link);
        bytes_held_back -= whole_size(oldest->size);
        free(oldest->from_malloc);
    }
}

void heap_forget_freed(void) {
    let_go_down_to(0);
}

void heap_vary(uint8_t variant) {
    guard = (uint8_t)(0xfd + 0x41 * variant);
    fresh = (uint8_t)(0xcd + 0x2b * variant);
    place = variant % 2 ? GUARD_SIZE : 0;
}

static header *take_back_freed(size_t size) {
    header *block;
    pthread_mutex_lock(&lock);
    TAILQ_FOREACH_REVERSE(block, &held_back, header_queue, link) {
        if (block->size != size) continue;
        check_block(block, "some time after it was freed");
        TAILQ_REMOVE(&held_back, block, link);
        bytes_held_back -= whole_size(size);
        break;
    }
    pthread_mutex_unlock(&lock);
    return block;
}

/* posix_memalign would leave a splinter on either side, and take twice as long. */
static header *new_block(size_t size) {
    uint8_t *room = size > PTRDIFF_MAX ? NULL : malloc(whole_size(size) + PLACE_PERIOD);
    if (!room) return NULL;
    header *block = (header *)(room + ((place - (uintptr_t)room) % PLACE_PERIOD));
    block->from_malloc = room;
    return block;
}

static void *allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    allocation_count++;
    header *block = reuses ? take_back_freed(size) : NULL;
    if (alignment > GUARD_SIZE) job_fail("the engine asked for an alignment of %zu", alignment);
    if (!block) block = new_block(size);
    if (!block) return NULL;
    *block = (header){.from_malloc = block->from_malloc, .size = size};
    memset(block + 1, guard, whole_size(size) - sizeof *block);
    memset(bytes_of(block), fresh, size);
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&live, block, link);
    bytes_live += size;
    pthread_mutex_unlock(&lock);
    return bytes_of(block);
}

static void give_back(void *user, void *bytes, size_t size) {
    (void)user;
    header *block = (header *)((uint8_t *)bytes - GUARD_SIZE) - 1;
    if (block->freed) job_fail_as(FAIL_STRAY_WRITE, "a block of %zu bytes was freed twice", block->size);
    if (block->size != size)
        job_fail_as(FAIL_STRAY_WRITE, "a block of %zu bytes was freed as one of %zu", block->size, size);
    block->freed = true;
    memset(bytes, FREED, size);
    pthread_mutex_lock(&lock);
    let_go_down_to(most_held_back);
    TAILQ_REMOVE(&live, block, link);
    bytes_live -= size;
    TAILQ_INSERT_TAIL(&held_back, block, link);
    bytes_held_back += whole_size(size);
    pthread_mutex_unlock(&lock);
}

const wrp_allocator guarded_allocator = {.allocate = allocate, .free = give_back};

void *heap_allocate(size_t size) {
    void *bytes = allocate(NULL, size, 1);
    if (!bytes) job_fail("out of memory for %zu bytes", size);
    return bytes;
}

void heap_free(void *block, size_t size) {
    give_back(NULL, block, size);
}

void heap_label(const void *bytes, const char *name) {
    header *block;
    pthread_mutex_lock(&lock);
    TAILQ_FOREACH_REVERSE(block, &live, header_queue, link) {
        if (bytes_of(block) != bytes) continue;
        block->name = name;
        break;
    }
    pthread_mutex_unlock(&lock);
}

void heap_check(const char *when) {
    header *block;
    pthread_mutex_lock(&lock);
    TAILQ_FOREACH(block, &live, link) check_block(block, when);
    TAILQ_FOREACH(block, &held_back, link) check_block(block, when);
    pthread_mutex_unlock(&lock);
}

void heap_check_empty(void) {
    size_t count = 0, size = 0;
    header *block;
    heap_check("at the end");
    TAILQ_FOREACH(block, &live, link) count++, size += block->size;
    if (count) job_fail_as(FAIL_LEAK, "%zu blocks, %zu bytes in all, outlive the device", count, size);
}
