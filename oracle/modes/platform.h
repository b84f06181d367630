/* What a mode runs on. */
#ifndef ORACLE_MODES_PLATFORM_H
#define ORACLE_MODES_PLATFORM_H

#include "oracle/support/isolate.h"

typedef enum platform_kind {
    ON_CPU,
    ON_GPU,
    ON_MODEL, /* the CUDA backend on the host model of the driver */
    ON_WARP,  /* only ever a mode's: its jobs are on the CPU, and Warp loads what they save */
    PLATFORM_KINDS
} platform_kind;

static inline bool is_cuda_platform(platform_kind kind) {
    return kind == ON_GPU || kind == ON_MODEL;
}

typedef struct platform {
    platform_kind kind;
    const char *prebuilt; /* a folder of CUDA modules, or NULL to compile them */
    bool disorder;        /* the model runs threads, and adds, in other orders than the CPU */
} platform;

/* Inside a job. Where there is no such device, the job ends as one that cannot run. `options` needs no name. On the
 * model, a breach of the driver's rules fails the job, and `scratch` is searched for twins; it may be NULL. */
wrp_device *platform_open(const platform *on, const char *scratch, wrp_device_options options);
/* Once every device is released: fails the job if anything is left, on the host or on the model. */
void platform_check_empty(const platform *on);

/* Passes with the device's description, or cannot run. It tries the device in a process of its own, since CUDA does not
 * survive a fork. */
outcome platform_try(pool *memory, const platform *on);

#endif
