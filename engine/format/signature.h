/* wrp_kernel.h leaves each kernel's rank, sizes and alignments in its module. Other kernels do not declare them. */
#ifndef WRP_FORMAT_SIGNATURE_H
#define WRP_FORMAT_SIGNATURE_H

#include "engine/format/elf.h"
#include "engine/ops/program.h"

enum {
    WRP_LONGEST_KERNEL_NAME = 1000
};

/* Fails with `status` if the launch differs from what its kernel declares. */
WRP_MUST_USE wrp_status wrp_signature_check(const wrp_elf *module, const wrp_kernel_entry *kernel,
                                            const wrp_launch_op *launch, wrp_status status, wrp_error *err);

#endif
