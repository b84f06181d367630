#ifndef WRP_CUDA_EAGER_H
#define WRP_CUDA_EAGER_H

#include "engine/cuda/exec.h"

/* It returns before the work has finished, but not before the work's checks have passed. */
WRP_MUST_USE wrp_status wrp_cuda_run(wrp_gpu *gpu, const wrp_plan *plan, wrp_error *err);
/* One operation of a graph, outside its native graph. It waits. */
WRP_MUST_USE wrp_status wrp_cuda_step(wrp_gpu *gpu, const wrp_exec *exec, size_t op, wrp_error *err);

#endif
