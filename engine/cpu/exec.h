/* CPU replay: one interpreter over the operation stream, and a side table with all that can be resolved beforehand. */
#ifndef WRP_CPU_EXEC_H
#define WRP_CPU_EXEC_H

#include "engine/cpu/schedule.h"
#include "engine/cpu/vectors.h"
#include "engine/graph/mesh_reach.h"
#include "engine/graph/plan.h"

#include <setjmp.h>

typedef void (*wrp_forward_entry)(const void *bounds, const void *args);
typedef void (*wrp_backward_entry)(const void *bounds, const void *args, const void *adjoints);

/* One for each operation; all zero unless that is a launch with threads. */
typedef struct wrp_cpu_call {
    union {
        wrp_forward_entry forward;
        wrp_backward_entry backward; /* if there are adjoints */
    };
    const void *bounds, *args;
    size_t plain_count; /* of launches in a row from this one on that have no extras; a body may end before that */
} wrp_cpu_call;

/* What few launches have. It is apart from the calls, so that the others do not read it. */
typedef struct wrp_cpu_extras {
    const void *adjoints;
    const wrp_mesh_list *meshes; /* those that it can reach, or NULL */
} wrp_cpu_extras;

/* A pointer in an argument block, which must follow its region when that is rebound, or else a named value there. */
typedef struct wrp_cpu_pointer {
    struct wrp_cpu_pointer *next;
    uint8_t *slot;
    uint64_t offset;
} wrp_cpu_pointer;

typedef struct wrp_cpu_lanes wrp_cpu_lanes;

struct wrp_exec {
    const wrp_plan *plan;
    bool eager;
    wrp_arena arena;
    wrp_arena blocks; /* only what kernels read, so that replay streams through as little as it can */
    wrp_bytes last_bounds;
    wrp_cpu_call *calls;
    wrp_cpu_extras *extras;
    wrp_cpu_pointer **pointers_into; /* a list for each region */
    wrp_cpu_pointer **uses_of;       /* and for each named value */
    void **own_libraries;            /* for each module; NULL where the module's own copy is used */
    void *(*entries)[2];             /* for each kernel: backward and forward, once they are found */
    void *scratch;                   /* as large as any operation asks for, and aligned to 16 */
    wrp_cpu_lanes *lanes;            /* NULL unless a launch runs cooperative blocks */
    wrp_schedule schedule;
    wrp_mesh_reach reach;
    const wrp_vector_loops *vectors;
    wrp_crew *crew;
    uint64_t *checked_in_launch; /* for each object */

    /* During a launch: */
    uint64_t launch_number;
    const wrp_cpu_call *running;
    wrp_error *err;
    jmp_buf on_abort;
};

/* `eager` runs kernels in the modules' own copies, whose locks the caller then holds. */
WRP_MUST_USE wrp_status wrp_cpu_prepare(const wrp_plan *plan, bool eager, wrp_exec **out, wrp_error *err);
void wrp_cpu_follow_region(wrp_exec *exec, size_t region);
void wrp_cpu_follow_value(wrp_exec *exec, size_t value);
void wrp_cpu_destroy(wrp_exec *exec);

WRP_MUST_USE wrp_status wrp_cpu_replay(wrp_exec *exec, wrp_error *err);
WRP_MUST_USE wrp_status wrp_cpu_step(wrp_exec *exec, size_t op, wrp_error *err);
/* The calling thread's replay, for calls that arrive from a kernel with no context. */
wrp_exec *wrp_cpu_replaying(void);
/* From within a kernel, ends the replay with the error that is in exec->err. */
_Noreturn void wrp_cpu_abort_launch(wrp_exec *exec);
/* Called by a kernel. It ends the calling thread's replay with an error, where Warp would end the process. */
void wrp_cpu_fail_assertion(const char *message, const char *file, unsigned line);

/* An array that is required can be absent only if it is empty, and then any address will do. */
static inline uint8_t *wrp_cpu_at(const wrp_exec *exec, wrp_ref ref) {
    return wrp_ref_present(ref) ? wrp_plan_address(exec->plan, ref) : exec->scratch;
}

static inline uint8_t *wrp_cpu_optional(const wrp_exec *exec, wrp_ref ref) {
    return wrp_ref_present(ref) ? wrp_plan_address(exec->plan, ref) : NULL;
}

static inline bool wrp_are_apart(const void *a, const void *b, uint64_t size_of_each) {
    return !wrp_overlap((uintptr_t)a, size_of_each, (uintptr_t)b, size_of_each);
}

/* A file may put an array at any byte. */
static inline int32_t wrp_get_i32(const uint8_t *array, int64_t index) {
    int32_t value;
    memcpy(&value, array + index * (int64_t)sizeof value, sizeof value);
    return value;
}

static inline void wrp_set_i32(uint8_t *array, int64_t index, int64_t value) {
    memcpy(array + index * (int64_t)sizeof(int32_t), &(int32_t){(int32_t)value}, sizeof(int32_t));
}

/* The one function of each plain operation. Its spans have been checked. */
#define WRP_CPU_RUNNER(code, NAME, name) \
    wrp_status wrp_cpu_run_##name(const wrp_exec *exec, const wrp_##name##_op *op, wrp_error *err);
WRP_PLAIN_OPS(WRP_CPU_RUNNER)
#undef WRP_CPU_RUNNER

#endif
