/* The calls that allocate, copy, fill and read memory. */
#include "engine/base/options.h"
#include "engine/graph/issue.h"
#include "engine/graph/strided.h"
#include "engine/graph/view.h"

typedef struct alloc_call {
    uint64_t size, flags;
    wrp_buffer **out;
} alloc_call;

static wrp_status build_alloc(wrp_plan *plan, const void *given, wrp_error *err) {
    const alloc_call *call = given;
    if (!call->out) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "out is NULL");
    WRP_TRY(wrp_flags_check(call->flags, WRP_ALLOC_UNINITIALIZED | WRP_ALLOC_HOST, "allocation", err));
    /* Zeroed whatever the flags say, so that no file ever holds stale heap bytes. */
    WRP_TRY(wrp_buffer_create(plan->device, call->size, call->flags & WRP_ALLOC_HOST, call->out, err));
    if (!call->size) return WRP_OK;
    wrp_alloc_op op = {.size = call->size};
    WRP_TRY(wrp_plan_refer(plan, *call->out, 0, 1, &op.region, err));
    plan->program.regions.items[op.region.region].size_only = true;
    WRP_TRY(wrp_plan_add(plan, WRP_OP_ALLOC, &op, err));
    /* A graph reuses the memory at each launch, and an alloc record does not clear it. */
    if ((call->flags & WRP_ALLOC_UNINITIALIZED) || !wrp_recorder_records(wrp_recorder_of(&plan->device->stream)))
        return WRP_OK;
    return wrp_plan_add(plan, WRP_OP_MEMSET, &(wrp_memset_op){.dst = op.region, .size = call->size}, err);
}

wrp_status wrp_alloc(wrp_stream *stream, uint64_t size, uint64_t flags, wrp_buffer **out, wrp_error *err) {
    if (out) *out = NULL;
    wrp_status status = wrp_issue(stream, "alloc", build_alloc, &(alloc_call){size, flags, out}, err);
    if (status != WRP_OK && out) {
        wrp_buffer_release(*out);
        *out = NULL;
    }
    return status;
}

typedef struct copy_call {
    const wrp_view *dst, *src;
} copy_call;

static wrp_status build_copy(wrp_plan *plan, const void *given, wrp_error *err) {
    const copy_call *call = given;
    wrp_memcpy_op op;
    uint64_t src_size;
    WRP_TRY_AT(wrp_view_check(call->dst, plan->device, err), err, "dst");
    WRP_TRY_AT(wrp_view_check(call->src, plan->device, err), err, "src");
    if (!wrp_view_is_contiguous(call->dst) || !wrp_view_is_contiguous(call->src))
        return wrp_plan_add_strided_copy(plan, *call->dst, *call->src, err);
    WRP_TRY(wrp_plan_refer_span(plan, call->dst, "dst", false, &op.dst, &op.size, err));
    WRP_TRY(wrp_plan_refer_span(plan, call->src, "src", false, &op.src, &src_size, err));
    if (op.size != src_size)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "dst has %" PRIu64 " bytes and src has %" PRIu64, op.size, src_size);
    if (!op.size) return WRP_OK;
    uintptr_t dst = (uintptr_t)wrp_plan_address(plan, op.dst), src = (uintptr_t)wrp_plan_address(plan, op.src);
    if (dst != src && wrp_overlap(dst, op.size, src, op.size))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "dst and src overlap, which Warp and CUDA leave undefined; copy through a temporary");
    return wrp_plan_add(plan, WRP_OP_MEMCPY, &op, err);
}

wrp_status wrp_copy(wrp_stream *stream, wrp_view dst, wrp_view src, wrp_error *err) {
    return wrp_issue(stream, "copy", build_copy, &(copy_call){&dst, &src}, err);
}

typedef struct fill_call {
    const wrp_view *dst;
    wrp_bytes bytes;
} fill_call;

static wrp_status build_fill_byte(wrp_plan *plan, const void *given, wrp_error *err) {
    const fill_call *call = given;
    wrp_memset_op op = {.value = *(const uint8_t *)call->bytes.data};
    WRP_TRY_AT(wrp_view_check(call->dst, plan->device, err), err, "dst");
    if (!wrp_view_is_contiguous(call->dst)) return wrp_plan_add_strided_fill(plan, *call->dst, call->bytes, err);
    WRP_TRY(wrp_plan_refer_span(plan, call->dst, "dst", false, &op.dst, &op.size, err));
    return op.size ? wrp_plan_add(plan, WRP_OP_MEMSET, &op, err) : WRP_OK;
}

wrp_status wrp_fill_byte(wrp_stream *stream, wrp_view dst, uint8_t value, wrp_error *err) {
    return wrp_issue(stream, "byte fill", build_fill_byte, &(fill_call){&dst, {&value, 1}}, err);
}

static wrp_status build_fill(wrp_plan *plan, const void *given, wrp_error *err) {
    const fill_call *call = given;
    wrp_memtile_op op = {.pattern = call->bytes, .pattern_size = call->bytes.size};
    uint64_t size;
    if (!op.pattern.data || !op.pattern_size) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the pattern is empty");
    WRP_TRY_AT(wrp_view_check(call->dst, plan->device, err), err, "dst");
    if (!wrp_view_is_contiguous(call->dst)) return wrp_plan_add_strided_fill(plan, *call->dst, call->bytes, err);
    WRP_TRY(wrp_plan_refer_span(plan, call->dst, "dst", false, &op.dst, &size, err));
    if (size % op.pattern_size)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "dst has %" PRIu64 " bytes, which is no multiple of the pattern's %" PRIu64, size,
                        op.pattern_size);
    op.repeats = size / op.pattern_size;
    return size ? wrp_plan_add(plan, WRP_OP_MEMTILE, &op, err) : WRP_OK;
}

wrp_status wrp_fill(wrp_stream *stream, wrp_view dst, const void *pattern, size_t pattern_size, wrp_error *err) {
    return wrp_issue(stream, "pattern fill", build_fill, &(fill_call){&dst, {pattern, pattern_size}}, err);
}

static wrp_status check_host_data(const char *name, uint64_t size, wrp_bytes host, wrp_error *err) {
    if (size != host.size)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s has %" PRIu64 " bytes and the data has %zu", name, size,
                        host.size);
    return size && !host.data ? WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the data is NULL") : WRP_OK;
}

static wrp_status build_write(wrp_plan *plan, const void *given, wrp_error *err) {
    const fill_call *call = given;
    wrp_write_op op = {.data = call->bytes};
    WRP_TRY(wrp_plan_refer_span(plan, call->dst, "dst", false, &op.dst, &op.size, err));
    WRP_TRY(check_host_data("dst", op.size, call->bytes, err));
    return op.size ? wrp_plan_add(plan, WRP_OP_WRITE, &op, err) : WRP_OK;
}

wrp_status wrp_write(wrp_stream *stream, wrp_view dst, const void *data, size_t size, wrp_error *err) {
    return wrp_issue(stream, "write", build_write, &(fill_call){&dst, {data, size}}, err);
}

static wrp_status read_now(wrp_stream *stream, wrp_plan *plan, const wrp_view *src, void *data, size_t size,
                           wrp_error *err) {
    wrp_ref start;
    uint64_t src_size;
    WRP_TRY_AT(wrp_view_check(src, plan->device, err), err, "src");
    WRP_TRY_AT(wrp_view_dense_size(src, &src_size, err), err, "src");
    WRP_TRY(check_host_data("src", src_size, (wrp_bytes){data, size}, err));
    WRP_TRY(wrp_plan_refer(plan, size ? src->buffer : NULL, src->offset, 1, &start, err));
    WRP_TRY(wrp_issue_check_allocated(wrp_recorder_of(stream), plan, err));
    WRP_TRY(stream->device->backend->synchronize(stream, err));
    return wrp_view_is_contiguous(src) ? wrp_plan_read(plan, start, data, size, err)
                                       : wrp_view_gather(stream, *src, data, size, err);
}

wrp_status wrp_read(wrp_stream *stream, wrp_view src, void *data, size_t size, wrp_error *err) {
    WRP_REQUIRE(stream, err);
    WRP_TRY(wrp_capture_forbid(stream, "a read to the host", err));
    wrp_plan plan;
    wrp_plan_init(&plan, stream);
    wrp_status status = read_now(stream, &plan, &src, data, size, err);
    wrp_plan_deinit(&plan);
    if (status != WRP_OK) wrp_error_prefix(err, "read");
    return status;
}
