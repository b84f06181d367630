/* Workloads on either side of what a GPU is allowed. __CUDACC__ is defined for the model's twins too. */
#include "wrp_workload.h"

#ifdef __CUDACC__
#define ON_DEVICE 1
#else
#define ON_DEVICE 0
#endif

WRP_KERNEL(drift, 1, (wrp_array, y), (float, by)) {
    WRP_AT(float, y, tid[0]) += ON_DEVICE ? by : 0;
}

WRP_KERNEL(store_bits, 1, (wrp_array, y), (uint32_t, on_cpu), (uint32_t, on_device)) {
    WRP_AT(uint32_t, y, 0) = ON_DEVICE ? on_device : on_cpu;
}

WRP_KERNEL(last_writer_wins, 1, (wrp_array, y)) {
    WRP_AT(int32_t, y, 0) = tid[0];
}

static void drift_from_100(wrp_case *t, float by) {
    wrp_view y = wrp_case_gpu_tolerance(t, wrp_case_output(t, "y", WRP_F32, 1), 0.25, 0.0025, "it drifts");
    wrp_case_fill(t, y, &(float){100}, sizeof(float));
    WRP_RUN(t, drift, (1), y, by);
}

WRP_WORKLOAD(within_its_tolerance) {
    drift_from_100(t, 0.375F);
}

WRP_WORKLOAD(past_its_tolerance) {
    drift_from_100(t, 0.5625F);
}

WRP_WORKLOAD(nan_within_no_tolerance) {
    drift_from_100(t, NAN);
}

WRP_WORKLOAD(another_nan) {
    WRP_RUN(t, store_bits, (1), wrp_case_output(t, "y", WRP_F32, 1), 0xffc00000U, 0x7fffffffU);
}

WRP_WORKLOAD(another_nan_among_integers) {
    WRP_RUN(t, store_bits, (1), wrp_case_output(t, "y", WRP_U32, 1), 0xffc00000U, 0x7fffffffU);
}

WRP_WORKLOAD(the_other_zero) {
    WRP_RUN(t, store_bits, (1), wrp_case_output(t, "y", WRP_F32, 1), 0U, 0x80000000U);
}

/* `count` terms of `term` each, and then the device adds `error`. */
static void spoil_a_sum(wrp_case *t, int64_t count, float term, float error) {
    wrp_view x = wrp_case_range(t, wrp_case_table(t, "x", WRP_F32, count), term, term);
    wrp_view y = wrp_case_output(t, "y", WRP_F32, 1);
    WRP_CALL(t, reduce, .out = y, .a = x);
    WRP_RUN(t, drift, (1), y, error);
}

/* The bound is (96 + 1000 / 256) 2^-24 500, which is 0.00295. */
WRP_WORKLOAD(long_sum_within_its_bound) {
    spoil_a_sum(t, 1000, 0.5F, 0.0028F);
}

WRP_WORKLOAD(long_sum_past_its_bound) {
    spoil_a_sum(t, 1000, 0.5F, 0.0031F);
}

WRP_WORKLOAD(long_sum_of_whole_numbers) {
    spoil_a_sum(t, 1000, 1, 0.0001F);
}

WRP_WORKLOAD(short_sum) {
    spoil_a_sum(t, 64, 0.5F, 0.00001F);
}

WRP_WORKLOAD(depends_on_the_order_of_threads) {
    WRP_RUN(t, last_writer_wins, (1000), wrp_case_output(t, "y", WRP_I32, 1));
}

WRP_WORKLOAD(a_number_for_a_nan) {
    WRP_RUN(t, store_bits, (1), wrp_case_output(t, "y", WRP_F32, 1), 0xffc00000U, 0x3f800000U);
}

WRP_WORKLOAD(small_negative_integers_among_floats) {
    WRP_RUN(t, store_bits, (1), wrp_case_output(t, "y", WRP_F32, 1), (uint32_t)-1, (uint32_t)-2);
}

WRP_WORKLOAD(long_sum_that_was_overwritten) {
    wrp_view x = wrp_case_range(t, wrp_case_table(t, "x", WRP_F32, 1000), 0.5, 0.5);
    wrp_view y = wrp_case_output(t, "y", WRP_F32, 1);
    WRP_CALL(t, reduce, .out = y, .a = x);
    WRP_RUN(t, store_bits, (1), y, 0x3f800000U, 0x3f800001U);
}
