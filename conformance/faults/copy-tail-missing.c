/* CPU replay moves a copy of over 64 bytes in words of 16, and forgets the bytes after the last whole word. */
#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"

enum {
    LONGEST_PLAIN_COPY = 64,
    WORD_SIZE = 16
};

WRAP(wrp_status, wrp_cpu_run_memcpy, const wrp_exec *exec, const wrp_memcpy_op *op, wrp_error *err) {
    wrp_memcpy_op copy = *op;
    if (!exec->eager && op->size > LONGEST_PLAIN_COPY) copy.size -= op->size % WORD_SIZE;
    return real_wrp_cpu_run_memcpy(exec, &copy, err);
}
