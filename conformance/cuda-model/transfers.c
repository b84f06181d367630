/* Copies, fills and host functions. Each keeps only the host's addresses, and uses them when it runs. */
#include "conformance/cuda-model/model.h"

typedef struct copy {
    uint64_t to, from, size;
} copy;

typedef struct fill {
    uint64_t to, size;
    size_t element_size;
    uint32_t value;
} fill;

typedef struct host_call {
    CUhostFn function;
    void *user;
} host_call;

static void run_copy(const work *running) {
    const copy *asked = running->details;
    memcpy(as_pointer(asked->to), as_pointer(asked->from), asked->size);
}

static bool add_side(work *copying, uint64_t address, uint64_t size, bool on_host, bool writes) {
    if (!on_host) return add_range(copying, address, size, writes);
    const resource *allocation = allocation_at(address);
    if (allocation) return allocation->kind == PINNED_MEMORY && add_range(copying, address, size, writes);
    copying->illegal_in_body = true;
    return address != 0;
}

static CUresult submit_copy(CUstream handle, copy asked, bool to_host, bool from_host) {
    stream *on = NULL;
    TRY(find_usable_stream(handle, &on));
    if (!asked.size) return CUDA_SUCCESS;
    work *made = new_work(CU_GRAPH_NODE_TYPE_MEMCPY, "a copy", run_copy, &asked, sizeof asked);
    if (!add_side(made, asked.to, asked.size, to_host, true) ||
        !add_side(made, asked.from, asked.size, from_host, false)) {
        release_work(made);
        return REFUSE(INVALID_VALUE, "the copy does not lie within allocations of the right kind");
    }
    if (asked.to < asked.from + asked.size && asked.from < asked.to + asked.size)
        violate("[M7] a copy overlaps itself");
    submit(on, made);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount, CUstream hStream) {
    ENTER(0);
    return submit_copy(hStream, (copy){dstDevice, (uintptr_t)srcHost, ByteCount}, false, true);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream) {
    ENTER(0);
    return submit_copy(hStream, (copy){(uintptr_t)dstHost, srcDevice, ByteCount}, true, false);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream) {
    ENTER(0);
    return submit_copy(hStream, (copy){dstDevice, srcDevice, ByteCount}, false, false);
}

static void run_fill(const work *running) {
    const fill *asked = running->details;
    if (asked->element_size == 1) {
        memset(as_pointer(asked->to), (int)asked->value, asked->size);
        return;
    }
    for (uint64_t at = 0; at < asked->size; at += asked->element_size)
        memcpy(as_pointer(asked->to + at), &asked->value, asked->element_size);
}

CUresult make_fill(CUdeviceptr to, uint32_t value, size_t element_size, size_t count, work **out) {
    REQUIRE(element_size == 1 || element_size == 2 || element_size == 4, INVALID_VALUE,
            "[M7] a fill's elements have 1, 2 or 4 bytes");
    REQUIRE(count, INVALID_VALUE, "[C18] a fill of no elements");
    REQUIRE(to % element_size == 0 && count <= SIZE_MAX / element_size, INVALID_VALUE, "a misaligned or endless fill");
    fill asked = {to, count * element_size, element_size, value};
    *out = new_work(CU_GRAPH_NODE_TYPE_MEMSET, "a fill", run_fill, &asked, sizeof asked);
    if (add_range(*out, to, asked.size, true)) return CUDA_SUCCESS;
    release_work(*out);
    return REFUSE(INVALID_VALUE, "the fill does not lie within an allocation");
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
    ENTER(0);
    stream *on = NULL;
    TRY(find_usable_stream(hStream, &on));
    if (!N) return CUDA_SUCCESS;
    work *made = NULL;
    TRY(make_fill(dstDevice, uc, 1, N, &made));
    submit(on, made);
    return CUDA_SUCCESS;
}

static void run_host_call(const work *running) {
    const host_call *asked = running->details;
    set_device_memory_open(false);
    asked->function(asked->user);
    set_device_memory_open(true);
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData) {
    ENTER(0);
    stream *on = NULL;
    TRY(find_usable_stream(hStream, &on));
    REQUIRE(fn, INVALID_VALUE, "a null function");
    host_call asked = {fn, userData};
    work *made = new_work(CU_GRAPH_NODE_TYPE_HOST, "a host function", run_host_call, &asked, sizeof asked);
    made->illegal_in_body = true;
    submit(on, made);
    return CUDA_SUCCESS;
}
