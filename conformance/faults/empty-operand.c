/* The recorder takes an array of no elements for a missing operand, and skips the launch or reduction that has it. */
#include "conformance/faults/fault.h"
#include "engine/graph/view.h"

static bool seems_missing(const wrp_view *view) {
    return !wrp_view_is_null(view) && wrp_view_is_empty(view);
}

WRAP(wrp_status, wrp_launch, wrp_stream *stream, const wrp_launch_desc *desc, wrp_error *err) {
    for (size_t i = 0; is_recording(stream) && i < desc->arg_count; i++)
        if (desc->args[i].kind == WRP_ARG_ARRAY && seems_missing(&desc->args[i].view)) return WRP_OK;
    return real_wrp_launch(stream, desc, err);
}

WRAP(wrp_status, wrp_reduce, wrp_stream *stream, const wrp_reduce_desc *desc, wrp_error *err) {
    return is_recording(stream) && seems_missing(&desc->a) ? WRP_OK : real_wrp_reduce(stream, desc, err);
}
