/* The driver as a foreign CUDA user sees it, filled from the model or from a real libcuda.so.1. */
#ifndef WRP_MODEL_DRIVER_TABLE_H
#define WRP_MODEL_DRIVER_TABLE_H

#include "engine/cuda/calls.h"

#include <dlfcn.h>
#include <stddef.h>

// clang-format off
#define DRIVER_TABLE_CALLS(X) \
    WRP_CUDA_CALLS(X) \
    X(cuCtxSynchronize) X(cuCtxGetCurrent) X(cuStreamQuery) X(cuLaunchHostFunc) \
    X(cuMemcpyDtoDAsync) X(cuGraphAddMemsetNode) X(cuGraphGetEdges) X(cuGraphExecKernelNodeSetParams)
// clang-format on

typedef struct driver_table {
    void *library; /* from dlopen, and never closed: a real driver keeps threads running */
    DRIVER_TABLE_CALLS(WRP_CUDA_MEMBER)
} driver_table;

/* Returns NULL, or what is missing. It calls nothing in the library. */
static inline const char *driver_table_open(driver_table *table, const char *path) {
    table->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!table->library) return dlerror();
    const char *missing = NULL;
#define DRIVER_TABLE_FILL_(name)                                                    \
    table->name = (__typeof__(name) *)dlsym(table->library, WRP_CUDA_SYMBOL(name)); \
    if (!table->name) missing = WRP_CUDA_SYMBOL(name);
    DRIVER_TABLE_CALLS(DRIVER_TABLE_FILL_)
#undef DRIVER_TABLE_FILL_
    return missing;
}

#endif
