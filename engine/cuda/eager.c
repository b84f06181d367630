#include "engine/cuda/eager.h"

#include "engine/cuda/memory.h"
#include "engine/cuda/stream.h"

/* The stream orders each use of its space, but for constants, which the host writes, and for replacing it. */
static wrp_status provide_space(wrp_gpu *gpu, wrp_gpu_stream *stream, const wrp_emitter *measured, wrp_error *err) {
    wrp_space *space = &stream->space, needed = measured->space;
    if (!needed.scratch_size && !measured->has_constants && !measured->checkpoints) return WRP_OK;
    bool fits = space->base && needed.lasting_size <= space->lasting_size && needed.scratch_size <= space->scratch_size;
    if (!fits || measured->has_constants) WRP_TRY_CU(cuEventSynchronize, stream->last_work);
    if (fits) return WRP_OK;
    wrp_space_free(gpu, space);
    space->lasting_size = WRP_MAX(space->lasting_size, needed.lasting_size);
    space->scratch_size = WRP_MAX(space->scratch_size, needed.scratch_size);
    wrp_status status = wrp_space_allocate(gpu, space, err);
    if (status != WRP_OK) *space = (wrp_space){0};
    return status;
}

static wrp_status make_pass(wrp_emitter *e, size_t first, size_t end) {
    wrp_level top = {0};
    wrp_emit_begin(e, &top);
    wrp_emit_section(e, first, end);
    return wrp_emit_end(e);
}

static wrp_status run_kernels(wrp_emitter running, size_t first, size_t end) {
    wrp_gpu *gpu = running.gpu;
    wrp_gpu_stream *stream = wrp_gpu_stream_of(running.plan->stream);
    wrp_error *err = running.err;
    wrp_emitter measuring = running;
    measuring.pass = WRP_MEASURING;
    WRP_TRY(make_pass(&measuring, first, end));
    WRP_TRY(provide_space(gpu, stream, &measuring, err));
    running.space = stream->space;
    running.stream = wrp_gpu_stream_current(stream);
    wrp_status status = wrp_gpu_stream_note_work(gpu, stream, make_pass(&running, first, end), err);
    /* The watch may say that work has halted, which must not hold for a later call. */
    if (status != WRP_OK && measuring.checkpoints) {
        gpu->cuEventSynchronize(stream->last_work);
        wrp_space_free(gpu, &stream->space);
    }
    return status;
}

wrp_status wrp_cuda_run(wrp_gpu *gpu, const wrp_plan *plan, wrp_error *err) {
    const wrp_op *op = plan->program.ops.items;
    if (op->opcode == WRP_OP_ALLOC) return WRP_OK;
    WRP_TRY(wrp_gpu_stream_check_free(gpu, wrp_gpu_stream_of(plan->stream), err));
    if (op->opcode == WRP_OP_WRITE) {
        const wrp_write_op *write = op->fields;
        WRP_TRY(wrp_gpu_stream_drain(gpu, wrp_gpu_stream_of(plan->stream), err));
        return wrp_gpu_put(gpu, (uintptr_t)wrp_plan_address(plan, write->dst), write->data.data, write->size, err);
    }
    wrp_arena arena = {.allocator = *wrp_plan_allocator(plan)};
    /* An eager plan has one launch at most. */
    wrp_library *library = plan->modules.count ? plan->modules.items[0]->loaded : NULL;
    wrp_emitter running = {.pass = WRP_RUNNING, .gpu = gpu, .plan = plan, .libraries = &library, .err = err};
    wrp_status status = wrp_mesh_reach_find(&plan->program, &arena, &running.reach, err);
    if (status == WRP_OK) status = run_kernels(running, 0, plan->program.ops.count);
    wrp_arena_deinit(&arena);
    return status;
}

wrp_status wrp_cuda_step(wrp_gpu *gpu, const wrp_exec *exec, size_t op, wrp_error *err) {
    const wrp_plan *plan = exec->plan;
    wrp_gpu_stream *stream = wrp_gpu_stream_of(plan->stream);
    WRP_TRY(wrp_gpu_stream_check_free(gpu, stream, err));
    wrp_emitter running = {WRP_RUNNING, gpu, plan, exec->libraries, exec->reach, .err = err};
    wrp_status status = run_kernels(running, op, op + 1);
    if (status == WRP_OK) status = wrp_gpu_stream_drain(gpu, stream, err);
    if (status != WRP_OK) wrp_op_locate_error(&plan->program, &plan->program.ops.items[op], err);
    return status;
}
