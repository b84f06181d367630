/* A capture accepts a copy or a fill of a view that is not contiguous, and records nothing for it. */
#include "conformance/faults/fault.h"
#include "engine/graph/view.h"

static bool is_dropped(const wrp_stream *stream, wrp_view view) {
    return is_recording(stream) && !wrp_view_is_contiguous(&view);
}

WRAP(wrp_status, wrp_copy, wrp_stream *stream, wrp_view dst, wrp_view src, wrp_error *err) {
    return is_dropped(stream, dst) || is_dropped(stream, src) ? WRP_OK : real_wrp_copy(stream, dst, src, err);
}

WRAP(wrp_status, wrp_fill_byte, wrp_stream *stream, wrp_view dst, uint8_t value, wrp_error *err) {
    return is_dropped(stream, dst) ? WRP_OK : real_wrp_fill_byte(stream, dst, value, err);
}

WRAP(wrp_status, wrp_fill, wrp_stream *stream, wrp_view dst, const void *pattern, size_t size, wrp_error *err) {
    return is_dropped(stream, dst) ? WRP_OK : real_wrp_fill(stream, dst, pattern, size, err);
}
