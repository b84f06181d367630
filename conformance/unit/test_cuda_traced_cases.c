/* Tracing the oracle's generated workloads on the driver model. */
#include "conformance/unit/source_devices.h"
#include "conformance/unit/traced_cases.h"

CUDA_TEST(cuda_trace, it_leaves_the_memory_of_a_launch_in_generated_workloads) {
    EXITS(0, "0 failed",
          "$WRP check --seed 0 --count 30 --cuda-modules $WRP_CUDA_MODULES --modes model-loaded --save $T/cases");
    use_cuda();
    cr_assert_gt(compare_traces_with_launches(in_scratch("cases/*/case.json")), 10);
}
