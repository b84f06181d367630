#include "engine/cuda/stream.h"

static wrp_status adopt(wrp_gpu *gpu, wrp_gpu_stream *stream, CUstream callers, wrp_error *err) {
    CUcontext context;
    WRP_TRY_CU(cuStreamGetCtx, callers, &context);
    if (context != gpu->context)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the stream is not in the primary context of this GPU");
    stream->own = callers;
    return WRP_OK;
}

wrp_status wrp_gpu_stream_open(wrp_gpu *gpu, wrp_stream *stream, void *const *callers, wrp_error *err) {
    const wrp_allocator *allocator = wrp_device_allocator(gpu->device);
    if (!WRP_LIST_RESERVE(allocator, gpu->streams, 1)) return WRP_FAIL_NO_MEMORY(err, "a stream");
    wrp_gpu_stream *made = stream->native = wrp_block_create_zero(allocator, sizeof *made);
    if (!made) return WRP_FAIL_NO_MEMORY(err, "a stream");
    gpu->streams.items[gpu->streams.count++] = stream;
    WRP_TRY_CU(cuEventCreate, &made->last_work, CU_EVENT_DISABLE_TIMING);
    if (callers) return adopt(gpu, made, *callers, err);
    WRP_TRY_CU(cuStreamCreate, &made->own, CU_STREAM_NON_BLOCKING);
    made->owns_handle = true;
    return WRP_OK;
}

void wrp_gpu_stream_close(wrp_gpu *gpu, wrp_stream *stream) {
    wrp_gpu_stream *closing = wrp_gpu_stream_of(stream);
    if (!closing) return;
    if (closing->last_work) {
        gpu->cuEventSynchronize(closing->last_work);
        gpu->cuEventDestroy(closing->last_work);
    }
    if (closing->owns_handle) gpu->cuStreamDestroy(closing->own);
    if (closing->detour) gpu->cuStreamDestroy(closing->detour);
    wrp_space_free(gpu, &closing->space);
    WRP_EACH (listed, gpu->streams)
        if (*listed == stream) *listed = gpu->streams.items[--gpu->streams.count];
    wrp_block_destroy(wrp_device_allocator(gpu->device), closing, sizeof *closing);
}

static wrp_status is_callers_capture(wrp_gpu *gpu, const wrp_gpu_stream *stream, bool *capturing, wrp_error *err) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    WRP_TRY_CU(cuStreamIsCapturing, wrp_gpu_stream_current(stream), &state);
    *capturing = state != CU_STREAM_CAPTURE_STATUS_NONE;
    return WRP_OK;
}

wrp_status wrp_gpu_stream_check_free(wrp_gpu *gpu, const wrp_gpu_stream *stream, wrp_error *err) {
    bool capturing;
    WRP_TRY(is_callers_capture(gpu, stream, &capturing, err));
    if (!capturing) return WRP_OK;
    return WRP_FAIL(err, WRP_BAD_STATE,
                    "the stream is in a CUDA capture that wrp did not begin; only wrp_graph_issue adds to that");
}

wrp_status wrp_gpu_stream_note_work(wrp_gpu *gpu, wrp_gpu_stream *stream, wrp_status status, wrp_error *err) {
    CUresult result = gpu->cuEventRecord(stream->last_work, wrp_gpu_stream_current(stream));
    if (result == CUDA_SUCCESS) return status;
    if (status == WRP_OK) status = wrp_gpu_fail(gpu, result, "cuEventRecord", err);
    /* Nothing could wait for the work later. */
    gpu->cuStreamSynchronize(wrp_gpu_stream_current(stream));
    return status;
}

wrp_status wrp_gpu_stream_await(wrp_gpu *gpu, const wrp_gpu_stream *stream, wrp_error *err) {
    wrp_gpu_visit visit = gpu->visit;
    pthread_mutex_unlock(&gpu->lock);
    CUresult result = gpu->cuEventSynchronize(stream->last_work);
    pthread_mutex_lock(&gpu->lock);
    gpu->visit = visit;
    return wrp_gpu_check(gpu, result, "waiting for the GPU", err);
}

wrp_status wrp_gpu_stream_note_callers_work(wrp_gpu *gpu, wrp_gpu_stream *stream, wrp_error *err) {
    bool capturing;
    WRP_TRY(is_callers_capture(gpu, stream, &capturing, err));
    return capturing ? WRP_OK : wrp_gpu_stream_note_work(gpu, stream, WRP_OK, err);
}

wrp_status wrp_gpu_stream_drain(wrp_gpu *gpu, wrp_gpu_stream *stream, wrp_error *err) {
    WRP_TRY(wrp_gpu_stream_note_callers_work(gpu, stream, err));
    return wrp_gpu_stream_await(gpu, stream, err);
}

wrp_status wrp_gpu_stream_record(wrp_gpu *gpu, wrp_gpu_stream *stream, CUevent event, wrp_error *err) {
    WRP_TRY(wrp_gpu_stream_check_free(gpu, stream, err));
    return WRP_CU(gpu, err, cuEventRecord, event, wrp_gpu_stream_current(stream));
}

wrp_status wrp_gpu_stream_follow(wrp_gpu *gpu, wrp_gpu_stream *stream, CUevent event, wrp_error *err) {
    WRP_TRY(wrp_gpu_stream_check_free(gpu, stream, err));
    return wrp_gpu_stream_note_work(gpu, stream,
                                    WRP_CU(gpu, err, cuStreamWaitEvent, wrp_gpu_stream_current(stream), event, 0), err);
}

/* What follows on the other of the two streams waits for all that is on the present one. */
static void change_over(wrp_gpu *gpu, wrp_gpu_stream *stream) {
    CUstream before = wrp_gpu_stream_current(stream);
    stream->on_detour = !stream->on_detour;
    CUstream after = wrp_gpu_stream_current(stream);
    if (gpu->cuEventRecord(stream->last_work, before) != CUDA_SUCCESS ||
        gpu->cuStreamWaitEvent(after, stream->last_work, 0) != CUDA_SUCCESS ||
        gpu->cuEventRecord(stream->last_work, after) != CUDA_SUCCESS)
        gpu->cuStreamSynchronize(before);
}

wrp_status wrp_gpu_stream_start_detour(wrp_gpu *gpu, wrp_gpu_stream *stream, wrp_error *err) {
    WRP_TRY(wrp_gpu_stream_check_free(gpu, stream, err));
    if (!stream->detour) WRP_TRY_CU(cuStreamCreate, &stream->detour, CU_STREAM_NON_BLOCKING);
    change_over(gpu, stream);
    return WRP_OK;
}

void wrp_gpu_stream_end_detour(wrp_gpu *gpu, wrp_gpu_stream *stream) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    gpu->cuStreamIsCapturing(stream->own, &state);
    /* If the driver would not end the capture, the detour is for good. */
    if (state == CU_STREAM_CAPTURE_STATUS_NONE) change_over(gpu, stream);
}
