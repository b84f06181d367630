/* Loaded copies of a CPU module. A Warp module finds its tile storage through a static pointer, so two threads must
 * never be inside one copy. */
#ifndef WRP_CPU_LIBRARY_H
#define WRP_CPU_LIBRARY_H

#include "engine/cpu/link.h"

typedef struct wrp_cpu_module {
    wrp_linked linked;
    void *library;        /* the copy for eager launches, and for a graph that has the module to itself */
    pthread_mutex_t lock; /* eager launches hold it, if the module has state */
} wrp_cpu_module;

WRP_MUST_USE wrp_status wrp_cpu_load_module(wrp_module *module, wrp_error *err);
void wrp_cpu_unload_module(wrp_module *module);

/* A handle for dlsym and dlclose. If the module has state, nothing else in the process shares it. */
WRP_MUST_USE wrp_status wrp_cpu_open_copy(const wrp_module *module, void **library, wrp_error *err);

/* NULL unless that very copy defines it. */
void *wrp_cpu_find_entry(void *library, const char *symbol);

#endif
