#include "fuzz/targets/api/world.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

char unset_handle;

bool check_status(const world *w, wrp_status status) {
    if (w->err) require_explained(status, w->err);
    FUZZ_REQUIRE(status != WRP_NO_MEMORY || w->heap.refused, "out of memory, and the allocator has refused nothing");
    return status == WRP_OK;
}

bool check_made(const world *w, wrp_status status, const void *handle) {
    FUZZ_REQUIRE(handle != &unset_handle && !handle == (status != WRP_OK), "a call returned '%s', and the handle is %p",
                 wrp_status_name(status), handle);
    return check_status(w, status);
}

uint64_t memory_digest(const world *w) {
    uint64_t digest = 0;
    for (size_t i = 0; i < BUFFERS; i++)
        if (wrp_buffer_size(w->buffers[i]))
            digest = XXH3_64bits_withSeed(wrp_buffer_pointer(w->buffers[i]), wrp_buffer_size(w->buffers[i]), digest);
    return digest;
}

bool check_operation(world *w, uint64_t digest_before, wrp_status status) {
    if (status != WRP_OK || is_recording(&w->on->capture))
        FUZZ_REQUIRE(memory_digest(w) == digest_before, "an operation that %s changed memory",
                     status == WRP_OK ? "was recorded" : "failed");
    after_operation(&w->on->capture, status);
    return check_status(w, status);
}
