/* From a module's code to a shared library that dlopen accepts, by way of the system toolchain and a per-user cache. */
#ifndef WRP_CPU_LINK_H
#define WRP_CPU_LINK_H

#include "engine/graph/module.h"

/* Both are in the module's arena. */
typedef struct wrp_linked {
    wrp_bytes library;
    const char *cached_path; /* a file with those bytes; NULL if there is no usable cache */
} wrp_linked;

WRP_MUST_USE wrp_status wrp_cpu_link(wrp_module *module, wrp_linked *out, wrp_error *err);
/* With no cache, for a module that has only its code so far. */
WRP_MUST_USE wrp_status wrp_cpu_link_ahead(wrp_module *module, wrp_bytes *library, wrp_error *err);

#endif
