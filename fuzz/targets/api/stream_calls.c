/* Streams and events. Each is made when it is first wanted. */
#include "fuzz/targets/api/world.h"

void call_use_stream(world *w) {
    unsigned which = choose(w, STREAMS);
    wrp_stream **slot = &w->on->streams[which], *stream = UNSET(wrp_stream);
    if (!*slot && !w->on->capture.was_released[which]) {
        wrp_status status = wrp_stream_create(w->on->device, &stream, w->err);
        if (!check_made(w, status, stream)) return;
        FUZZ_REQUIRE(wrp_stream_device(stream) == w->on->device, "a stream belongs to another device");
        *slot = stream;
    }
    if (*slot) w->on->capture.stream = which;
}

void call_release_stream(world *w) {
    capture_model *capture = &w->on->capture;
    if (w->depth || !capture->stream) return; /* a call that is running was given its stream */
    wrp_stream_release(stream_of(w));
    w->on->streams[capture->stream] = NULL;
    capture->was_released[capture->stream] = capture->is_open;
    capture->stream = 0;
}

void call_release_event(world *w) {
    event_slot *slot = &w->events[choose(w, EVENTS)];
    wrp_event_release(wrp_event_retain(slot->event));
    wrp_event_release(slot->event);
    *slot = (event_slot){0};
}

/* Rarely it stays empty. */
static event_slot *some_event(world *w) {
    event_slot *slot = &w->events[choose(w, EVENTS)];
    if (slot->event || rarely(w)) return slot;
    wrp_event *event = UNSET(wrp_event);
    wrp_status status = wrp_event_create(w->on->device, &event, w->err);
    if (check_made(w, status, event)) *slot = (event_slot){.event = event, .device_serial = w->on->serial};
    return slot;
}

static void record_or_wait(world *w, bool waits) {
    event_slot *slot = some_event(w);
    capture_model *capture = &w->on->capture;
    wrp_status status = (waits ? wrp_event_wait : wrp_event_record)(stream_of(w), slot->event, w->err);
    bool is_done = check_status(w, status);
    if (slot->device_serial != w->on->serial) {
        FUZZ_REQUIRE(!is_done, "a stream took no event, or another device's");
        after_refusable(capture, status);
    } else if (waits) {
        after_wait(capture, &slot->model, status);
    } else {
        after_record(capture, &slot->model, status);
    }
}

void call_record(world *w) {
    record_or_wait(w, false);
}

void call_wait(world *w) {
    record_or_wait(w, true);
}
