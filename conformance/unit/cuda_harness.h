/* The fixture's device as a CUDA one: the driver model, or with $WRP_CUDA_DRIVER set, that driver. The test can call
 * the same driver, as another user of CUDA in the process would. */
#ifndef UNIT_CUDA_HARNESS_H
#define UNIT_CUDA_HARNESS_H

#include "conformance/cuda-model/controls.h"
#include "conformance/cuda-model/driver_table.h"
#include "conformance/unit/harness.h"

extern driver_table driver;

void set_up_cuda(void);
void tear_down_cuda(void);

#define CUDA_TEST(suite, name)    \
    static void name##_run(void); \
    TEST(suite, name) {           \
        set_up_cuda();            \
        name##_run();             \
        tear_down_cuda();         \
    }                             \
    static void name##_run(void)

/* It also tells the model where the twins are. */
wrp_device_options cuda_options(void);
/* NULL on a real driver. */
#define MODEL_CONTROL(name) ((__typeof__(name) *)dlsym(driver.library, #name))

#define CU(name, ...)                                                         \
    do {                                                                      \
        CUresult result = driver.name(__VA_ARGS__);                           \
        cr_assert_eq(result, CUDA_SUCCESS, "%s gave %d", #name, (int)result); \
    } while (0)

/* A stream that the test owns, and its wrapper. The fixture destroys both. */
wrp_stream *callers_stream(void);

static inline CUdeviceptr address_of(wrp_view view) {
    return (uintptr_t)wrp_buffer_pointer(view.buffer) + view.offset;
}

/* These wait for the fixture's stream. */
int32_t fetch(wrp_view view, int index);
void expect_ints(wrp_view view, const int32_t *wanted, size_t count, int line);
#define EXPECT_INTS(view, ...) \
    expect_ints(view, (const int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t), __LINE__)

/* Adds `counter` to `total` and counts it down, until it is 0. So n adds n (n + 1) / 2. Both get their names. */
wrp_graph *capture_triangle_sum(wrp_view counter, wrp_view total);
wrp_graph *saved_and_loaded(wrp_graph *graph);

#endif
