/* Reads a CUDA module, PTX or cubin, as data: which devices can load it, and which symbols it defines. */
#ifndef WRP_FORMAT_CUDA_MODULE_H
#define WRP_FORMAT_CUDA_MODULE_H

#include "engine/base/map.h"

typedef enum wrp_cuda_kind {
    WRP_CUDA_UNKNOWN,
    WRP_CUDA_PTX,
    WRP_CUDA_CUBIN
} wrp_cuda_kind;

/* By contents: an ELF file for EM_CUDA, or text whose first directive is .version. */
wrp_cuda_kind wrp_cuda_kind_of(wrp_bytes code);

/* It borrows the module's bytes. */
typedef struct wrp_cuda_code {
    wrp_cuda_kind kind;
    uint32_t arch;        /* such as 90 */
    char variant;         /* 0, 'a' or 'f'. A cubin does not record 'f', which changes nothing about where it runs */
    uint32_t ptx_version; /* 90 for 9.0; 0 for a cubin */
    bool has_state;       /* it has variables in global memory, which constant tables and strings are too */

    uint32_t oldest_driver; /* such as 13000; 0 if it does not say */
    WRP_LIST(uint64_t) sizes;
    wrp_map size_by_name;
    WRP_LIST(wrp_bytes) kernel_names;
} wrp_cuda_code;

/* PTX may end in one zero byte. Call wrp_cuda_code_deinit whether or not it succeeds. */
WRP_MUST_USE wrp_status wrp_cuda_code_read(wrp_cuda_code *code, wrp_bytes bytes, const wrp_allocator *allocator,
                                           wrp_error *err);
void wrp_cuda_code_deinit(wrp_cuda_code *code, const wrp_allocator *allocator);

bool wrp_cuda_code_has_kernel(const wrp_cuda_code *code, const char *symbol);
/* Of a variable in constant or global memory; 0 if there is none. */
uint64_t wrp_cuda_code_variable_size(const wrp_cuda_code *code, const char *symbol);

/* WRP_MISMATCH unless a device of this architecture, with a driver of this version (such as 13000), can load it. */
WRP_MUST_USE wrp_status wrp_cuda_code_check(const wrp_cuda_code *code, uint32_t arch, int driver_version,
                                            wrp_error *err);

#endif
