/* A capture records no byte fill of, and no copy into, memory that was wrapped and not allocated. */
#include "conformance/faults/fault.h"

static bool is_dropped(const wrp_stream *stream, wrp_view dst) {
    return is_recording(stream) && dst.buffer && dst.buffer->wrapped;
}

WRAP(wrp_status, wrp_fill_byte, wrp_stream *stream, wrp_view dst, uint8_t value, wrp_error *err) {
    return is_dropped(stream, dst) ? WRP_OK : real_wrp_fill_byte(stream, dst, value, err);
}

WRAP(wrp_status, wrp_copy, wrp_stream *stream, wrp_view dst, wrp_view src, wrp_error *err) {
    return is_dropped(stream, dst) ? WRP_OK : real_wrp_copy(stream, dst, src, err);
}
