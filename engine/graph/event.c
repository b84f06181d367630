/* Events: marker operations in a capture, and the device's own outside one. */
#include "engine/graph/issue.h"

struct wrp_event {
    wrp_refcount references;
    wrp_device *device;
    void *native;
    /* Of its last record, under the device's lock. The serial is 0 unless that was in a capture. */
    uint64_t scope_serial, number;
};

static const wrp_driver_calls *driver_of(const wrp_event *event) {
    return event->device->backend->driver;
}

wrp_status wrp_event_create(wrp_device *device, wrp_event **out, wrp_error *err) {
    WRP_REQUIRE(out, err);
    *out = NULL;
    WRP_REQUIRE(device, err);
    wrp_event *event = wrp_block_create_zero(wrp_device_allocator(device), sizeof *event);
    if (!event) return WRP_FAIL_NO_MEMORY(err, "an event");
    event->references = 1;
    event->device = wrp_device_retain(device);
    wrp_status status = driver_of(event) ? driver_of(event)->create_event(device, &event->native, err) : WRP_OK;
    if (status == WRP_OK)
        *out = event;
    else
        wrp_event_release(event);
    return status;
}

wrp_event *wrp_event_retain(wrp_event *event) {
    if (event) wrp_refcount_raise(&event->references);
    return event;
}

void wrp_event_release(wrp_event *event) {
    if (!event || !wrp_refcount_drop(&event->references)) return;
    wrp_device *device = event->device;
    if (event->native) driver_of(event)->destroy_event(device, event->native);
    wrp_block_destroy(wrp_device_allocator(device), event, sizeof *event);
    wrp_device_release(device);
}

/* `scope` is NULL outside a capture. */
static void note_record(wrp_event *event, wrp_open_scope *scope) {
    wrp_device *device = event->device;
    pthread_mutex_lock(&device->lock);
    if (scope && !scope->serial) scope->serial = ++device->last_scope_serial;
    event->scope_serial = scope ? scope->serial : 0;
    event->number = scope ? scope->event_count++ : 0;
    pthread_mutex_unlock(&device->lock);
}

/* `recorder` is NULL unless it records, here and below. */
static wrp_status record(wrp_recorder *recorder, wrp_stream *stream, wrp_event *event, wrp_error *err) {
    if (recorder) {
        WRP_TRY(wrp_recorder_follow(recorder, stream, err));
        WRP_TRY(wrp_plan_add(&recorder->plan, WRP_OP_EVENT_RECORD, &(wrp_event_op){recorder->scope->event_count}, err));
    } else if (event->native) {
        WRP_TRY(driver_of(event)->record_event(stream, event->native, err));
    }
    note_record(event, recorder ? recorder->scope : NULL);
    return WRP_OK;
}

static wrp_status await(wrp_recorder *recorder, wrp_stream *stream, wrp_event *event, wrp_error *err) {
    pthread_mutex_lock(&event->device->lock);
    uint64_t serial = event->scope_serial, number = event->number;
    pthread_mutex_unlock(&event->device->lock);
    if (!recorder && serial)
        return WRP_FAIL(err, WRP_BAD_STATE, "the event was last recorded in a capture, and only that can wait for it");
    if (!recorder) return event->native ? driver_of(event)->wait_for_event(stream, event->native, err) : WRP_OK;
    if (!serial || serial != recorder->scope->serial)
        return WRP_FAIL(err, WRP_BAD_STATE,
                        "the event was not last recorded in this %s, so a launch could not wait for it",
                        recorder->scope->outer ? "body" : "capture, outside its bodies");
    WRP_TRY(wrp_recorder_admit(recorder, stream, err));
    WRP_TRY(wrp_recorder_follow(recorder, stream, err));
    return wrp_plan_add(&recorder->plan, WRP_OP_EVENT_WAIT, &(wrp_event_op){number}, err);
}

static wrp_status issue(wrp_stream *stream, wrp_event *event, const char *name,
                        wrp_status (*act)(wrp_recorder *, wrp_stream *, wrp_event *, wrp_error *), wrp_error *err) {
    wrp_error spare;
    if (!err) err = &spare;
    if (!stream) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s: the stream is NULL", name);
    wrp_recorder *recorder = wrp_recorder_of(stream);
    WRP_TRY(wrp_recorder_check(recorder, err));
    wrp_status status = !event ? WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the event is NULL")
                        : event->device != stream->device
                            ? wrp_refuse_other_device("the event", WRP_UNSUPPORTED, err)
                            : act(wrp_recorder_records(recorder) ? recorder : NULL, stream, event, err);
    if (status != WRP_OK) wrp_error_prefix(err, "%s", name);
    return recorder && !recorder->paused ? wrp_recorder_note(recorder, status, err) : status;
}

wrp_status wrp_event_record(wrp_stream *stream, wrp_event *event, wrp_error *err) {
    return issue(stream, event, "event record", record, err);
}

wrp_status wrp_event_wait(wrp_stream *stream, wrp_event *event, wrp_error *err) {
    return issue(stream, event, "event wait", await, err);
}
