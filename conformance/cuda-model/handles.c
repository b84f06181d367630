/* Handles are serial numbers, so a stale one is recognised and none can be dereferenced. */
#include "conformance/cuda-model/model.h"

typedef struct entry {
    handle_kind kind;
    void *object; /* NULL once closed */
} entry;

static const char *const kind_names[] = {"module", "function", "stream",           "event",
                                         "graph",  "node",     "executable graph", "conditional handle"};

/* Far from any address, and from the numbers that kernels are given. */
static const uint64_t first_ever = 0x3c6d2b5100000000U;
static uint64_t retired_count; /* by earlier resets */
static LIST(entry) entries;

static uint64_t index_of(const void *handle) {
    return (uintptr_t)handle - first_ever - retired_count;
}

void *open_handle(handle_kind kind, void *object) {
    PUSH(entries, (entry){kind, object});
    return as_pointer(first_ever + retired_count + entries.count - 1);
}

void close_handle(const void *handle) {
    entries.at[index_of(handle)].object = NULL;
}

void *peek_handle(handle_kind kind, const void *handle) {
    uint64_t index = index_of(handle);
    return index < entries.count && entries.at[index].kind == kind ? entries.at[index].object : NULL;
}

void *resolve_handle(handle_kind kind, const void *handle) {
    void *object = peek_handle(kind, handle);
    if (object || !handle) return object;
    violate("%s%s %p was destroyed, or never made", kind == HANDLE_graph ? "[C9] " : "", kind_names[kind], handle);
}

void reset_handles(void) {
    EACH (left, entries)
        if (left->object && left->kind != HANDLE_condition) violate("[M6] leaked: %s", kind_names[left->kind]);
    retired_count += entries.count;
    CLEAR(entries);
}
