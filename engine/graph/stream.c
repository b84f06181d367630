#include "engine/graph/capture.h"

static bool is_default(const wrp_stream *stream) {
    return stream == &stream->device->stream;
}

wrp_stream *wrp_device_stream(wrp_device *device) {
    return device ? &device->stream : NULL;
}

wrp_device *wrp_stream_device(const wrp_stream *stream) {
    return stream ? stream->device : NULL;
}

static wrp_status create(wrp_device *device, void *const *callers, wrp_stream **out, wrp_error *err) {
    WRP_REQUIRE(out, err);
    *out = NULL;
    WRP_REQUIRE(device, err);
    const wrp_driver_calls *driver = device->backend->driver;
    if (callers && !driver) return WRP_FAIL(err, WRP_UNSUPPORTED, "the CPU has no native streams");
    wrp_stream *stream = wrp_block_create_zero(wrp_device_allocator(device), sizeof *stream);
    if (!stream) return WRP_FAIL_NO_MEMORY(err, "a stream");
    stream->references = 1;
    stream->is_shared = callers != NULL;
    stream->device = wrp_device_retain(device);
    wrp_status status = driver ? driver->open_stream(stream, callers, err) : WRP_OK;
    if (status == WRP_OK)
        *out = stream;
    else
        wrp_stream_release(stream);
    return status;
}

wrp_status wrp_stream_create(wrp_device *device, wrp_stream **out, wrp_error *err) {
    return create(device, NULL, out, err);
}

wrp_status wrp_stream_wrap(wrp_device *device, void *native, wrp_stream **out, wrp_error *err) {
    return create(device, &native, out, err);
}

wrp_stream *wrp_stream_retain(wrp_stream *stream) {
    if (stream) wrp_refcount_raise(is_default(stream) ? &stream->device->references : &stream->references);
    return stream;
}

void wrp_stream_release(wrp_stream *stream) {
    if (!stream) return;
    wrp_device *device = stream->device;
    if (!is_default(stream)) {
        if (!wrp_refcount_drop(&stream->references)) return;
        if (device->backend->driver) device->backend->driver->close_stream(stream);
        wrp_block_destroy(wrp_device_allocator(device), stream, sizeof *stream);
    }
    wrp_device_release(device);
}

void *wrp_stream_native(wrp_stream *stream) {
    if (!stream || !stream->device->backend->driver) return NULL;
    const wrp_recorder *recorder = wrp_recorder_of(stream);
    if (wrp_recorder_records(recorder) && wrp_recorder_has_stream(recorder, stream)) stream = recorder->stream;
    stream->is_shared = true;
    return stream->device->backend->driver->stream_handle(
        stream, recorder && recorder->stream == stream ? recorder->live : NULL);
}

wrp_status wrp_stream_synchronize(wrp_stream *stream, wrp_error *err) {
    WRP_REQUIRE(stream, err);
    WRP_TRY(wrp_capture_forbid(stream, "waiting for a stream", err));
    return stream->device->backend->synchronize(stream, err);
}
