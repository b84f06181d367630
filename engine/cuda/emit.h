/* One description of each operation's kernels serves three passes: measuring what a plan needs, running it on a stream,
 * and building its graph. The first failure sticks, and all that follows does nothing. */
#ifndef WRP_CUDA_EMIT_H
#define WRP_CUDA_EMIT_H

#include "engine/cuda/library.h"
#include "engine/cuda/rebinding.h"
#include "engine/cuda/space.h"
#include "engine/graph/mesh_reach.h"
#include "engine/ops/ordering.h"

typedef enum wrp_pass {
    WRP_MEASURING, /* it makes every check, and tells the driver to do nothing */
    WRP_RUNNING,
    WRP_BUILDING
} wrp_pass;

/* Each node depends on the one before, so one scratch serves every operation of a stream. */
typedef struct wrp_chain {
    CUgraph graph;
    CUgraphNode tail; /* NULL before the first */
} wrp_chain;

/* The top level, or a body. Work that may have to be skipped goes into a gate, which is an if node. */
typedef struct wrp_level {
    wrp_chain chain;
    wrp_chain gate;       /* its graph is NULL while none is open */
    bool may_have_halted; /* since this level was entered */
    CUdeviceptr guard;    /* a word that must not be 0, or none */
    uint32_t depth, loop_depth;
} wrp_level;

/* Scratch for a stream that runs beside the first. It is part of the memory that lasts. */
typedef struct wrp_side_scratch {
    CUdeviceptr base;
    uint64_t size;
} wrp_side_scratch;

typedef struct wrp_emitter {
    wrp_pass pass;
    wrp_gpu *gpu;
    const wrp_plan *plan;
    wrp_library *const *libraries; /* for each module */
    wrp_mesh_reach reach;
    const wrp_link *links;    /* NULL if all is on one stream, or it is running */
    wrp_rebinding *rebinding; /* NULL if no region will move */
    CUstream stream;          /* when running */
    wrp_space space;          /* measuring finds its sizes */
    wrp_status status;
    wrp_error *err;

    /* What a pass finds: */
    uint64_t checkpoints; /* the places where a launch can halt */
    bool has_constants;

    wrp_level *level;
    size_t op;
    uint64_t lasting_used, scratch_used;
    wrp_side_scratch *side_scratch; /* NULL on the first stream */
    CUgraphNode *tail_after;        /* for each operation, if there are links */
    wrp_arena arena;
    bool *mesh_is_checked; /* for each object: on every path to this point */
} wrp_emitter;

/* The caller fills in the members down to `err`, and the space for a pass that does not measure. */
void wrp_emit_begin(wrp_emitter *e, wrp_level *top);
/* The operations of the top level from `first` to before `end`. */
void wrp_emit_section(wrp_emitter *e, size_t first, size_t end);
WRP_MUST_USE wrp_status wrp_emit_end(wrp_emitter *e);

/* True while nothing has failed. */
static inline bool wrp_emit_try(wrp_emitter *e, wrp_status status) {
    if (e->status == WRP_OK) e->status = status;
    return e->status == WRP_OK;
}

/* The call is made only while nothing has failed. */
#define WRP_EMIT_TRY(e, call) ((e)->status == WRP_OK && wrp_emit_try(e, call))
#define WRP_EMIT_CU(e, name, ...) WRP_EMIT_TRY(e, wrp_gpu_check((e)->gpu, (e)->gpu->name(__VA_ARGS__), #name, (e)->err))

/* ---- Memory ---- */

/* It lasts until the operation ends, and holds whatever the one before left. */
CUdeviceptr wrp_emit_scratch(wrp_emitter *e, uint64_t count, uint64_t item_size);
CUdeviceptr wrp_emit_word(wrp_emitter *e);
CUdeviceptr wrp_emit_constant(wrp_emitter *e, wrp_bytes bytes);
/* For scalars of this width. A GPU cannot load them from anywhere else, so it fails if they are not aligned. */
wrp_place wrp_emit_place(wrp_emitter *e, wrp_ref ref, uint64_t width);
bool wrp_emit_can_move(const wrp_emitter *e, wrp_ref ref);

static inline wrp_place wrp_fixed_place(CUdeviceptr address) {
    return (wrp_place){.offset = address};
}

static inline wrp_site wrp_emit_site(const wrp_emitter *e) {
    return (wrp_site){e->space.base, e->op};
}

/* ---- Work ---- */

/* Returns the node, if it made one. */
CUgraphNode wrp_emit_kernel(wrp_emitter *e, const CUDA_KERNEL_NODE_PARAMS *params);
/* With about that many threads, and none for 0. */
void wrp_emit_service(wrp_emitter *e, wrp_service which, uint64_t threads, const void *job);
void wrp_emit_cub(wrp_emitter *e, wrp_cub_call call);
/* What follows must not run if a kernel so far has halted the launch. */
void wrp_emit_checkpoint(wrp_emitter *e);

#define WRP_EMIT_FUNCTION(kernel, job_type)                                                                   \
    static inline void wrp_emit_##kernel(wrp_emitter *e, uint64_t threads, const wrp_##job_type##_job *job) { \
        wrp_emit_service(e, WRP_SERVICE_##kernel, threads, job);                                              \
    }
WRP_SERVICE_KERNELS(WRP_EMIT_FUNCTION)
#undef WRP_EMIT_FUNCTION

void wrp_emit_pattern(wrp_emitter *e, wrp_place dst, uint64_t size, wrp_bytes pattern);
/* Of its indices. A checkpoint must follow. */
void wrp_emit_mesh_check(wrp_emitter *e, size_t object);
void wrp_emit_launch(wrp_emitter *e, const wrp_launch_op *launch);

/* The one function of each plain operation. Its spans have been checked. */
#define WRP_CUDA_LOWERING(code, NAME, name) void wrp_cuda_lower_##name(wrp_emitter *e, const wrp_##name##_op *op);
WRP_PLAIN_OPS(WRP_CUDA_LOWERING)
#undef WRP_CUDA_LOWERING

/* ---- Between the emitter's own files ---- */

void wrp_emit_op(wrp_emitter *e, size_t index);
/* Each stream is a branch. They start at the level's tail, and that then comes after them all. */
void wrp_emit_branches(wrp_emitter *e, wrp_scope range);

static inline void wrp_close_gate(wrp_level *level) {
    level->gate = (wrp_chain){0};
}

/* Where work goes, behind a gate if it needs one. Only when building. */
wrp_chain *wrp_emit_chain_for_work(wrp_emitter *e);
void wrp_emit_service_on(wrp_emitter *e, wrp_chain *chain, wrp_service which, uint64_t threads, const void *job);

#define WRP_AFTER_TAIL(chain) (chain)->graph, (chain)->tail ? &(chain)->tail : NULL
#define WRP_TAIL_COUNT(chain) (size_t)((chain)->tail != NULL)

#endif
