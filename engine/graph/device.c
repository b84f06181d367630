#include "engine/graph/device.h"

#include "engine/base/options.h"
#include "engine/base/processor.h"
#include "engine/graph/capture.h"

#include <stdlib.h>

enum {
    MOST_DIGITS = 9,
    MOST_THREADS_UNASKED = 8 /* memory is the limit by then */
};

static wrp_status find_backend(wrp_device *device, const char *name, int *ordinal, wrp_error *err) {
    device->name = wrp_arena_format(&device->arena, "%s", name);
    if (!device->name) return WRP_FAIL_NO_MEMORY(err, "a device");
    const char *number = strncmp(name, "cuda:", 5) == 0 ? name + 5 : strcmp(name, "cuda") == 0 ? "0" : "";
    size_t digits = strspn(number, "0123456789");
    *ordinal = (int)strtol(number, NULL, 10);
    if (strcmp(name, wrp_cpu_backend.name) == 0)
        device->backend = &wrp_cpu_backend;
    else if (!digits || digits > MOST_DIGITS || number[digits])
        return WRP_FAIL(err, WRP_UNAVAILABLE, "there is no device '%s'; use 'cpu', 'cuda' or 'cuda:N'", name);
    else if (!(device->backend = wrp_cuda_backend))
        return WRP_FAIL(err, WRP_UNAVAILABLE, "device '%s' is unavailable: libwrp was built without the CUDA toolkit",
                        name);
    return WRP_OK;
}

static const char *setting(const char *given, const char *variable) {
    const char *value = given ? given : secure_getenv(variable);
    return value && *value ? value : NULL;
}

static wrp_status choose_toolchain(wrp_device *device, const wrp_device_options *options, wrp_error *err) {
    const char *compiler = setting(options->compiler, "WRP_CC"), *nvrtc = setting(options->nvrtc_library, "WRP_NVRTC");
    const char *base = setting(options->cache_dir, "WRP_CACHE_DIR"), *below = "";
    if (!base) base = setting(NULL, "XDG_CACHE_HOME"), below = "/wrp";
    if (!base) base = setting(NULL, "HOME"), below = "/.cache/wrp";
    device->compiler = wrp_arena_format(&device->arena, "%s", compiler ? compiler : "cc");
    device->nvrtc_library = wrp_arena_format(&device->arena, "%s", nvrtc ? nvrtc : "libnvrtc.so.13");
    device->cache_dir = base ? wrp_arena_format(&device->arena, "%s%s", base, below) : NULL;
    if (!device->compiler || !device->nvrtc_library || (base && !device->cache_dir))
        return WRP_FAIL_NO_MEMORY(err, "a device");
    return WRP_OK;
}

/* Leaves `*number` as it is, unless that is 0 and the variable is set. */
static wrp_status read_number(const char *variable, uint64_t *number, wrp_error *err) {
    const char *text = *number ? NULL : setting(NULL, variable);
    if (!text) return WRP_OK;
    *number = strtoull(text, NULL, 10);
    if (!text[strspn(text, "0123456789")]) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s is '%.200s', which is not a whole number", variable, text);
}

static wrp_status choose_processing(wrp_device *device, const wrp_device_options *options, wrp_error *err) {
    uint64_t threads = options->threads, bits = options->vector_bits;
    WRP_TRY(read_number("WRP_THREADS", &threads, err));
    WRP_TRY(read_number("WRP_VECTOR_BITS", &bits, err));
    if (bits && (bits < WRP_PLAIN_VECTOR_BITS || !wrp_is_power_of_two(bits)))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "vector_bits or WRP_VECTOR_BITS is %" PRIu64 "; use 128, 256 or 512, or 0 for the widest",
                        bits);
    uint32_t processors = wrp_processor_count(), widest = wrp_processor_vector_bits();
    device->crew.size =
        (uint32_t)(threads ? WRP_MIN(threads, WRP_MOST_THREADS) : WRP_MIN(processors, MOST_THREADS_UNASKED));
    device->vector_bits = bits && bits < widest ? (uint32_t)bits : widest;
    device->description = wrp_arena_format(&device->arena, "CPU, %" PRIu32 "-bit vectors, %" PRIu32 " thread%s",
                                           device->vector_bits, device->crew.size, device->crew.size > 1 ? "s" : "");
    return device->description ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "a device");
}

static wrp_status open_driver(wrp_device *device, const wrp_device_options *options, int ordinal, wrp_error *err) {
    const wrp_driver_calls *driver = device->backend->driver;
    WRP_TRY_AT(driver->open(device, options, ordinal, err), err, "device '%s' is unavailable", device->name);
    return driver->open_stream(&device->stream, NULL, err);
}

static wrp_status init(wrp_device *device, const wrp_device_options *options, wrp_error *err) {
    int ordinal;
    WRP_TRY(find_backend(device, options->name ? options->name : wrp_cpu_backend.name, &ordinal, err));
    WRP_TRY(wrp_limits_choose(options->limits, &device->limits, err));
    WRP_TRY(choose_toolchain(device, options, err));
    WRP_TRY(choose_processing(device, options, err));
    device->references = 1;
    device->supports_capture = !(options->flags & WRP_DEVICE_NO_CAPTURE);
    device->compiles = options->flags & WRP_DEVICE_COMPILES;
    device->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device->stream.device = device;
    /* Before the driver's own keys, so that an exiting thread's capture is ended while the driver still knows it. */
    if (pthread_key_create(&device->capture_of_thread, wrp_capture_on_thread_exit) != 0)
        return WRP_FAIL(err, WRP_OVER_LIMIT, "too many devices are open: each takes one of the process's thread keys");
    wrp_status status = device->backend->driver ? open_driver(device, options, ordinal, err) : WRP_OK;
    if (status != WRP_OK) pthread_key_delete(device->capture_of_thread);
    return status;
}

static void free_device(wrp_device *device) {
    wrp_allocator allocator = device->arena.allocator;
    wrp_crew_stop(&device->crew);
    if (device->stream.native) device->backend->driver->close_stream(&device->stream);
    if (device->native) device->backend->driver->close(device);
    wrp_arena_deinit(&device->arena);
    wrp_block_destroy(&allocator, device, sizeof *device);
}

wrp_status wrp_device_open(const wrp_device_options *given, wrp_device **out, wrp_error *err) {
    WRP_REQUIRE(out, err);
    *out = NULL;
    wrp_device_options options;
    wrp_allocator allocator;
    WRP_TRY(WRP_SIZED_READ(wrp_device_options, &options, given, err));
    WRP_TRY(wrp_flags_check(options.flags, WRP_DEVICE_NO_CAPTURE | WRP_DEVICE_COMPILES, "device", err));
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
    return device->name;
}

const char *wrp_device_description(const wrp_device *device) {
    return device->description;
}

uint32_t wrp_device_arch(const wrp_device *device) {
    return device->arch;
}

uint32_t wrp_device_vector_bits(const wrp_device *device) {
    return device->vector_bits;
}

bool wrp_device_supports_capture(const wrp_device *device) {
    return device->supports_capture;
}

wrp_status wrp_device_file_desc(const wrp_device *device, const wrp_file_desc *given, wrp_file_desc *desc,
                                wrp_error *err) {
    WRP_TRY(WRP_SIZED_READ(wrp_file_desc, desc, given, err));
    desc->struct_size = sizeof *desc;
    if (!desc->allocator) desc->allocator = wrp_device_allocator(device);
    if (!desc->limits) desc->limits = &device->limits;
    return WRP_OK;
}
