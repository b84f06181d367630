/* Forking and joining streams, for every backend. */
#ifndef UNIT_BRANCHES_H
#define UNIT_BRANCHES_H

#include "conformance/unit/harness.h"

/* Puts the later work of `later` after all that `earlier` has been given. */
static inline void order(wrp_stream *earlier, wrp_stream *later) {
    wrp_event *event;
    OK(wrp_event_create(device, &event, &err));
    OK(wrp_event_record(earlier, event, &err));
    OK(wrp_event_wait(later, event, &err));
    wrp_event_release(event);
}

/* A new stream that follows the fixture's. */
static inline wrp_stream *fork_stream(void) {
    wrp_stream *side;
    OK(wrp_stream_create(device, &side, &err));
    order(stream, side);
    return side;
}

static inline void join_stream(wrp_stream *side) {
    order(side, stream);
    wrp_stream_release(side);
}

/* A kernel of kernels/basic.c that takes two arguments. */
static inline void launch_on(wrp_stream *on, const char *kernel, int64_t count, wrp_arg first, wrp_arg second) {
    OK(wrp_launch(on,
                  &WRP_SIZED(wrp_launch_desc, .module = kernels(), .kernel = kernel, .extents = {count},
                             .args = (wrp_arg[]){first, second}, .arg_count = 2),
                  &err));
}

#endif
