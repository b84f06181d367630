/* What wrp.h says of the streams and events in one scope: a capture's top level, or a body. */
#ifndef FUZZ_TARGETS_API_SCOPE_MODEL_H
#define FUZZ_TARGETS_API_SCOPE_MODEL_H

#include "wrp.h"

enum {
    STREAMS = 3 /* of a device, with the default one first */
};

/* A call with nothing to do is not recorded, and the target does not always know which those are. */
typedef enum certainty {
    POSSIBLE,
    CERTAIN,
    CERTAINTIES
} certainty;

/* How much of each stream's work comes before some point. */
typedef struct progress {
    unsigned work[CERTAINTIES][STREAMS];
} progress;

typedef struct event_model {
    uint64_t scope_serial; /* of its last record; 0 if that was in no capture */
    progress marks;
} event_model;

typedef struct scope_model {
    uint64_t serial;
    unsigned origin;
    bool has_joined[STREAMS];
    progress of[STREAMS];
} scope_model;

scope_model scope_on(unsigned origin, uint64_t serial);
void note_work(scope_model *scope, unsigned stream, certainty sureness);
event_model note_record(const scope_model *scope, unsigned stream);
void note_wait(scope_model *scope, unsigned stream, const event_model *event);
/* Whether there is such work that the origin has not waited for. */
bool has_unjoined_work(const scope_model *scope, certainty sureness);

#endif
