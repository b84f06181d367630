/* Warp names a GPU by its context, and libwrp by its number. */
#include "engine/apic/contexts.h"

#include "engine/apic/errors.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Declared here, so that this builds with no toolkit. Each returns 0 for success. */
static struct {
    int (*init)(unsigned flags);
    int (*device_count)(int *count);
    int (*device_of_ordinal)(int *device, int ordinal);
    int (*retain_primary)(void **context, int device);
    int (*release_primary)(int device);
    int (*get_current)(void **context);
    int (*set_current)(void *context);
    int (*push)(void *context);
    int (*pop)(void **context);
    int (*current_device)(int *device);
} cuda;

static bool is_ready;

static bool find(void *library, const char *name, void *function) {
    void *found = dlsym(library, name);
    memcpy(function, &found, sizeof found);
    return found;
}

static void open_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    is_ready =
        library && find(library, "cuInit", &cuda.init) && find(library, "cuDeviceGetCount", &cuda.device_count) &&
        find(library, "cuDeviceGet", &cuda.device_of_ordinal) &&
        find(library, "cuDevicePrimaryCtxRetain", &cuda.retain_primary) &&
        find(library, "cuDevicePrimaryCtxRelease_v2", &cuda.release_primary) &&
        find(library, "cuCtxGetCurrent", &cuda.get_current) && find(library, "cuCtxSetCurrent", &cuda.set_current) &&
        find(library, "cuCtxPushCurrent_v2", &cuda.push) && find(library, "cuCtxPopCurrent_v2", &cuda.pop) &&
        find(library, "cuCtxGetDevice", &cuda.current_device) && cuda.init(0) == 0;
}

int wp_is_cuda_enabled(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver);
    return is_ready;
}

int wp_cuda_device_get_count(void) {
    int count;
    return wp_is_cuda_enabled() && cuda.device_count(&count) == 0 ? count : 0;
}

void *wp_cuda_device_get_primary_context(int ordinal) {
    int device;
    void *context;
    if (wp_is_cuda_enabled() && cuda.device_of_ordinal(&device, ordinal) == 0 &&
        cuda.retain_primary(&context, device) == 0)
        return context;
    wrp_apic_fail("GPU %d has no primary context; the number of GPUs is %d", ordinal, wp_cuda_device_get_count());
    return NULL;
}

void *wp_cuda_context_get_current(void) {
    void *context;
    return wp_is_cuda_enabled() && cuda.get_current(&context) == 0 ? context : NULL;
}

void wp_cuda_context_set_current(void *context) {
    if (!wp_is_cuda_enabled() || cuda.set_current(context) != 0) wrp_apic_fail("the context cannot be made current");
}

static bool is_primary_of(void *context, int device) {
    void *primary;
    if (cuda.retain_primary(&primary, device) != 0) return false;
    cuda.release_primary(device);
    return primary == context;
}

/* -1 unless it is a primary context. Only its own GPU is asked, since asking makes a context. */
static int ordinal_of(void *context) {
    int device, other;
    if (cuda.push(context) != 0) return -1;
    bool has_device = cuda.current_device(&device) == 0;
    cuda.pop(&(void *){NULL});
    if (!has_device || !is_primary_of(context, device)) return -1;
    for (int ordinal = 0; cuda.device_of_ordinal(&other, ordinal) == 0; ordinal++)
        if (other == device) return ordinal;
    return -1;
}

wrp_device *wrp_apic_open_gpu(void *context) {
    if (!context) context = wp_cuda_context_get_current();
    /* With no driver, libwrp says what is missing. */
    int ordinal = context && wp_is_cuda_enabled() ? ordinal_of(context) : 0;
    if (ordinal < 0) {
        wrp_apic_fail("the context is not a GPU's primary context, which is the only kind that wrp works in");
        return NULL;
    }
    char name[32];
    wrp_device *device;
    wrp_error err;
    snprintf(name, sizeof name, "cuda:%d", ordinal);
    wrp_apic_holds(wrp_device_open(&WRP_SIZED(wrp_device_options, .name = name), &device, &err), &err);
    return device;
}
