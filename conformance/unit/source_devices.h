/* Moves the fixture between devices that compile. */
#ifndef UNIT_SOURCE_DEVICES_H
#define UNIT_SOURCE_DEVICES_H

#include "conformance/unit/cuda_harness.h"
#include "conformance/unit/source_graph.h"

#define PORTABLE "conformance/unit/kernels/portable.c"

static inline void use_cpu(void) {
    reopen_device((wrp_device_options){.flags = WRP_DEVICE_COMPILES});
}

static inline void use_cuda(void) {
    wrp_device_options options = cuda_options();
    options.flags = WRP_DEVICE_COMPILES;
    reopen_device(options);
}

#endif
