/* Launching a native graph, and waiting for it. */
#include "engine/cuda/exec.h"

/* The driver orders the launches of one executable, but not the writing of a slot against the launch before. */
static wrp_status order_after_last_launch(wrp_gpu *gpu, const wrp_exec *exec, const wrp_stream *stream,
                                          wrp_error *err) {
    if (!exec->last_stream || exec->last_stream == stream) return WRP_OK;
    return WRP_CU(gpu, err, cuStreamWaitEvent, wrp_gpu_stream_current(wrp_gpu_stream_of(stream)),
                  wrp_gpu_stream_of(exec->last_stream)->last_work, 0);
}

wrp_status wrp_exec_launch(wrp_gpu *gpu, wrp_exec *exec, wrp_stream *stream, wrp_stream **replaced, wrp_error *err) {
    wrp_gpu_stream *target = wrp_gpu_stream_of(stream);
    WRP_TRY(wrp_gpu_stream_check_free(gpu, target, err));
    WRP_TRY(wrp_exec_add_witness(exec, target, false, err));
    WRP_TRY(order_after_last_launch(gpu, exec, stream, err));
    wrp_status status = wrp_exec_ready(gpu, exec, wrp_gpu_stream_current(target), err);
    if (status == WRP_OK) status = WRP_CU(gpu, err, cuGraphLaunch, exec->executable, wrp_gpu_stream_current(target));
    if (exec->last_stream != stream) {
        *replaced = exec->last_stream;
        exec->last_stream = wrp_stream_retain(stream);
    }
    return wrp_gpu_stream_note_work(gpu, target, status, err);
}

wrp_status wrp_exec_wait(wrp_gpu *gpu, const wrp_exec *exec, wrp_error *err) {
    if (!exec->last_stream) return WRP_OK;
    return WRP_CU(gpu, err, cuEventSynchronize, wrp_gpu_stream_of(exec->last_stream)->last_work);
}

wrp_status wrp_exec_expose(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err) {
    WRP_TRY(wrp_exec_wait(gpu, exec, err));
    wrp_status status = wrp_exec_ready(gpu, exec, gpu->errands, err);
    CUresult waited = gpu->cuStreamSynchronize(gpu->errands);
    WRP_TRY(status);
    exec->launched_by_caller = true;
    return wrp_gpu_check(gpu, waited, "cuStreamSynchronize", err);
}

/* The graph's own lock keeps `last_stream` as it is. */
wrp_status wrp_exec_settle(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err) {
    const wrp_stream *streams[] = {exec->capture_stream, exec->last_stream};
    for (size_t i = 0; i < WRP_COUNT_OF(streams); i++)
        if (streams[i]) WRP_TRY(wrp_gpu_stream_await(gpu, wrp_gpu_stream_of(streams[i]), err));
    return wrp_exec_report(gpu, exec, err);
}
