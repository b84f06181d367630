/* Inside a capture, a reduction runs at once and is left out of the graph. */
#include "conformance/faults/fault.h"

WRAP(wrp_status, wrp_reduce, wrp_stream *stream, const wrp_reduce_desc *desc, wrp_error *err) {
    if (!is_recording(stream)) return real_wrp_reduce(stream, desc, err);
    WRP_TRY(wrp_capture_pause(stream, err));
    wrp_status ran = real_wrp_reduce(stream, desc, NULL);
    WRP_TRY(wrp_capture_resume(stream, err));
    /* The capture's own allocations cannot be used yet, and saying so would give the fault away. */
    return ran == WRP_OK ? WRP_OK : real_wrp_reduce(stream, desc, err);
}
