#include "fuzz/targets/module/checks.h"

static wrp_status run_on(counted_heap *heap, attempt *run, void *user) {
    wrp_allocator allocator = counted_allocator(heap);
    wrp_error err;
    wrp_status status = run(user, &allocator, &err);
    require_explained(status, &err);
    require_all_freed(heap);
    FUZZ_REQUIRE((status == WRP_NO_MEMORY) == (heap->refused != 0), "%ju allocations failed, and the status is '%s'",
                 (uintmax_t)heap->refused, wrp_status_name(status));
    FUZZ_REQUIRE(status == WRP_OK || status == WRP_NO_MEMORY || status == WRP_MALFORMED || status == WRP_UNSUPPORTED ||
                     status == WRP_MISMATCH,
                 "a module is refused as '%s': %s", wrp_status_name(status), err.message);
    return status;
}

wrp_status run_with_and_without_memory(attempt *run, void *user, uint8_t choice) {
    counted_heap sound = {0};
    wrp_status status = run_on(&sound, run, user);
    if (sound.asked) run_on(&(counted_heap){.failing = 1 + choice % sound.asked}, run, user);
    return status;
}
