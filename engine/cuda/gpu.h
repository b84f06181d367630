/* An open GPU: the driver's functions, its primary context, and the lock under which the backend runs. */
#ifndef WRP_CUDA_GPU_H
#define WRP_CUDA_GPU_H

#include "engine/cuda/calls.h"
#include "engine/cuda/cub.h"
#include "engine/cuda/device/jobs.h"
#include "engine/graph/plan.h"

#define WRP_SERVICE_ID(kernel, job) WRP_SERVICE_##kernel,
typedef enum wrp_service {
    WRP_SERVICE_KERNELS(WRP_SERVICE_ID) WRP_SERVICES
} wrp_service;
#undef WRP_SERVICE_ID

/* What wrp_gpu_enter changed about the calling thread. */
typedef struct wrp_gpu_visit {
    bool pushed_context;
    CUstreamCaptureMode outer_mode;
} wrp_gpu_visit;

typedef struct wrp_gpu {
    WRP_CUDA_CALLS(WRP_CUDA_MEMBER)
    wrp_device *device;
    void *driver;
    CUdevice number;
    CUcontext context;
    int most_shared_size;
    const char *cub_path;

    pthread_mutex_t lock; /* guards all below, and the backend's streams, modules and graphs */
    wrp_gpu_visit visit;
    CUlogIterator log;
    CUstream errands; /* for transfers and for capturing CUB; it is idle whenever the lock is free */
    CUmodule service_module;
    CUfunction services[WRP_SERVICES];
    void *cub_library;
    wrp_cub_function *cub;
    WRP_LIST(wrp_stream *) streams;
    WRP_LIST(wrp_exec *) watched; /* the graphs whose launches can fail */
} wrp_gpu;

static inline wrp_gpu *wrp_gpu_of(const wrp_device *device) {
    return device->native;
}

static inline void *wrp_device_pointer(CUdeviceptr address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the host never follows it
}

/* Takes the lock and makes the context current. It also lifts the thread's ban on calls that are unsafe in a capture:
 * none of ours touches a capturing stream by accident. Leave whether or not it succeeds. */
wrp_status wrp_gpu_enter(wrp_gpu *gpu, wrp_error *err);
/* Returns `status`. */
wrp_status wrp_gpu_leave(wrp_gpu *gpu, wrp_status status);
#define WRP_ON_GPU(gpu, err, call) wrp_gpu_leave(gpu, wrp_gpu_enter(gpu, err) == WRP_OK ? (call) : WRP_UNAVAILABLE)

/* Every other function of the backend that takes a wrp_gpu is called between those two. */

/* Describes a failure, with the driver's own last word on it. */
wrp_status wrp_gpu_fail(wrp_gpu *gpu, CUresult result, const char *call, wrp_error *err);
/* After a failure that was expected, so that it is not taken for the cause of a later one. */
void wrp_gpu_skip_log(wrp_gpu *gpu);

static inline wrp_status wrp_gpu_check(wrp_gpu *gpu, CUresult result, const char *call, wrp_error *err) {
    if (result == CUDA_SUCCESS) return WRP_OK;
    wrp_status status = wrp_gpu_fail(gpu, result, call, err);
    return status == WRP_OK ? WRP_RUN_FAILED : status; /* so that analysers see a failure */
}

#define WRP_CU(gpu, err, name, ...) wrp_gpu_check(gpu, (gpu)->name(__VA_ARGS__), #name, err)
/* It reads `gpu` and `err`. */
#define WRP_TRY_CU(name, ...) WRP_TRY(wrp_gpu_check(gpu, gpu->name(__VA_ARGS__), #name, err))

WRP_MUST_USE wrp_status wrp_gpu_open(wrp_device *device, const wrp_device_options *options, int ordinal,
                                     wrp_error *err);
void wrp_gpu_close(wrp_device *device);

/* Both are loaded on first use. */
WRP_MUST_USE wrp_status wrp_gpu_service(wrp_gpu *gpu, wrp_service which, CUfunction *out, wrp_error *err);
WRP_MUST_USE wrp_status wrp_gpu_open_cub(wrp_gpu *gpu, wrp_error *err);

#endif
