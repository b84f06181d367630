#ifndef FUZZ_TARGETS_MODULE_CHECKS_H
#define FUZZ_TARGETS_MODULE_CHECKS_H

#include "fuzz/support/counted_heap.h"
#include "fuzz/support/messages.h"

/* The capture's one kernel is k, with one parameter of 4 bytes. */
#define CPU_FORWARD "k_cpu_forward"
#define CPU_BACKWARD "k_cpu_backward"
#define CUDA_FORWARD "k_cuda_kernel_forward"
#define CUDA_BACKWARD "k_cuda_kernel_backward"

/* What a reader made of the input. */
typedef struct reading {
    wrp_status status;
    const char *extension; /* that suits it */
    bool is_library, has_forward, has_backward, has_signature;
    size_t symbol_count;
} reading;

reading check_as_elf(wrp_bytes code, uint8_t choice);
reading check_as_cuda(wrp_bytes code, uint8_t choice);
void check_in_capture(wrp_bytes code, const reading *as_elf, const reading *as_cuda, uint8_t choice);
void check_as_linked_copy(wrp_bytes code, const reading *as_elf, uint8_t choice);

/* It releases all that it makes. */
typedef wrp_status attempt(void *user, const wrp_allocator *allocator, wrp_error *err);
/* Runs it, and again with an allocation that fails, which it must report. Returns the first status. */
wrp_status run_with_and_without_memory(attempt *run, void *user, uint8_t choice);

#endif
