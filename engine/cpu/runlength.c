#include "engine/cpu/exec.h"

wrp_status wrp_cpu_run_runlength_encode(const wrp_exec *exec, const wrp_runlength_encode_op *op, wrp_error *err) {
    (void)err;
    const uint8_t *input = wrp_cpu_at(exec, op->input);
    uint8_t *values = wrp_cpu_at(exec, op->run_values), *lengths = wrp_cpu_at(exec, op->run_lengths);
    int64_t count = (int64_t)op->count, runs = 0;
    /* A run is written once it has been read, so an output may be the input itself. */
    for (int64_t first = 0, end; first < count; first = end, runs++) {
        int32_t value = wrp_get_i32(input, first);
        for (end = first + 1; end < count && wrp_get_i32(input, end) == value;) end++;
        wrp_set_i32(values, runs, value);
        wrp_set_i32(lengths, runs, end - first);
    }
    wrp_set_i32(wrp_cpu_at(exec, op->run_count), 0, runs);
    return WRP_OK;
}
