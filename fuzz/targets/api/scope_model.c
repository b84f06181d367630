#include "fuzz/targets/api/scope_model.h"

scope_model scope_on(unsigned origin, uint64_t serial) {
    scope_model scope = {.serial = serial, .origin = origin};
    scope.has_joined[origin] = true;
    return scope;
}

void note_work(scope_model *scope, unsigned stream, certainty sureness) {
    for (certainty each = POSSIBLE; each <= sureness; each++) scope->of[stream].work[each][stream]++;
}

event_model note_record(const scope_model *scope, unsigned stream) {
    return (event_model){scope->serial, scope->of[stream]};
}

void note_wait(scope_model *scope, unsigned stream, const event_model *event) {
    scope->has_joined[stream] = true;
    for (certainty each = POSSIBLE; each < CERTAINTIES; each++)
        for (unsigned other = 0; other < STREAMS; other++) {
            unsigned *known = &scope->of[stream].work[each][other];
            if (*known < event->marks.work[each][other]) *known = event->marks.work[each][other];
        }
}

bool has_unjoined_work(const scope_model *scope, certainty sureness) {
    for (unsigned stream = 0; stream < STREAMS; stream++)
        if (scope->of[scope->origin].work[sureness][stream] < scope->of[stream].work[sureness][stream]) return true;
    return false;
}
