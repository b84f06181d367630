#ifndef WRP_GRAPH_MODULE_H
#define WRP_GRAPH_MODULE_H

#include "engine/base/digest.h"
#include "engine/format/cuda_module.h"
#include "engine/format/elf.h"
#include "engine/graph/device.h"

struct wrp_module {
    wrp_refcount references;
    wrp_device *device;
    wrp_arena arena;
    const char *name;
    wrp_bytes source;       /* NULL data unless it is a source module */
    wrp_bytes code;         /* as it was given, or compiled from the source */
    wrp_bytes linked_ahead; /* a shared library made from it, or empty */
    wrp_digest_text id;
    wrp_elf elf;        /* on the CPU */
    wrp_cuda_code cuda; /* on CUDA */
    void *loaded;       /* the backend's */
};

/* As wrp_module_load, from a description that has been checked. It leaves naming the module to the caller. */
WRP_MUST_USE wrp_status wrp_module_create(wrp_device *device, const wrp_module_desc *desc, wrp_bytes linked_ahead,
                                          wrp_module **out, wrp_error *err);

/* Fails unless the device may compile what a file brings. */
WRP_MUST_USE wrp_status wrp_module_check_may_compile(const wrp_device *device, wrp_error *err);

/* What a program says of it. The entry borrows from the module. */
wrp_module_entry wrp_module_entry_of(const wrp_module *module);
bool wrp_module_has_kernel(const wrp_module *module, const char *symbol);
/* Reads code as data, and fails unless the device can load it. Deinitialise `code` either way. */
WRP_MUST_USE wrp_status wrp_module_read_for_cuda(const wrp_device *device, wrp_bytes bytes, wrp_cuda_code *code,
                                                 wrp_error *err);

#endif
