#include "engine/graph/device.h"

#include "engine/base/options.h"
#include "engine/graph/capture.h"

#include <stdlib.h>

static wrp_status find_backend(const char *name, const wrp_backend **backend, wrp_error *err) {
    *backend = &wrp_cpu_backend;
    if (!name || strcmp(name, wrp_cpu_backend.name) == 0) return WRP_OK;
    if (strcmp(name, "cuda") == 0 || strncmp(name, "cuda:", 5) == 0)
        return WRP_FAIL(err, WRP_UNAVAILABLE, "device '%s' is unavailable: this release has no CUDA backend", name);
    return WRP_FAIL(err, WRP_UNAVAILABLE, "there is no device '%s'; use 'cpu'", name);
}

static const char *setting(const char *given, const char *variable) {
    const char *value = given ? given : secure_getenv(variable);
    return value && *value ? value : NULL;
}

static wrp_status choose_toolchain(wrp_device *device, const wrp_device_options *options, wrp_error *err) {
    const char *compiler = setting(options->compiler, "WRP_CC");
    const char *base = setting(options->cache_dir, "WRP_CACHE_DIR"), *below = "";
    if (!base) base = setting(NULL, "XDG_CACHE_HOME"), below = "/wrp";
    if (!base) base = setting(NULL, "HOME"), below = "/.cache/wrp";
    device->compiler = wrp_arena_format(&device->arena, "%s", compiler ? compiler : "cc");
    device->cache_dir = base ? wrp_arena_format(&device->arena, "%s%s", base, below) : NULL;
    if (!device->compiler || (base && !device->cache_dir)) return WRP_FAIL_NO_MEMORY(err, "a device");
    return WRP_OK;
}

static wrp_status init(wrp_device *device, const wrp_device_options *options, wrp_error *err) {
    WRP_TRY(find_backend(options->name, &device->backend, err));
    WRP_TRY(wrp_limits_choose(options->limits, &device->limits, err));
    WRP_TRY(choose_toolchain(device, options, err));
    device->references = 1;
    device->supports_capture = !(options->flags & WRP_DEVICE_NO_CAPTURE);
    device->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device->stream.device = device;
    if (pthread_key_create(&device->capture_of_thread, wrp_capture_on_thread_exit) != 0)
        return WRP_FAIL(err, WRP_OVER_LIMIT, "too many devices are open: each takes one of the process's thread keys");
    return WRP_OK;
}

static void free_device(wrp_device *device) {
    wrp_allocator allocator = device->arena.allocator;
    wrp_arena_deinit(&device->arena);
    wrp_block_destroy(&allocator, device, sizeof *device);
}

wrp_status wrp_device_open(const wrp_device_options *given, wrp_device **out, wrp_error *err) {
    WRP_REQUIRE(out, err);
    *out = NULL;
    wrp_device_options options;
    wrp_allocator allocator;
    WRP_TRY(WRP_SIZED_READ(wrp_device_options, &options, given, err));
    WRP_TRY(wrp_flags_check(options.flags, WRP_DEVICE_NO_CAPTURE, "device", err));
    WRP_TRY(wrp_allocator_choose(options.allocator, &allocator, err));
    wrp_device *device = wrp_block_create_zero(&allocator, sizeof *device);
    if (!device) return WRP_FAIL_NO_MEMORY(err, "a device");
    device->arena.allocator = allocator;
    wrp_status status = init(device, &options, err);
    if (status == WRP_OK)
        *out = device;
    else
        free_device(device);
    return status;
}

wrp_device *wrp_device_retain(wrp_device *device) {
    if (device) wrp_refcount_raise(&device->references);
    return device;
}

void wrp_device_release(wrp_device *device) {
    if (!device || !wrp_refcount_drop(&device->references)) return;
    pthread_key_delete(device->capture_of_thread);
    pthread_mutex_destroy(&device->lock);
    WRP_LIST_DESTROY(wrp_device_allocator(device), device->objects);
    WRP_LIST_DESTROY(wrp_device_allocator(device), device->declarations);
    free_device(device);
}

const char *wrp_device_name(const wrp_device *device) {
    return device->backend->name;
}

bool wrp_device_supports_capture(const wrp_device *device) {
    return device->supports_capture;
}

wrp_stream *wrp_device_stream(wrp_device *device) {
    return device ? &device->stream : NULL;
}

wrp_device *wrp_stream_device(const wrp_stream *stream) {
    return stream ? stream->device : NULL;
}

wrp_status wrp_stream_synchronize(wrp_stream *stream, wrp_error *err) {
    WRP_REQUIRE(stream, err);
    WRP_TRY(wrp_capture_forbid(stream, "waiting for a stream", err));
    return stream->device->backend->synchronize(stream, err);
}
