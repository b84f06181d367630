/* CPU replay looks at a condition's low byte only. No call lies between, so this is the interpreter compiled again. */
#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"

/* It is unused once the interpreter reads conditions in some other way. */
#pragma GCC diagnostic error "-Wunused-function"
static int32_t get_low_byte(const uint8_t *array, int64_t index) {
    return (uint8_t)wrp_get_i32(array, index);
}

DECLARE_WRAP(wrp_cpu_replay);
#define wrp_cpu_replay faulty_wrp_cpu_replay
DECLARE_WRAP(wrp_cpu_step);
#define wrp_cpu_step faulty_wrp_cpu_step
DECLARE_WRAP(wrp_cpu_replaying);
#define wrp_cpu_replaying faulty_wrp_cpu_replaying
DECLARE_WRAP(wrp_cpu_abort_launch);
#define wrp_cpu_abort_launch faulty_wrp_cpu_abort_launch
DECLARE_WRAP(wrp_cpu_fail_assertion);
#define wrp_cpu_fail_assertion faulty_wrp_cpu_fail_assertion
DECLARE_WRAP(wrp_locate_crash);
#define wrp_locate_crash faulty_wrp_locate_crash
#define wrp_get_i32 get_low_byte
#include "engine/cpu/replay.c" // NOLINT(bugprone-suspicious-include)
