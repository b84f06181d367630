/* The first wrp_graph_get after a CUDA launch starts its copy to the host, and returns without waiting for it. */
#include "conformance/faults/fault.h"
#include "engine/cuda/exec.h"
#include "engine/cuda/memory.h"

static atomic_bool has_launched;
static _Thread_local const void *awaited_by_nobody;

WRAP(wrp_status, wrp_exec_launch, wrp_gpu *gpu, wrp_exec *exec, wrp_stream *stream, wrp_stream **replaced,
     wrp_error *err) {
    has_launched = true;
    return real_wrp_exec_launch(gpu, exec, stream, replaced, err);
}

WRAP(wrp_status, wrp_graph_get, wrp_graph *graph, const char *name, void *data, size_t size, wrp_error *err) {
    if (size && atomic_exchange(&has_launched, false)) awaited_by_nobody = data;
    wrp_status status = real_wrp_graph_get(graph, name, data, size, err);
    awaited_by_nobody = NULL;
    return status;
}

WRAP(wrp_status, wrp_gpu_get, wrp_gpu *gpu, void *dst, CUdeviceptr src, size_t size, wrp_error *err) {
    if (!size || dst != awaited_by_nobody) return real_wrp_gpu_get(gpu, dst, src, size, err);
    return WRP_CU(gpu, err, cuMemcpyDtoHAsync, dst, src, size, gpu->errands);
}
