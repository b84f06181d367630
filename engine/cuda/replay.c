/* Launching a native graph, and finding out afterwards whether that failed. */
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
    WRP_TRY(order_after_last_launch(gpu, exec, stream, err));
    wrp_status status = wrp_exec_ready(gpu, exec, wrp_gpu_stream_current(target), err);
    if (status == WRP_OK) status = WRP_CU(gpu, err, cuGraphLaunch, exec->executable, wrp_gpu_stream_current(target));
    if (exec->last_stream != stream) {
        exec->on_several_streams |= exec->unreported;
        *replaced = exec->last_stream;
        exec->last_stream = wrp_stream_retain(stream);
    }
    exec->unreported = exec->can_halt;
    return wrp_gpu_stream_note_work(gpu, target, status, err);
}

static wrp_status wait_for_launches(wrp_gpu *gpu, const wrp_exec *exec, wrp_error *err) {
    if (!exec->last_stream) return WRP_OK;
    return WRP_CU(gpu, err, cuEventSynchronize, wrp_gpu_stream_of(exec->last_stream)->last_work);
}

wrp_status wrp_exec_expose(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err) {
    WRP_TRY(wait_for_launches(gpu, exec, err));
    wrp_status status = wrp_exec_ready(gpu, exec, gpu->errands, err);
    CUresult waited = gpu->cuStreamSynchronize(gpu->errands);
    WRP_TRY(status);
    exec->launched_by_caller = true;
    return wrp_gpu_check(gpu, waited, "cuStreamSynchronize", err);
}

static wrp_status take_fault(wrp_gpu *gpu, const wrp_exec *exec, const wrp_space *space, wrp_error *err) {
    const wrp_program *program = &exec->plan->program;
    uint64_t op = UINT64_MAX;
    wrp_status status = space->base ? wrp_space_take_fault(gpu, space, &program->limits, &op, err) : WRP_OK;
    if (op < program->ops.count)
        wrp_op_locate_error(program, &program->ops.items[op], err);
    else if (op != UINT64_MAX)
        wrp_error_prefix(err, "op %" PRIu64, op);
    return status;
}

/* It keeps the lock while it waits, so that no launch can write the watch as it is read and cleared. */
static wrp_status report(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err) {
    if (!exec->unreported && !(exec->can_halt && exec->launched_by_caller)) return WRP_OK;
    WRP_TRY(wait_for_launches(gpu, exec, err));
    WRP_TRY(take_fault(gpu, exec, &exec->space, err));
    exec->unreported = exec->on_several_streams = false;
    WRP_EACH (space, exec->issued_spaces) WRP_TRY(take_fault(gpu, exec, space, err));
    return WRP_OK;
}

/* The graph's own lock keeps `last_stream` as it is. */
wrp_status wrp_exec_settle(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err) {
    if (exec->last_stream) WRP_TRY(wrp_gpu_stream_await(gpu, wrp_gpu_stream_of(exec->last_stream), err));
    return report(gpu, exec, err);
}

void wrp_exec_retire(wrp_gpu *gpu, wrp_exec *exec) {
    wrp_gpu_stream *stream = wrp_gpu_stream_of(exec->last_stream ? exec->last_stream : exec->plan->stream);
    wrp_error failure;
    if (wrp_exec_settle(gpu, exec, &failure) == WRP_OK || stream->unclaimed.status != WRP_OK) return;
    wrp_error_prefix(&failure, "a graph that has since been released");
    stream->unclaimed = failure;
}

wrp_status wrp_cuda_synchronize(wrp_gpu *gpu, wrp_stream *stream, wrp_error *err) {
    wrp_gpu_stream *waited = wrp_gpu_stream_of(stream);
    WRP_TRY(wrp_gpu_stream_check_free(gpu, waited, err));
    WRP_TRY(wrp_gpu_stream_drain(gpu, waited, err));
    wrp_status status = waited->unclaimed.status;
    if (status != WRP_OK && err) *err = waited->unclaimed;
    waited->unclaimed.status = WRP_OK;
    WRP_TRY(status);
    WRP_EACH (exec, gpu->watched)
        if ((*exec)->last_stream == stream || (*exec)->on_several_streams || (*exec)->launched_by_caller)
            WRP_TRY(report(gpu, *exec, err));
    return WRP_OK;
}
