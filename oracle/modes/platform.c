#include "oracle/modes/platform.h"

#include "oracle/case/cuda_toolchain.h"
#include "oracle/modes/warp_session.h"
#include "oracle/support/heap.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPENING_SECONDS = 120
};

static const char *model_library(pool *memory) {
    const char *folder = find_model(memory);
    if (!folder) job_end(VERDICT_CANNOT_RUN, "this wrp has no driver model beside it; it is built with a CUDA toolkit");
    return pool_format(memory, "%s/libcuda-model.so", folder);
}

static void fail_on_violation(const char *message) {
    job_fail_as(FAIL_DRIVER_BREACH, "%s", message);
}

static void model_function(const char *path, const char *name, void *function) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL), *found = library ? dlsym(library, name) : NULL;
    if (!found) job_fail("cannot load the driver model: %s", dlerror());
    memcpy(function, &found, sizeof found);
}

/* Once in a process, before it has other threads. */
static void set_up_model(pool *memory, const platform *on, const char *path, const char *scratch) {
    static bool is_set_up;
    if (is_set_up) return;
    is_set_up = true;
    const char *folders[] = {scratch, on->prebuilt};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *ours = folders[i], *theirs = getenv("WRP_MODEL_TWINS");
        if (ours) setenv("WRP_MODEL_TWINS", theirs ? pool_format(memory, "%s:%s", ours, theirs) : ours, true);
    }
    if (on->disorder)
        setenv("WRP_MODEL_DISORDER", "1", true);
    else
        unsetenv("WRP_MODEL_DISORDER");
    void (*on_violation)(void (*)(const char *));
    model_function(path, "wrp_model_on_violation", &on_violation);
    on_violation(fail_on_violation);
}

/* A context takes a second to make, so one device stays open for as long as the process. */
static void keep_context(void) {
    static wrp_device *kept;
    if (!kept && wrp_device_open(&WRP_SIZED(wrp_device_options, .name = "cuda"), &kept, NULL) != WRP_OK) kept = NULL;
}

wrp_device *platform_open(const platform *on, const char *scratch, wrp_device_options options) {
    pool memory = {0};
    if (on->kind != ON_CPU) options.name = "cuda";
    if (on->kind == ON_GPU) keep_context();
    if (on->kind == ON_MODEL) {
        options.cuda_driver = options.cub_library = options.nvrtc_library = model_library(&memory);
        set_up_model(&memory, on, options.cuda_driver, scratch);
    }
    wrp_device *device;
    wrp_error err;
    wrp_status status = wrp_device_open(&options, &device, &err);
    if (status == WRP_UNAVAILABLE) job_end(VERDICT_CANNOT_RUN, "%s", err.message);
    job_require(status, "opening the device", &err);
    if (on->kind == ON_GPU && strstr(wrp_device_description(device), "wrp driver model"))
        job_end(VERDICT_CANNOT_RUN, "libcuda.so.1 is the driver model, and a model is not a GPU");
    pool_free(&memory);
    return device;
}

void platform_check_empty(const platform *on) {
    heap_check_empty();
    if (on->kind != ON_MODEL) return;
    /* The model looks for all other leaks as the context goes. */
    pool memory = {0};
    bool (*has_context)(void);
    model_function(model_library(&memory), "wrp_model_has_context", &has_context);
    if (has_context()) job_fail_as(FAIL_LEAK, "the CUDA context outlives the device");
    pool_free(&memory);
}

static void try_device(const void *input) {
    const platform *on = input;
    wrp_device *device = platform_open(on, NULL, WRP_SIZED(wrp_device_options, .name = NULL));
    job_end(VERDICT_PASS, "%s", wrp_device_description(device));
}

outcome platform_try(pool *memory, const platform *on) {
    if (on->kind == ON_WARP) return warp_start(memory);
    outcome tried = isolate(memory, try_device, on, OPENING_SECONDS);
    if (tried.verdict != VERDICT_PASS) tried.verdict = VERDICT_CANNOT_RUN;
    return tried;
}
