/* A wrp_stream on a GPU.
 *
 * A capture belongs to one thread, while CUDA captures whatever reaches a stream. So while the stream itself is being
 * captured, work that must run at once takes a detour, which is ordered after all before and before all after. */
#ifndef WRP_CUDA_STREAM_H
#define WRP_CUDA_STREAM_H

#include "engine/cuda/space.h"

typedef struct wrp_gpu_stream {
    CUstream own, detour;
    bool owns_handle, on_detour;
    /* Recorded after all that we issue. Waiting goes by this, since the stream may be capturing, or gone. */
    CUevent last_work;
    wrp_space space;     /* for eager work; it only grows */
    wrp_error unclaimed; /* a failure that was read for someone else, and that this stream has yet to report */
} wrp_gpu_stream;

static inline wrp_gpu_stream *wrp_gpu_stream_of(const wrp_stream *stream) {
    return stream->native;
}

static inline CUstream wrp_gpu_stream_current(const wrp_gpu_stream *stream) {
    return stream->on_detour ? stream->detour : stream->own;
}

WRP_MUST_USE wrp_status wrp_gpu_stream_open(wrp_gpu *gpu, wrp_stream *stream, void *const *callers, wrp_error *err);
void wrp_gpu_stream_close(wrp_gpu *gpu, wrp_stream *stream);

/* Before issuing work, or waiting for the caller's: fails if the caller has begun a capture of its own there. */
WRP_MUST_USE wrp_status wrp_gpu_stream_check_free(wrp_gpu *gpu, const wrp_gpu_stream *stream, wrp_error *err);
/* After issuing work, whether or not all of it could be issued. Returns `status`, unless that is WRP_OK. */
wrp_status wrp_gpu_stream_note_work(wrp_gpu *gpu, wrp_gpu_stream *stream, wrp_status status, wrp_error *err);
/* The same for what the caller has issued there, unless that is being captured. */
WRP_MUST_USE wrp_status wrp_gpu_stream_note_callers_work(wrp_gpu *gpu, wrp_gpu_stream *stream, wrp_error *err);
/* For our work. It gives up the lock meanwhile, so all that the lock guards may change. */
WRP_MUST_USE wrp_status wrp_gpu_stream_await(wrp_gpu *gpu, const wrp_gpu_stream *stream, wrp_error *err);
/* The same for the caller's work too. */
WRP_MUST_USE wrp_status wrp_gpu_stream_drain(wrp_gpu *gpu, wrp_gpu_stream *stream, wrp_error *err);

WRP_MUST_USE wrp_status wrp_gpu_stream_record(wrp_gpu *gpu, wrp_gpu_stream *stream, CUevent event, wrp_error *err);
/* Puts its later work after the event. */
WRP_MUST_USE wrp_status wrp_gpu_stream_follow(wrp_gpu *gpu, wrp_gpu_stream *stream, CUevent event, wrp_error *err);

WRP_MUST_USE wrp_status wrp_gpu_stream_start_detour(wrp_gpu *gpu, wrp_gpu_stream *stream, wrp_error *err);
void wrp_gpu_stream_end_detour(wrp_gpu *gpu, wrp_gpu_stream *stream);

#endif
