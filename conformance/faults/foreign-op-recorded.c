/* While a capture is open, copies and byte fills for any other device of its kind go into it. */
#include "conformance/faults/fault.h"
#include "engine/graph/view.h"

static _Thread_local wrp_stream *capturing;

WRAP(wrp_status, wrp_capture_begin, wrp_stream *stream, const wrp_capture_options *options, wrp_error *err) {
    WRP_TRY(real_wrp_capture_begin(stream, options, err));
    if (!capturing) capturing = stream;
    return WRP_OK;
}

WRAP(wrp_status, wrp_capture_end, wrp_stream *stream, wrp_graph **out, wrp_error *err) {
    if (stream == capturing) capturing = NULL;
    return real_wrp_capture_end(stream, out, err);
}

WRAP(void, wrp_capture_abort, wrp_stream *stream) {
    if (stream == capturing) capturing = NULL;
    real_wrp_capture_abort(stream);
}

static wrp_stream *diverted(wrp_stream *stream) {
    bool is_taken = stream && !wrp_recorder_of(stream) && is_recording(capturing) &&
                    stream->device->backend == capturing->device->backend;
    return is_taken ? capturing : stream;
}

WRAP(wrp_status, wrp_copy, wrp_stream *stream, wrp_view dst, wrp_view src, wrp_error *err) {
    return real_wrp_copy(diverted(stream), dst, src, err);
}

WRAP(wrp_status, wrp_fill_byte, wrp_stream *stream, wrp_view dst, uint8_t value, wrp_error *err) {
    return real_wrp_fill_byte(diverted(stream), dst, value, err);
}

/* The capture would otherwise refuse the other device's memory. */
WRAP(wrp_status, wrp_view_check_contiguous, const wrp_view *view, const wrp_device *device, uint64_t *size,
     wrp_error *err) {
    return real_wrp_view_check_contiguous(view, capturing && view->buffer ? view->buffer->device : device, size, err);
}
