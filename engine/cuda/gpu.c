#include "engine/cuda/gpu.h"

#include "engine/base/embed.h"

#include <dlfcn.h>

WRP_EMBED(wrp_service_image, WRP_SERVICE_FATBIN)

enum {
    OLDEST_DRIVER = 13000,
    OLDEST_ARCH = 75,
    /* Both libraries leave threads and exit handlers behind. */
    OPEN_FLAGS = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE
};

wrp_status wrp_gpu_enter(wrp_gpu *gpu, wrp_error *err) {
    pthread_mutex_lock(&gpu->lock);
    gpu->visit = (wrp_gpu_visit){.outer_mode = CU_STREAM_CAPTURE_MODE_RELAXED};
    gpu->cuThreadExchangeStreamCaptureMode(&gpu->visit.outer_mode);
    gpu->visit.pushed_context = WRP_CU(gpu, err, cuCtxPushCurrent, gpu->context) == WRP_OK;
    if (gpu->visit.pushed_context) return WRP_OK;
    if (err) err->status = WRP_UNAVAILABLE;
    return WRP_UNAVAILABLE;
}

wrp_status wrp_gpu_leave(wrp_gpu *gpu, wrp_status status) {
    CUcontext popped;
    if (gpu->visit.pushed_context) gpu->cuCtxPopCurrent(&popped);
    gpu->cuThreadExchangeStreamCaptureMode(&gpu->visit.outer_mode);
    pthread_mutex_unlock(&gpu->lock);
    return status;
}

static wrp_status status_of(CUresult result) {
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return WRP_NO_MEMORY;
    if (result == CUDA_ERROR_INVALID_IMAGE || result == CUDA_ERROR_INVALID_PTX) return WRP_MALFORMED;
    if (result == CUDA_ERROR_NO_BINARY_FOR_GPU || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) return WRP_MISMATCH;
    if (result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND || result == CUDA_ERROR_JIT_COMPILATION_DISABLED)
        return WRP_UNAVAILABLE;
    bool about_capture =
        result >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED && result <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    return about_capture || result == CUDA_ERROR_ILLEGAL_STATE ? WRP_BAD_STATE : WRP_RUN_FAILED;
}

static const char *last_log_line(wrp_gpu *gpu, char *text, size_t size) {
    if (!gpu->context || gpu->cuLogsDumpToMemory(&gpu->log, text, &size, 0) != CUDA_SUCCESS) size = 0;
    while (size && (text[size - 1] == '\n' || !text[size - 1])) size--;
    text[size] = '\0';
    const char *line_end = strrchr(text, '\n');
    return line_end ? line_end + 1 : text;
}

wrp_status wrp_gpu_fail(wrp_gpu *gpu, CUresult result, const char *call, wrp_error *err) {
    const char *name = NULL, *meaning = NULL;
    char log[4096];
    gpu->cuGetErrorName(result, &name);
    gpu->cuGetErrorString(result, &meaning);
    const char *said = last_log_line(gpu, log, sizeof log - 1);
    return WRP_FAIL(err, status_of(result), "%s gave %s (%s)%s%.500s", call, name ? name : "an unknown error",
                    meaning ? meaning : "", *said ? "; the driver logged: " : "", said);
}

void wrp_gpu_skip_log(wrp_gpu *gpu) {
    gpu->cuLogsCurrent(&gpu->log, 0);
}

static wrp_status fill_table(wrp_gpu *gpu, const char *path, wrp_error *err) {
#define ENTRY(name) {WRP_CUDA_SYMBOL(name), offsetof(wrp_gpu, name)},
    static const struct {
        const char *symbol;
        size_t member;
    } entries[] = {WRP_CUDA_CALLS(ENTRY)};
#undef ENTRY
    gpu->driver = dlopen(path, OPEN_FLAGS);
    if (!gpu->driver) return WRP_FAIL(err, WRP_UNAVAILABLE, "there is no NVIDIA driver (%s)", dlerror());
    for (size_t i = 0; i < WRP_COUNT_OF(entries); i++) {
        void *function = dlsym(gpu->driver, entries[i].symbol);
        if (!function)
            return WRP_FAIL(err, WRP_UNAVAILABLE, "'%s' has no %s; a driver for CUDA 13.0 or later is needed", path,
                            entries[i].symbol);
        memcpy((char *)gpu + entries[i].member, &function, sizeof function);
    }
    return WRP_OK;
}

static wrp_status describe(wrp_gpu *gpu, wrp_error *err) {
    wrp_device *device = gpu->device;
    char name[256] = "";
    int major, minor;
    WRP_TRY_CU(cuDeviceGetName, name, sizeof name - 1, gpu->number);
    WRP_TRY_CU(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu->number);
    WRP_TRY_CU(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu->number);
    WRP_TRY_CU(cuDeviceGetAttribute, &gpu->most_shared_size, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
               gpu->number);
    device->arch = (uint32_t)(major * 10 + minor);
    device->description =
        wrp_arena_format(&device->arena, "%s, sm_%" PRIu32 ", driver for CUDA %d.%d", name, device->arch,
                         device->driver_version / 1000, device->driver_version / 10 % 100);
    if (!device->description) return WRP_FAIL_NO_MEMORY(err, "a device");
    if (device->driver_version >= OLDEST_DRIVER && device->arch >= OLDEST_ARCH) return WRP_OK;
    return WRP_FAIL(err, WRP_UNAVAILABLE, "it is %s, and wrp needs sm_%d and CUDA 13.0, or later", device->description,
                    OLDEST_ARCH);
}

static wrp_status start(wrp_gpu *gpu, int ordinal, wrp_error *err) {
    int count;
    CUcontext context;
    WRP_TRY_CU(cuInit, 0);
    WRP_TRY_CU(cuDriverGetVersion, &gpu->device->driver_version);
    WRP_TRY_CU(cuDeviceGetCount, &count);
    if (ordinal >= count) return WRP_FAIL(err, WRP_UNAVAILABLE, "the number of GPUs is %d", count);
    WRP_TRY_CU(cuDeviceGet, &gpu->number, ordinal);
    WRP_TRY(describe(gpu, err));
    WRP_TRY_CU(cuDevicePrimaryCtxRetain, &context, gpu->number);
    gpu->context = context;
    wrp_gpu_skip_log(gpu);
    return WRP_ON_GPU(gpu, err, WRP_CU(gpu, err, cuStreamCreate, &gpu->errands, CU_STREAM_NON_BLOCKING));
}

wrp_status wrp_gpu_open(wrp_device *device, const wrp_device_options *options, int ordinal, wrp_error *err) {
    wrp_gpu *gpu = device->native = wrp_arena_take(&device->arena, 1, sizeof *gpu);
    if (!gpu) return WRP_FAIL_NO_MEMORY(err, "a device");
    gpu->device = device;
    gpu->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    gpu->cub_path =
        wrp_arena_format(&device->arena, "%s", options->cub_library ? options->cub_library : WRP_CUB_LIBRARY);
    if (!gpu->cub_path) return WRP_FAIL_NO_MEMORY(err, "a device");
    /* Not "libcuda.so", which may be the toolkit's stub. */
    WRP_TRY(fill_table(gpu, options->cuda_driver ? options->cuda_driver : "libcuda.so.1", err));
    wrp_status status = start(gpu, ordinal, err);
    if (status == WRP_OK || status == WRP_NO_MEMORY) return status;
    if (err) err->status = WRP_UNAVAILABLE;
    return WRP_UNAVAILABLE;
}

void wrp_gpu_close(wrp_device *device) {
    wrp_gpu *gpu = wrp_gpu_of(device);
    if (gpu->context) {
        wrp_gpu_enter(gpu, NULL);
        if (gpu->errands) gpu->cuStreamDestroy(gpu->errands);
        if (gpu->service_module) gpu->cuModuleUnload(gpu->service_module);
        wrp_gpu_leave(gpu, WRP_OK);
        gpu->cuDevicePrimaryCtxRelease(gpu->number);
    }
    if (gpu->cub_library) dlclose(gpu->cub_library);
    if (gpu->driver) dlclose(gpu->driver);
    WRP_LIST_DESTROY(wrp_device_allocator(device), gpu->streams);
    WRP_LIST_DESTROY(wrp_device_allocator(device), gpu->watched);
    pthread_mutex_destroy(&gpu->lock);
}

wrp_status wrp_gpu_service(wrp_gpu *gpu, wrp_service which, CUfunction *out, wrp_error *err) {
#define SYMBOL(kernel, job) "wrp_service_" #kernel,
    static const char *const symbols[] = {WRP_SERVICE_KERNELS(SYMBOL)};
#undef SYMBOL
    *out = gpu->services[which];
    if (*out) return WRP_OK;
    if (!gpu->service_module) {
        CUmodule module;
        WRP_TRY_CU(cuModuleLoadDataEx, &module, wrp_service_image().data, 0, NULL, NULL);
        gpu->service_module = module;
    }
    WRP_TRY_CU(cuModuleGetFunction, out, gpu->service_module, symbols[which]);
    WRP_TRY_CU(cuFuncLoad, *out);
    gpu->services[which] = *out;
    return WRP_OK;
}

wrp_status wrp_gpu_open_cub(wrp_gpu *gpu, wrp_error *err) {
    if (gpu->cub) return WRP_OK;
    if (!gpu->cub_library) gpu->cub_library = dlopen(gpu->cub_path, OPEN_FLAGS);
    void *entry = gpu->cub_library ? dlsym(gpu->cub_library, WRP_CUDA_SYMBOL(WRP_CUB_ENTRY)) : NULL;
    if (!entry)
        return WRP_FAIL(err, WRP_UNAVAILABLE, "it needs the " WRP_CUB_LIBRARY " that was built with this libwrp (%s)",
                        dlerror());
    memcpy(&gpu->cub, &entry, sizeof entry);
    return WRP_OK;
}
