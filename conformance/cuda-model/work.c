/* Work, and the footprint that says what it needs. */
#include "conformance/cuda-model/model.h"

work *new_work(CUgraphNodeType type, const char *name, void (*run)(const work *), const void *details, size_t size) {
    work *made = NEW(work, 1);
    *made = (work){.references = 1, .type = type, .name = name, .run = run};
    if (size) made->details = memcpy(zeroed(1, size), details, size);
    return made;
}

work *retain_work(work *shared) {
    shared->references++;
    return shared;
}

void release_work(work *shared) {
    if (--shared->references) return;
    if (shared->plan) destroy_plan(shared->plan);
    free(shared->footprint.at);
    free(shared->details);
    free(shared);
}

bool add_range(work *user, uint64_t address, uint64_t size, bool writes) {
    resource *allocation = allocation_at(address);
    if (!allocation) return false;
    if (allocation->released) violate("[M6] %s uses freed memory", user->name);
    uint64_t offset = address - allocation->address;
    if (size > allocation->size - offset) return false;
    PUSH(user->footprint, (use){allocation, offset, offset + size, writes, false});
    return true;
}

void add_whole(work *user, resource *used) {
    PUSH(user->footprint, (use){used, 0, used->size, true, used->kind != CONDITION_VALUE});
}

uint64_t next_stamp(void) {
    static uint64_t stamp;
    return ++stamp;
}
