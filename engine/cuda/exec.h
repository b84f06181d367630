/* A plan as a native graph. */
#ifndef WRP_CUDA_EXEC_H
#define WRP_CUDA_EXEC_H

#include "engine/cuda/emit.h"
#include "engine/cuda/live.h"

/* A stream that must hear of a failure. It is not retained, and leaves the lists as it closes. */
typedef struct wrp_witness {
    wrp_gpu_stream *stream;
    bool for_good; /* the graph was issued there, and may run at any time */
} wrp_witness;

struct wrp_exec {
    const wrp_plan *plan;
    wrp_arena arena;
    wrp_library **libraries; /* for each module: its own, or a copy for this graph */
    wrp_mesh_reach reach;
    const wrp_link *links;
    wrp_rebinding rebinding;
    bool can_halt;

    wrp_space space;
    CUgraph graph; /* kept, since its nodes are edited */
    CUgraphExec executable;
    uint64_t builds;

    /* For each time that it was issued into a caller's capture: */
    WRP_LIST(wrp_space) issued_spaces;
    WRP_LIST(wrp_buffer *) issued_buffers; /* retained, since a rebinding would let go of them */

    wrp_stream *capture_stream, *last_stream; /* retained; NULL if loaded, and before the first launch */
    WRP_LIST(wrp_witness) witnesses;
    bool launched_by_caller; /* so it may have failed with no witness */
};

/* ---- build.c ---- */

/* It builds a live capture's graph at once, and only checks a loaded one. */
WRP_MUST_USE wrp_status wrp_exec_prepare(wrp_gpu *gpu, wrp_exec *exec, wrp_live *live, wrp_error *err);
/* Leaves the executable built and up to date, for a launch on `stream`. */
WRP_MUST_USE wrp_status wrp_exec_ready(wrp_gpu *gpu, wrp_exec *exec, CUstream stream, wrp_error *err);
WRP_MUST_USE wrp_status wrp_exec_issue(wrp_gpu *gpu, wrp_exec *exec, wrp_gpu_stream *stream, wrp_error *err);
/* Nothing that uses it is running. The caller releases what it retains, outside the lock. */
void wrp_exec_dismantle(wrp_gpu *gpu, wrp_exec *exec);

/* ---- replay.c ---- */

/* If it sets `replaced`, the caller releases that stream, outside the lock. */
WRP_MUST_USE wrp_status wrp_exec_launch(wrp_gpu *gpu, wrp_exec *exec, wrp_stream *stream, wrp_stream **replaced,
                                        wrp_error *err);
WRP_MUST_USE wrp_status wrp_exec_expose(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err);
/* For its launches, with the lock kept. */
WRP_MUST_USE wrp_status wrp_exec_wait(wrp_gpu *gpu, const wrp_exec *exec, wrp_error *err);
/* For its launches and the stream that it was captured on, with the lock given up, and then reports. */
WRP_MUST_USE wrp_status wrp_exec_settle(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err);

/* ---- failures.c ---- */

WRP_MUST_USE wrp_status wrp_exec_add_witness(wrp_exec *exec, wrp_gpu_stream *stream, bool for_good, wrp_error *err);
WRP_MUST_USE wrp_status wrp_exec_report(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err);
WRP_MUST_USE wrp_status wrp_cuda_synchronize(wrp_gpu *gpu, wrp_stream *stream, wrp_error *err);
/* Before either goes: waits, and leaves a failure for a stream that remains. */
void wrp_exec_retire(wrp_gpu *gpu, wrp_exec *exec);
void wrp_cuda_retire_stream(wrp_gpu *gpu, wrp_gpu_stream *stream);

#endif
