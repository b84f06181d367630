/* Opening and releasing devices. */
#include "fuzz/support/scratch.h"
#include "fuzz/targets/api/world.h"

static wrp_device_options options_with(const world *w, const wrp_limits *limits) {
    return WRP_SIZED(wrp_device_options, .allocator = &w->allocator, .limits = limits, .cache_dir = scratch_folder());
}

static void open_into(world *w, device_slot *slot) {
    wrp_limits limits = some_limits(w);
    wrp_device_options options = options_with(w, &limits);
    options.flags = rarely(w) ? WRP_DEVICE_NO_CAPTURE : 0;
    wrp_device *device = UNSET(wrp_device);
    wrp_status status = wrp_device_open(&options, &device, w->err);
    FUZZ_REQUIRE(status == WRP_OK || status == WRP_NO_MEMORY, "opening the CPU gave '%s'", wrp_status_name(status));
    if (!check_made(w, status, device)) return;
    close_device(slot);
    *slot = (device_slot){.device = device,
                          .serial = ++w->devices_opened,
                          .streams = {wrp_device_stream(device)},
                          .capture.lacks_support = options.flags};
    FUZZ_REQUIRE(wrp_device_supports_capture(device) == !options.flags,
                 "the device is wrong about its capture support");
    FUZZ_REQUIRE(wrp_stream_device(wrp_device_stream(device)) == device, "its stream belongs to another device");
}

void use_device(world *w, device_slot *slot) {
    if (!slot->device) open_into(w, slot);
    if (slot->device) w->on = slot;
}

void close_device(device_slot *slot) {
    wrp_capture_abort(wrp_device_stream(slot->device));
    wrp_device_release(slot->device);
    wrp_module_release(slot->module);
    for (size_t i = 1; i < STREAMS; i++) wrp_stream_release(slot->streams[i]);
    *slot = (device_slot){0};
}

void call_switch_device(world *w) {
    use_device(w, &w->devices[choose(w, DEVICES)]);
}

/* What was made on the old one stays in its slots. */
void call_reopen_device(world *w) {
    if (w->depth) return; /* a call that is running was given its stream */
    open_into(w, w->on);
}

/* With any options at all, so it may have no bound on its loops, and is not used. It names no CUDA device, which would
 * load a driver. */
void call_try_device(world *w) {
    static const char *const names[] = {NULL, "cpu", "", "gpu", "cpu:1", "\n\x1b"};
    wrp_limits limits = some_limits(w);
    limits.nesting = mostly(w, 0);
    limits.name_bytes = mostly(w, 0);
    wrp_allocator allocator = w->allocator;
    wrp_device_options options = options_with(w, lend_sized(w, &limits));
    options.name = names[choose(w, COUNT_OF(names))];
    options.flags = mostly(w, 0);
    options.allocator = &allocator;
    if (rarely(w)) allocator.allocate = NULL;
    if (rarely(w)) allocator.free = NULL;
    wrp_device *device = UNSET(wrp_device);
    wrp_status status = wrp_device_open(lend_sized(w, &options), &device, w->err);
    if (!check_made(w, status, device)) return;
    require_one_line(wrp_device_description(device));
    FUZZ_REQUIRE(strcmp(wrp_device_name(device), "cpu") == 0 && !wrp_device_arch(device), "it is not the CPU");
    wrp_stream *stream = wrp_stream_retain(wrp_device_stream(device)), *wrapped = UNSET(wrp_stream);
    wrp_device_release(device);
    status = wrp_stream_wrap(wrp_stream_device(stream), NULL, &wrapped, w->err);
    FUZZ_REQUIRE(!check_made(w, status, wrapped) && !wrp_stream_native(stream), "the CPU has a native stream");
    wrp_stream_release(stream);
}

/* Each is refused, and finds no capture to fail. */
void call_without_handles(world *w) {
    wrp_view view = some_view(w, WRP_I32, 1, 1);
    wrp_status status;
    switch (choose(w, 18)) {
    case 0: status = wrp_device_open(NULL, NULL, w->err); break;
    case 1: status = wrp_buffer_wrap(w->on->device, w->host, 1, NULL, NULL, NULL, w->err); break;
    case 2: status = wrp_module_load(w->on->device, NULL, NULL, w->err); break;
    case 3: status = wrp_fill_byte(NULL, view, 0, w->err); break;
    case 4: status = wrp_while(NULL, view, NULL, NULL, w->err); break;
    case 5: status = wrp_capture(stream_of(w), NULL, NULL, NULL, NULL, w->err); break;
    case 6: status = wrp_capture_bind(NULL, "a", view, w->err); break;
    case 7: status = wrp_mesh_create(NULL, NULL, NULL, w->err); break;
    case 8: status = wrp_graph_rebind(NULL, "a", view, w->err); break;
    case 9: status = wrp_graph_save(w->graphs[0].graph, NULL, NULL, w->err); break;
    case 10: status = wrp_graph_load(w->on->device, NULL, NULL, w->err); break;
    case 11: status = wrp_stream_create(w->on->device, NULL, w->err); break;
    case 12: status = wrp_event_create(w->on->device, NULL, w->err); break;
    case 13: status = wrp_event_record(NULL, w->events[0].event, w->err); break;
    case 14: status = wrp_event_wait(NULL, w->events[0].event, w->err); break;
    case 15: status = wrp_graph_view(w->graphs[0].graph, "a", NULL, w->err); break;
    case 16: status = wrp_graph_check_races(NULL, w->err); break;
    default: status = wrp_file_open(NULL, NULL, w->err); break;
    }
    FUZZ_REQUIRE(status == WRP_INVALID_ARGUMENT, "a call that was given NULL returned '%s'", wrp_status_name(status));
    check_status(w, status);
}
