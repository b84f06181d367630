#include "engine/cpu/exec.h"

/* A run is written once it has been read, so an output may be the input itself. */
static int64_t encode_in_place(const uint8_t *input, uint8_t *values, uint8_t *lengths, int64_t count) {
    int64_t runs = 0;
    for (int64_t first = 0, end; first < count; first = end, runs++) {
        int32_t value = wrp_get_i32(input, first);
        for (end = first + 1; end < count && wrp_get_i32(input, end) == value;) end++;
        wrp_set_i32(values, runs, value);
        wrp_set_i32(lengths, runs, end - first);
    }
    return runs;
}

/* Each element writes its run as it is so far, which leaves no branch to guess. */
static int64_t encode_apart(const uint8_t *input, uint8_t *values, uint8_t *lengths, int64_t count) {
    int64_t run = 0, length = 0;
    for (int64_t i = 0, previous = wrp_get_i32(input, 0); i < count; i++) {
        int64_t value = wrp_get_i32(input, i), is_new = value != previous;
        run += is_new;
        length = (length & (is_new - 1)) + 1;
        wrp_set_i32(values, run, value);
        wrp_set_i32(lengths, run, length);
        previous = value;
    }
    return run + 1;
}

wrp_status wrp_cpu_run_runlength_encode(const wrp_exec *exec, const wrp_runlength_encode_op *op, wrp_error *err) {
    (void)err;
    const uint8_t *input = wrp_cpu_at(exec, op->input);
    uint8_t *values = wrp_cpu_at(exec, op->run_values), *lengths = wrp_cpu_at(exec, op->run_lengths);
    uint64_t size = op->count * sizeof(int32_t);
    bool are_apart = size && wrp_are_apart(input, values, size) && wrp_are_apart(input, lengths, size) &&
                     wrp_are_apart(values, lengths, size);
    int64_t runs = (are_apart ? encode_apart : encode_in_place)(input, values, lengths, (int64_t)op->count);
    wrp_set_i32(wrp_cpu_at(exec, op->run_count), 0, runs);
    return WRP_OK;
}
