/* A capture reads an if's condition at once, and records only the body that it selects. */
#include "conformance/faults/fault.h"

WRAP(wrp_status, wrp_if, wrp_stream *stream, wrp_view condition, wrp_body on_true, wrp_body on_false, void *user,
     wrp_error *err) {
    if (!is_recording(stream)) return real_wrp_if(stream, condition, on_true, on_false, user, err);
    int32_t value;
    WRP_TRY(wrp_capture_pause(stream, err));
    wrp_status read = wrp_read(stream, condition, &value, sizeof value, NULL);
    WRP_TRY(wrp_capture_resume(stream, err));
    /* The capture's own allocations cannot be read yet, and saying so would give the fault away. */
    if (read != WRP_OK) return real_wrp_if(stream, condition, on_true, on_false, user, err);
    wrp_error spare;
    return wrp_run_body(stream, value ? on_true : on_false, user, err ? err : &spare);
}
