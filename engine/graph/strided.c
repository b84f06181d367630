#include "engine/graph/strided.h"

#include "engine/graph/view.h"

static wrp_view shaped_like(wrp_view contiguous, const wrp_view *model) {
    return wrp_view_reshape(wrp_view_retype(contiguous, WRP_U8, model->lanes), model->rank, model->shape);
}

wrp_status wrp_plan_add_strided_copy(wrp_plan *plan, wrp_view dst, wrp_view src, wrp_error *err) {
    uint64_t dst_size, src_size;
    WRP_TRY_AT(wrp_view_dense_size(&dst, &dst_size, err), err, "dst");
    WRP_TRY_AT(wrp_view_dense_size(&src, &src_size, err), err, "src");
    if (dst_size != src_size)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "dst has %" PRIu64 " bytes and src has %" PRIu64, dst_size,
                        src_size);
    WRP_TRY(wrp_view_untype(&dst, err));
    WRP_TRY(wrp_view_untype(&src, err));
    if (wrp_view_is_contiguous(&dst))
        dst = shaped_like(dst, &src);
    else if (wrp_view_is_contiguous(&src))
        src = shaped_like(src, &dst);
    return wrp_plan_add_described(plan, WRP_OP_ARRAY_COPY, &WRP_SIZED(wrp_array_copy_desc, .dst = dst, .src = src),
                                  err);
}

wrp_status wrp_plan_add_strided_fill(wrp_plan *plan, wrp_view dst, wrp_bytes pattern, wrp_error *err) {
    WRP_TRY(wrp_view_untype(&dst, err));
    size_t size = dst.lanes;
    if (size % pattern.size)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "an element of dst has %zu bytes, which is no multiple of the pattern's %zu", size,
                        pattern.size);
    uint8_t *value = wrp_block_create(wrp_plan_allocator(plan), size, 1);
    if (!value) return WRP_FAIL_NO_MEMORY(err, "an element");
    for (size_t at = 0; at < size; at += pattern.size) memcpy(value + at, pattern.data, pattern.size);
    wrp_status status = wrp_plan_add_described(
        plan, WRP_OP_ARRAY_FILL, &WRP_SIZED(wrp_array_fill_desc, .dst = dst, .value = {value, size}), err);
    wrp_block_destroy(wrp_plan_allocator(plan), value, size);
    return status;
}

static wrp_status copy_now(wrp_stream *stream, wrp_view dst, wrp_view src, wrp_error *err) {
    wrp_plan plan;
    wrp_plan_init(&plan, stream);
    wrp_status status = wrp_plan_add_strided_copy(&plan, dst, src, err);
    if (status == WRP_OK) status = stream->device->backend->run(&plan, err);
    wrp_plan_deinit(&plan);
    return status;
}

wrp_status wrp_view_gather(wrp_stream *stream, wrp_view src, void *data, size_t size, wrp_error *err) {
    wrp_buffer *dense;
    WRP_TRY(wrp_buffer_create(stream->device, size, WRP_ALLOC_UNINITIALIZED, &dense, err));
    wrp_status status = copy_now(stream, wrp_view_of(dense, WRP_U8), src, err);
    if (status == WRP_OK) status = stream->device->backend->download(stream, data, dense->memory, size, err);
    wrp_buffer_release(dense);
    return status;
}

wrp_status wrp_view_scatter(wrp_stream *stream, wrp_view dst, const void *data, size_t size, wrp_error *err) {
    wrp_buffer *dense;
    WRP_TRY(wrp_buffer_create(stream->device, size, WRP_ALLOC_UNINITIALIZED, &dense, err));
    wrp_status status = stream->device->backend->upload(stream, dense->memory, data, size, err);
    if (status == WRP_OK) status = copy_now(stream, dst, wrp_view_of(dense, WRP_U8), err);
    wrp_buffer_release(dense); /* which waits for the copy */
    return status;
}
