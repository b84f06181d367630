#include "conformance/unit/harness.h"

#include "oracle/support/heap.h"

static uintptr_t address_under(uint8_t variant, size_t size) {
    heap_vary(variant);
    void *block = heap_allocate(size);
    uintptr_t address = (uintptr_t)block;
    heap_free(block, size);
    heap_forget_freed();
    return address;
}

/* malloc hands the same memory out again, as it does in two forks. A stored address must still differ. */
TEST(guarded_heap, the_references_blocks_never_have_the_engines_addresses) {
    for (size_t size = 1; size < 100000; size *= 3) {
        cr_assert_eq(address_under(0, size) % 512, 0);
        cr_assert_eq(address_under(1, size) % 512, 256);
    }
}
