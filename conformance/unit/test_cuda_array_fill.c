#include "conformance/unit/array_fills.h"
#include "conformance/unit/cuda_harness.h"

CUDA_TEST(cuda_array_fill, repeats_take_no_time_on_cuda) {
    wrp_view x = zeros(16);
    fill_with_endless_repeats(x);
    EXPECT_INTS(x, 7, 0, 7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
}
