/* How a fault gets between the engine's files. design/faults.md says how to add one. */
#ifndef FAULTS_FAULT_H
#define FAULTS_FAULT_H

#include "engine/graph/capture.h"

/* The linker sends other files' calls of `name` to faulty_NAME, and real_NAME is the engine's. Both have the type of
 * the engine's declaration, so a fault stops building when that changes. */
#define DECLARE_WRAP(name) __typeof__(name) real_##name __asm__("__real_" #name), faulty_##name __asm__("__wrap_" #name)
#define WRAP(type, name, ...) \
    DECLARE_WRAP(name);       \
    type faulty_##name(__VA_ARGS__)

static inline bool is_recording(const wrp_stream *stream) {
    return stream && wrp_recorder_records(wrp_recorder_of(stream));
}

/* A fault's own memory is the C library's, where the oracle cannot count it. */
static inline wrp_arena unseen_arena(void) {
    wrp_arena arena = {0};
    (void)!wrp_allocator_choose(NULL, &arena.allocator, NULL);
    return arena;
}

#endif
