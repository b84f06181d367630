/* The one device and its primary context. */
#include "conformance/cuda-model/model.h"

#include <stdio.h>

static bool is_initialized;
static _Atomic size_t retain_count;
/* With one context, a thread's stack is only a depth. */
static _Thread_local size_t push_count;

int device_arch(void) {
    return setting("WRP_MODEL_ARCH", 90);
}

int driver_version(void) {
    return setting("WRP_MODEL_DRIVER_VERSION", 13000);
}

static int device_count(void) {
    return setting("WRP_MODEL_DEVICES", 1) ? 1 : 0;
}

CUcontext primary_context(void) {
    return as_pointer(0x3c6d2b50c0c0c0c0U);
}

CUresult check_device_state(unsigned traits) {
    if (traits & NO_INIT) return CUDA_SUCCESS;
    REQUIRE(is_initialized, NOT_INITIALIZED, "cuInit has not succeeded");
    if (traits & NO_CONTEXT) return CUDA_SUCCESS;
    REQUIRE(push_count, INVALID_CONTEXT, "[A6] the thread has no current context");
    REQUIRE(retain_count, CONTEXT_IS_DESTROYED, "[A6] the current context was released");
    return CUDA_SUCCESS;
}

static CUresult check_device(CUdevice device) {
    REQUIRE(device >= 0 && device < device_count(), INVALID_DEVICE, "there is no device %d", device);
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags) {
    ENTER(NO_INIT);
    REQUIRE(!Flags, INVALID_VALUE, "the flags must be 0");
    REQUIRE(device_count(), NO_DEVICE, "there is no device");
    is_initialized = true;
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    ENTER(NO_INIT);
    *driverVersion = driver_version();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    ENTER(NO_CONTEXT);
    *count = device_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    ENTER(NO_CONTEXT);
    TRY(check_device(ordinal));
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    ENTER(NO_CONTEXT);
    TRY(check_device(dev));
    REQUIRE(len > 0, INVALID_VALUE, "no room for the name");
    snprintf(name, (size_t)len, WRP_MODEL_DEVICE_NAME);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    ENTER(NO_CONTEXT);
    TRY(check_device(dev));
    switch ((int)attrib) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *pi = device_arch() / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *pi = device_arch() % 10; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *pi = 132; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: *pi = 2048; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *pi = MAX_BLOCK_THREADS; break;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: *pi = INT32_MAX; break;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: *pi = UINT16_MAX; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: *pi = DEFAULT_SHARED_SIZE; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *pi = OPT_IN_SHARED_SIZE; break;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: *pi = 0; break;
    case CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH: *pi = device_arch() >= 90; break;
    default: violate("device attribute %d is not modelled", attrib);
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    ENTER(NO_CONTEXT | ALLOCATES);
    TRY(check_device(dev));
    if (retain_count++ == 0) seed_random();
    *pctx = primary_context();
    return CUDA_SUCCESS;
}

bool wrp_model_has_context(void) {
    return retain_count != 0;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
    ENTER(NO_CONTEXT | FINISHES);
    TRY(check_device(dev));
    REQUIRE(retain_count, INVALID_CONTEXT, "the context is not retained");
    if (--retain_count) return injected_failure();
    if (counters.open_captures) violate("[C8] leaked: open capture");
    if (counters.queued_items) violate("[M6] leaked: work that nothing waited for");
    reset_handles();
    reset_streams();
    reset_conditions();
    reset_memory();
    return injected_failure();
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
    ENTER(NO_CONTEXT);
    REQUIRE(ctx, INVALID_CONTEXT, "a null context");
    if (ctx != primary_context() || !retain_count) violate("[A6] context %p was released, or never made", (void *)ctx);
    push_count++;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
    ENTER(NO_CONTEXT | NEVER_FAILED);
    REQUIRE(push_count, INVALID_CONTEXT, "[A6] the thread has no current context");
    push_count--;
    if (pctx) *pctx = primary_context();
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
    ENTER(NO_CONTEXT);
    if (ctx && (ctx != primary_context() || !retain_count))
        violate("[A6] context %p was released, or never made", (void *)ctx);
    /* It replaces the top of the stack, or pops it. */
    if (ctx && !push_count) push_count = 1;
    if (!ctx && push_count) push_count--;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    ENTER(0);
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx) {
    ENTER(NO_CONTEXT);
    *pctx = push_count ? primary_context() : NULL;
    return CUDA_SUCCESS;
}
