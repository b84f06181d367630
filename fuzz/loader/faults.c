#include "fuzz/loader/faults.h"

#include "engine/format/regions.h"
#include "fuzz/support/target.h"

#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* No input is a thousandth of this, so a larger request trusted a count before checking it. */
    LARGEST_BLOCK = 64 << 20,
    POISONED_SIZE = 32
};

typedef struct countdown {
    unsigned calls_left; /* 0 if none is to fail */
    bool fired;
} countdown;

static countdown allocations, transfers;
static bool persistent;
static size_t live_blocks, live_bytes;
/* Each load and save takes a block of WRP_PIECE_SIZE, which ASan would map and unmap. One is kept, poisoned. */
static void *spare_piece;

void faults_begin(const choices *chosen, step which) {
    if (which != chosen->failing_step) return;
    allocations.calls_left = chosen->failing_allocation;
    transfers.calls_left = chosen->failing_io;
    persistent = chosen->failures_persist & 1;
}

faults_met faults_end(void) {
    faults_met met = {allocations.fired, transfers.fired};
    allocations = transfers = (countdown){0};
    return met;
}

static bool is_due(countdown *calls) {
    if (!calls->calls_left || --calls->calls_left) return false;
    calls->calls_left = persistent;
    return calls->fired = true;
}

/* ---- Memory ---- */

static void *allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    FUZZ_REQUIRE(size && size <= LARGEST_BLOCK, "the engine asks for a block of %zu bytes", size);
    if (is_due(&allocations)) return NULL;
    live_blocks++;
    live_bytes += size;
    void *block = spare_piece;
    if (block && size == WRP_PIECE_SIZE && (uintptr_t)block % alignment == 0) {
        ASAN_UNPOISON_MEMORY_REGION(block, size);
        spare_piece = NULL;
        return block;
    }
    FUZZ_REQUIRE(posix_memalign(&block, alignment, size) == 0, "no block of %zu bytes, aligned to %zu", size,
                 alignment);
    return block;
}

static void release(void *user, void *block, size_t size) {
    (void)user;
    live_blocks--;
    live_bytes -= size;
    if (spare_piece || size != WRP_PIECE_SIZE) {
        free(block);
        return;
    }
    ASAN_POISON_MEMORY_REGION(block, size);
    spare_piece = block;
}

const wrp_allocator faulty_allocator = {.allocate = allocate, .free = release};

void require_no_leak(void) {
    FUZZ_REQUIRE(!live_blocks && !live_bytes, "%zu blocks and %zu bytes were not given back", live_blocks, live_bytes);
}

/* An arena seldom needs a new chunk, and inside one ASan sees no bounds. So each piece may fail, and has a red zone. */
FUZZ_WRAP(wrp_arena_take);
void *wrapped_wrp_arena_take(wrp_arena *arena, size_t count, size_t item_size) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > LARGEST_BLOCK)
        return real_wrp_arena_take(arena, count, item_size);
    uint8_t *piece = is_due(&allocations) ? NULL : real_wrp_arena_take(arena, size + POISONED_SIZE, 1);
    if (piece) ASAN_POISON_MEMORY_REGION(piece + size, POISONED_SIZE);
    return piece;
}

FUZZ_WRAP(wrp_arena_copy);
void *wrapped_wrp_arena_copy(wrp_arena *arena, const void *data, size_t size) {
    if (size > LARGEST_BLOCK) return real_wrp_arena_copy(arena, data, size);
    void *copy = wrapped_wrp_arena_take(arena, size + 1, 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

/* ---- I/O ---- */

static bool io_fails(void) {
    if (!is_due(&transfers)) return false;
    errno = EIO;
    return true;
}

/* Above the C library, so that a file in memory fails as one on a disk would. */
FUZZ_WRAP(wrp_source_read);
wrp_status wrapped_wrp_source_read(const wrp_source *source, uint64_t offset, void *data, size_t size, wrp_error *err) {
    FUZZ_REQUIRE(offset <= source->size && size <= source->size - offset, "a read runs past the end of the file");
    return io_fails() ? wrp_fail_errno(err, "read", "the file") : real_wrp_source_read(source, offset, data, size, err);
}

FUZZ_WRAP(fopen);
FILE *wrapped_fopen(const char *path, const char *mode) {
    return io_fails() ? NULL : real_fopen(path, mode);
}

FUZZ_WRAP(fwrite);
size_t wrapped_fwrite(const void *data, size_t size, size_t count, FILE *stream) {
    return stream != stderr && io_fails() ? 0 : real_fwrite(data, size, count, stream);
}

FUZZ_WRAP(mkdir);
int wrapped_mkdir(const char *path, mode_t mode) {
    return io_fails() ? -1 : real_mkdir(path, mode);
}

FUZZ_WRAP(rename);
int wrapped_rename(const char *from, const char *to) {
    return io_fails() ? -1 : real_rename(from, to);
}

/* Nothing here has to outlast a power cut. The engine rightly ignores a folder's failure, so only a file's is made. */
FUZZ_WRAP(fsync);
int wrapped_fsync(int descriptor) {
    struct stat about;
    return transfers.calls_left && fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) && io_fails() ? -1 : 0;
}
