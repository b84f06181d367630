#include "engine/cpu/exec.h"

enum {
    LARGEST_FILL_STEP = 16 << 10
};

wrp_status wrp_cpu_run_write(const wrp_exec *exec, const wrp_write_op *op, wrp_error *err) {
    (void)err;
    memcpy(wrp_cpu_at(exec, op->dst), op->data.data, op->size);
    return WRP_OK;
}

wrp_status wrp_cpu_run_memcpy(const wrp_exec *exec, const wrp_memcpy_op *op, wrp_error *err) {
    (void)err;
    memmove(wrp_cpu_at(exec, op->dst), wrp_cpu_at(exec, op->src), op->size);
    return WRP_OK;
}

wrp_status wrp_cpu_run_memset(const wrp_exec *exec, const wrp_memset_op *op, wrp_error *err) {
    (void)err;
    memset(wrp_cpu_at(exec, op->dst), (int)op->value, op->size);
    return WRP_OK;
}

wrp_status wrp_cpu_run_alloc(const wrp_exec *exec, const wrp_alloc_op *op, wrp_error *err) {
    (void)exec, (void)op, (void)err;
    return WRP_OK;
}

wrp_status wrp_cpu_run_memtile(const wrp_exec *exec, const wrp_memtile_op *op, wrp_error *err) {
    (void)err;
    uint8_t *dst = wrp_cpu_at(exec, op->dst);
    size_t size = op->repeats * op->pattern_size;
    if (!size) return WRP_OK;
    memcpy(dst, op->pattern.data, op->pattern_size);
    /* The filled front doubles until it is as large as fits in the cache, and is then stamped over the rest. */
    for (size_t done = op->pattern_size, step = done; done < size; done += step) {
        if (done <= LARGEST_FILL_STEP) step = done;
        memcpy(dst + done, dst, WRP_MIN(step, size - done));
    }
    return WRP_OK;
}
