/* Device memory lies in one arena that is accessible only while work runs. No address is used twice before the context
 * is reset, so a stale pointer always names the allocation that it came from. */
#include "conformance/cuda-model/model.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 256,
    GUARD_SIZE = 256,
    NEW_BYTE = 0xcd,
    FREED_BYTE = 0xdd,
    GUARD_BYTE = 0xfb
};
static const uint64_t arena_size = 256ULL << 30, memory_limit = 4ULL << 30;
/* Freed memory keeps its poison until this much more has been freed. Then the host gets its pages back. */
static const uint64_t quarantine_limit = 16ULL << 20;

static uint64_t arena, arena_used, live_size, quarantined_size;
static LIST(resource *) resources, by_address, pinned, freed;
static size_t first_quarantined;

resource *new_resource(resource_kind kind, uint64_t address, uint64_t size) {
    resource *made = NEW(resource, 1);
    *made = (resource){.kind = kind, .address = address, .size = size};
    PUSH(resources, made);
    return made;
}

void release_resource(resource *used) {
    if (used->released) violate("the memory at %#" PRIx64 " was already freed", used->address);
    if (used->queued_uses)
        violate("[M6] queued work still needs this %s", used->kind == MODULE_CODE ? "module" : "memory");
    used->released = true;
}

static bool holds(const resource *allocation, uint64_t address) {
    return address - allocation->address <= allocation->size;
}

resource *allocation_at(uint64_t address) {
    if (address - arena >= arena_used) {
        EACH (host, pinned)
            if (holds(*host, address)) return *host;
        return NULL;
    }
    size_t low = 0, high = by_address.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(by_address.at[middle]->address <= address ? &low : &high) = middle;
    }
    return holds(by_address.at[low], address) ? by_address.at[low] : NULL;
}

static uint64_t page_size(void) {
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static void set_open(uint64_t start, uint64_t end, bool open) {
    start -= start % page_size();
    if (end > start && mprotect(as_pointer(start), end - start, open ? PROT_READ | PROT_WRITE : PROT_NONE))
        violate("the model cannot change the protection of device memory");
}

void set_device_memory_open(bool open) {
    set_open(arena, arena + arena_used, open);
}

static uint64_t guarded_start(const resource *allocation) {
    return allocation->address - GUARD_SIZE;
}

static uint64_t guarded_end(const resource *allocation) {
    return allocation->address + round_up(allocation->size, ALIGNMENT) + GUARD_SIZE;
}

static bool is_guard(uint64_t start, uint64_t end) {
    const unsigned char *bytes = as_pointer(start);
    return bytes[0] == GUARD_BYTE && memcmp(bytes, bytes + 1, end - start - 1) == 0;
}

void check_guards(const resource *used) {
    if (used->kind != DEVICE_MEMORY) return;
    bool below = !is_guard(guarded_start(used), used->address);
    if (below || !is_guard(used->address + used->size, guarded_end(used)))
        violate("a kernel wrote %s the %" PRIu64 " bytes at %#" PRIx64, below ? "before" : "past", used->size,
                used->address);
}

static uint64_t map_pages(uint64_t size, int protection) {
    void *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        violate("the model cannot map %" PRIu64 " bytes", size); // NOLINT(performance-no-int-to-ptr)
    return (uintptr_t)pages;
}

static CUresult count_allocation(size_t size) {
    REQUIRE(size, INVALID_VALUE, "[C18] an allocation of 0 bytes");
    REQUIRE(size <= memory_limit - live_size && arena_used + size + page_size() <= arena_size, OUT_OF_MEMORY,
            "no room for %zu bytes", size);
    live_size += size;
    counters.live_allocations++;
    return CUDA_SUCCESS;
}

static CUresult count_free(resource_kind kind, uint64_t address, resource **out) {
    resource *found = allocation_at(address);
    REQUIRE(found && found->kind == kind && found->address == address, INVALID_VALUE,
            "%#" PRIx64 " is not the start of such an allocation", address);
    release_resource(found);
    live_size -= found->size;
    counters.live_allocations--;
    *out = found;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    ENTER(ALLOCATES | UNSAFE);
    TRY(count_allocation(bytesize));
    if (!arena) arena = map_pages(arena_size, PROT_NONE);
    resource *made = new_resource(DEVICE_MEMORY, arena + arena_used + GUARD_SIZE, bytesize);
    PUSH(by_address, made);
    uint64_t start = guarded_start(made), end = guarded_end(made);
    arena_used = end - arena;
    set_open(start, end, true);
    memset(as_pointer(start), GUARD_BYTE, GUARD_SIZE);
    memset(as_pointer(made->address), NEW_BYTE, bytesize);
    memset(as_pointer(made->address + bytesize), GUARD_BYTE, end - made->address - bytesize);
    set_open(start, end, false);
    *dptr = made->address;
    return CUDA_SUCCESS;
}

static void quarantine(resource *allocation) {
    PUSH(freed, allocation);
    quarantined_size += allocation->size;
    while (quarantined_size > quarantine_limit) {
        const resource *oldest = freed.at[first_quarantined++];
        quarantined_size -= oldest->size;
        uint64_t start = round_up(oldest->address, page_size()), end = guarded_end(oldest) / page_size() * page_size();
        if (end > start) madvise(as_pointer(start), end - start, MADV_DONTNEED);
    }
}

CUresult cuMemFree(CUdeviceptr dptr) {
    ENTER(FINISHES | UNSAFE);
    resource *doomed = NULL;
    TRY(count_free(DEVICE_MEMORY, dptr, &doomed));
    set_open(guarded_start(doomed), guarded_end(doomed), true);
    /* A kernel may have reached it through a pointer in memory, which no footprint shows. */
    check_guards(doomed);
    memset(as_pointer(dptr), FREED_BYTE, doomed->size);
    set_open(guarded_start(doomed), guarded_end(doomed), false);
    quarantine(doomed);
    return injected_failure();
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags) {
    ENTER(ALLOCATES | UNSAFE);
    if (Flags & ~(unsigned)(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP))
        violate("flags %#x are not modelled", Flags);
    TRY(count_allocation(bytesize));
    /* The spare byte keeps this allocation's end from being the next one's start. */
    resource *made = new_resource(PINNED_MEMORY, map_pages(bytesize + 1, PROT_READ | PROT_WRITE), bytesize);
    PUSH(pinned, made);
    *pp = memset(as_pointer(made->address), NEW_BYTE, bytesize);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p) {
    ENTER(FINISHES | UNSAFE);
    resource *doomed = NULL;
    TRY(count_free(PINNED_MEMORY, (uintptr_t)p, &doomed));
    madvise(p, doomed->size, MADV_DONTNEED);
    set_open(doomed->address, doomed->address + doomed->size, false);
    return injected_failure();
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr) {
    ENTER(0);
    if (attribute != CU_POINTER_ATTRIBUTE_DEVICE_POINTER) violate("pointer attribute %d is not modelled", attribute);
    const resource *found = allocation_at(ptr);
    REQUIRE(found && !found->released && ptr - found->address < found->size, INVALID_VALUE,
            "the device cannot reach %#llx", ptr);
    memcpy(data, &ptr, sizeof ptr);
    return CUDA_SUCCESS;
}

void reset_memory(void) {
    if (counters.live_allocations)
        violate("[M6] leaked: memory, %" PRIu64 " bytes in %" PRIu64 " allocations", live_size,
                counters.live_allocations);
    EACH (host, pinned) munmap(as_pointer((*host)->address), (*host)->size + 1);
    if (arena) munmap(as_pointer(arena), arena_size);
    EACH (record, resources) free(*record);
    CLEAR(resources);
    CLEAR(by_address);
    CLEAR(pinned);
    CLEAR(freed);
    arena = arena_used = quarantined_size = first_quarantined = 0;
}
