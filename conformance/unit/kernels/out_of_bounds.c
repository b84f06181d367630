/* On a GPU, and only there, it reads far past its block. A memory checker that misses this is not watching. */
#include "wrp_workload.h"

WRP_KERNEL(read_far, 1, (wrp_array, x), (wrp_array, y)) {
#ifdef __CUDA_ARCH__
    WRP_AT(int32_t, y, 0) = WRP_AT(int32_t, x, 100000);
#else
    WRP_AT(int32_t, y, 0) = WRP_AT(int32_t, x, 0);
#endif
}

WRP_WORKLOAD(reads_far) {
    wrp_view x = wrp_case_input(t, "x", WRP_I32, 1);
    wrp_view yes = wrp_case_range(t, wrp_case_table(t, "yes", WRP_I32, 1), 1, 1);
    WRP_IF (t, yes) WRP_RUN(t, read_far, (1), x, wrp_case_output(t, "y", WRP_I32, 1));
}
