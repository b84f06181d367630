#ifndef WRP_GRAPH_MODULE_H
#define WRP_GRAPH_MODULE_H

#include "engine/base/digest.h"
#include "engine/format/elf.h"
#include "engine/graph/device.h"

struct wrp_module {
    wrp_refcount references;
    wrp_device *device;
    wrp_arena arena;
    const char *name;
    wrp_bytes code; /* as it was given, and as it is saved */
    wrp_digest_text id;
    wrp_elf elf;
    void *loaded; /* the backend's */
};

#endif
