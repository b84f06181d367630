#include "fuzz/support/counted_heap.h"

#include "fuzz/support/target.h"

#include <stdlib.h>

static void *allocate(void *user, size_t size, size_t alignment) {
    counted_heap *heap = user;
    FUZZ_REQUIRE(size && alignment && !(alignment & (alignment - 1)), "asked for %zu bytes aligned to %zu", size,
                 alignment);
    heap->asked++;
    bool is_cued = heap->failing && (heap->stays_failed ? heap->asked >= heap->failing : heap->asked == heap->failing);
    if (is_cued || (heap->largest_block && size > heap->largest_block)) {
        heap->refused++;
        return NULL;
    }
    void *block;
    FUZZ_REQUIRE(posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size) == 0,
                 "asked for %zu bytes", size);
    heap->live_blocks++;
    heap->live_bytes += size;
    return block;
}

static void give_back(void *user, void *block, size_t size) {
    counted_heap *heap = user;
    heap->live_blocks--;
    heap->live_bytes -= size;
    free(block);
}

wrp_allocator counted_allocator(counted_heap *heap) {
    return (wrp_allocator){allocate, give_back, heap};
}

void require_all_freed(const counted_heap *heap) {
    FUZZ_REQUIRE(!heap->live_blocks, "%zu blocks were not freed", heap->live_blocks);
    FUZZ_REQUIRE(!heap->live_bytes, "a block was freed with another size than its own");
}
