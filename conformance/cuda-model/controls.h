/* What the driver model exports beyond cuda.h and the CUB entry. Tests find these with dlsym. */
#ifndef WRP_MODEL_CONTROLS_H
#define WRP_MODEL_CONTROLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WRP_MODEL_API __attribute__((visibility("default")))
#define WRP_MODEL_LIBRARY "libcuda-model.so"
#define WRP_MODEL_DEVICE_NAME "wrp driver model"

/* A violation is a breach that a real driver lets through or crashes on. The handler must not return, and the model is
 * of no use afterwards. With NULL, which is the default, the message is printed and the process aborts. */
WRP_MODEL_API void wrp_model_on_violation(void (*handler)(const char *message));

/* Fails the k-th call from now, or that one and all after it. k counts from 1; 0 is never. */
WRP_MODEL_API void wrp_model_fail_call(uint64_t k, bool persistent);
/* Whether a call has been failed since wrp_model_fail_call. */
WRP_MODEL_API bool wrp_model_has_failed(void);

/* A kernel at the time that it would run. The driver has copied as many bytes of each parameter as the PTX declares. */
typedef struct wrp_model_launch {
    const char *name;
    uint32_t grid[3], block[3];
    size_t param_count;
    const size_t *param_sizes;
    void *const *params;
} wrp_model_launch;

/* A kernel with no twin is shown to the watcher, which must not call the driver. With NULL it is a violation. */
WRP_MODEL_API void wrp_model_on_kernel_without_twin(void (*watcher)(const wrp_model_launch *launch));

typedef struct wrp_model_counters {
    uint64_t instantiations, exec_updates, graph_launches, synchronizations; /* since the library was loaded */
    uint64_t queued_items, open_captures, live_allocations;                  /* now */
    uint32_t grid[3], block[3], shared_size;                                 /* of the last kernel that ran */
} wrp_model_counters;

WRP_MODEL_API wrp_model_counters wrp_model_read_counters(void);

/* Whether the primary context is retained. Its last release looks for every other leak. */
WRP_MODEL_API bool wrp_model_has_context(void);

#endif
