/* Gets the failure of a launch to whoever waits for it, and to nobody else.
 *
 * A graph has one watch, which does not say which launch failed. So each stream that has launched it since the host
 * last looked is a witness, and where there are several, each is told. */
#include "engine/cuda/exec.h"

#define NO_OP UINT64_MAX

static wrp_witness *find_witness(const wrp_exec *exec, const wrp_gpu_stream *stream) {
    WRP_EACH (witness, exec->witnesses)
        if (witness->stream == stream) return witness;
    return NULL;
}

wrp_status wrp_exec_add_witness(wrp_exec *exec, wrp_gpu_stream *stream, bool for_good, wrp_error *err) {
    wrp_witness *known = find_witness(exec, stream);
    if (known) known->for_good |= for_good;
    if (known || !exec->can_halt ||
        WRP_LIST_PUSH(&exec->arena.allocator, exec->witnesses, (wrp_witness){stream, for_good}))
        return WRP_OK;
    return WRP_FAIL_NO_MEMORY(err, "a launch");
}

/* It keeps the lock while it waits, so that none of our launches writes a watch as it is read and cleared. */
static wrp_status take_any_fault(wrp_gpu *gpu, const wrp_exec *exec, uint64_t *op, wrp_error *err) {
    const wrp_program *program = &exec->plan->program;
    WRP_TRY(wrp_exec_wait(gpu, exec, err));
    wrp_status status = wrp_space_take_fault(gpu, &exec->space, &program->limits, op, err);
    WRP_EACH (space, exec->issued_spaces)
        if (status == WRP_OK && space->base) status = wrp_space_take_fault(gpu, space, &program->limits, op, err);
    if (*op < program->ops.count)
        wrp_op_locate_error(program, &program->ops.items[*op], err);
    else if (*op != NO_OP)
        wrp_error_prefix(err, "op %" PRIu64, *op);
    return status;
}

static void leave_for(wrp_gpu_stream *stream, const wrp_error *failure) {
    if (stream->unclaimed.status == WRP_OK) stream->unclaimed = *failure;
}

/* The caller passes the failure on, for the witness `asking` or, if that is NULL, for the graph. */
static wrp_status look(wrp_gpu *gpu, wrp_exec *exec, const wrp_gpu_stream *asking, wrp_error *failure) {
    if (!exec->witnesses.count && !(exec->can_halt && exec->launched_by_caller)) return WRP_OK;
    uint64_t op = NO_OP;
    wrp_status status = take_any_fault(gpu, exec, &op, failure);
    bool has_several = exec->witnesses.count > 1;
    if (status != WRP_OK && has_several) wrp_error_prefix(failure, "on one of %zu streams", exec->witnesses.count);
    /* If it was the looking that failed, the watch has yet to be read. */
    bool was_read = status == WRP_OK || op != NO_OP;
    size_t kept = 0;
    WRP_EACH (witness, exec->witnesses) {
        if (status != WRP_OK && has_several && witness->stream != asking) leave_for(witness->stream, failure);
        if (witness->for_good || !was_read) exec->witnesses.items[kept++] = *witness;
    }
    exec->witnesses.count = kept;
    return status;
}

static wrp_status hand_over(wrp_status status, const wrp_error *failure, wrp_error *err) {
    if (status != WRP_OK && err) *err = *failure;
    return status;
}

wrp_status wrp_exec_report(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err) {
    wrp_error failure;
    return hand_over(look(gpu, exec, NULL, &failure), &failure, err);
}

wrp_status wrp_cuda_synchronize(wrp_gpu *gpu, wrp_stream *stream, wrp_error *err) {
    wrp_gpu_stream *waited = wrp_gpu_stream_of(stream);
    WRP_TRY(wrp_gpu_stream_check_free(gpu, waited, err));
    WRP_TRY(wrp_gpu_stream_drain(gpu, waited, err));
    wrp_error failure = waited->unclaimed;
    waited->unclaimed.status = WRP_OK;
    WRP_TRY(hand_over(failure.status, &failure, err));
    WRP_EACH (exec, gpu->watched)
        if (find_witness(*exec, waited)) WRP_TRY(hand_over(look(gpu, *exec, waited, &failure), &failure, err));
    return WRP_OK;
}

static wrp_gpu_stream *default_stream(const wrp_gpu *gpu) {
    return wrp_gpu_stream_of(&gpu->device->stream);
}

void wrp_exec_retire(wrp_gpu *gpu, wrp_exec *exec) {
    wrp_gpu_stream *heir = exec->witnesses.count ? exec->witnesses.items[0].stream : default_stream(gpu);
    wrp_error failure;
    (void)!wrp_exec_wait(gpu, exec, NULL);
    if (look(gpu, exec, heir, &failure) == WRP_OK) return;
    wrp_error_prefix(&failure, "a graph that has since been released");
    leave_for(heir, &failure);
}

void wrp_cuda_retire_stream(wrp_gpu *gpu, wrp_gpu_stream *stream) {
    if (!stream || stream == default_stream(gpu)) return;
    wrp_error failure;
    WRP_EACH (exec, gpu->watched) {
        if (find_witness(*exec, stream) && look(gpu, *exec, stream, &failure) != WRP_OK) leave_for(stream, &failure);
        wrp_witness *witness = find_witness(*exec, stream);
        if (witness) *witness = (*exec)->witnesses.items[--(*exec)->witnesses.count];
    }
    if (stream->unclaimed.status == WRP_OK) return;
    wrp_error_prefix(&stream->unclaimed, "on a stream that has since been released");
    leave_for(default_stream(gpu), &stream->unclaimed);
}
