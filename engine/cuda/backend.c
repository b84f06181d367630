/* The backend's table. Each entry takes the GPU's lock and makes its context current. */
#include "engine/cuda/eager.h"
#include "engine/cuda/exec.h"
#include "engine/cuda/kernel_call.h"
#include "engine/cuda/memory.h"
#include "engine/cuda/objects.h"

/* These declare `gpu`. Cleaning up goes ahead even if the context cannot be had, since host memory is freed too. */
#define RETURN_ON_GPU(device, call)    \
    wrp_gpu *gpu = wrp_gpu_of(device); \
    return WRP_ON_GPU(gpu, err, call)
#define CLEAN_UP_ON_GPU(device, call)  \
    wrp_gpu *gpu = wrp_gpu_of(device); \
    wrp_gpu_enter(gpu, NULL);          \
    call;                              \
    wrp_gpu_leave(gpu, WRP_OK)

/* ---- Memory ---- */

static wrp_status allocate(wrp_device *device, uint64_t size, bool zeroed, void **out, wrp_error *err) {
    wrp_gpu *gpu = wrp_gpu_of(device);
    CUdeviceptr memory = 0;
    WRP_TRY(WRP_ON_GPU(gpu, err, wrp_gpu_allocate(gpu, size, zeroed ? size : 0, &memory, err)));
    *out = wrp_device_pointer(memory);
    return WRP_OK;
}

static void free_memory(wrp_device *device, void *memory, uint64_t size) {
    (void)size;
    CLEAN_UP_ON_GPU(device, gpu->cuMemFree((uintptr_t)memory));
}

static wrp_status allocate_host(wrp_device *device, uint64_t size, void **out, wrp_error *err) {
    wrp_gpu *gpu = wrp_gpu_of(device);
    WRP_TRY_AT(WRP_ON_GPU(gpu, err, WRP_CU(gpu, err, cuMemHostAlloc, out, size, CU_MEMHOSTALLOC_DEVICEMAP)), err,
               "%" PRIu64 " bytes of pinned memory", size);
    memset(*out, 0, size);
    return WRP_OK;
}

static void free_host(wrp_device *device, void *memory) {
    CLEAN_UP_ON_GPU(device, gpu->cuMemFreeHost(memory));
}

static wrp_status check_memory(wrp_device *device, void *memory, uint64_t size, wrp_error *err) {
    RETURN_ON_GPU(device, wrp_gpu_check_memory(gpu, (uintptr_t)memory, size, err));
}

static wrp_status drain(wrp_stream *stream, wrp_error *err) {
    RETURN_ON_GPU(stream->device, wrp_gpu_stream_drain(gpu, wrp_gpu_stream_of(stream), err));
}

static wrp_status upload(wrp_stream *stream, void *dst, const void *src, size_t size, wrp_error *err) {
    WRP_TRY(drain(stream, err));
    RETURN_ON_GPU(stream->device, wrp_gpu_put(gpu, (uintptr_t)dst, src, size, err));
}

static wrp_status download(wrp_stream *stream, void *dst, const void *src, size_t size, wrp_error *err) {
    WRP_TRY(drain(stream, err));
    RETURN_ON_GPU(stream->device, wrp_gpu_get(gpu, dst, (uintptr_t)src, size, err));
}

static void destroy_object(wrp_object *object) {
    free_memory(object->device, object->built, 0);
}

/* ---- Streams ---- */

static wrp_status open_stream(wrp_stream *stream, void *const *callers, wrp_error *err) {
    RETURN_ON_GPU(stream->device, wrp_gpu_stream_open(gpu, stream, callers, err));
}

static void close_stream(wrp_stream *stream) {
    CLEAN_UP_ON_GPU(stream->device,
                    (wrp_cuda_retire_stream(gpu, wrp_gpu_stream_of(stream)), wrp_gpu_stream_close(gpu, stream)));
}

static void *stream_handle(wrp_stream *stream, const wrp_live *live) {
    if (live && live->active) return live->captured;
    wrp_gpu *gpu = wrp_gpu_of(stream->device);
    pthread_mutex_lock(&gpu->lock);
    CUstream current = wrp_gpu_stream_current(wrp_gpu_stream_of(stream));
    pthread_mutex_unlock(&gpu->lock);
    return current;
}

static wrp_status synchronize(wrp_stream *stream, wrp_error *err) {
    RETURN_ON_GPU(stream->device, wrp_cuda_synchronize(gpu, stream, err));
}

static wrp_status create_event(wrp_device *device, void **out, wrp_error *err) {
    wrp_gpu *gpu = wrp_gpu_of(device);
    CUevent event = NULL;
    WRP_TRY(WRP_ON_GPU(gpu, err, WRP_CU(gpu, err, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING)));
    *out = event;
    return WRP_OK;
}

static void destroy_event(wrp_device *device, void *event) {
    CLEAN_UP_ON_GPU(device, gpu->cuEventDestroy(event));
}

static wrp_status record_event(wrp_stream *stream, void *event, wrp_error *err) {
    RETURN_ON_GPU(stream->device, wrp_gpu_stream_record(gpu, wrp_gpu_stream_of(stream), event, err));
}

static wrp_status wait_for_event(wrp_stream *stream, void *event, wrp_error *err) {
    RETURN_ON_GPU(stream->device, wrp_gpu_stream_follow(gpu, wrp_gpu_stream_of(stream), event, err));
}

/* Not cuCtxSynchronize, which would invalidate every capture. */
static void wait_for_every_stream(wrp_gpu *gpu) {
    WRP_EACH (each, gpu->streams) {
        wrp_gpu_stream *stream = wrp_gpu_stream_of(*each);
        /* The caller may have destroyed a stream of its own. */
        if (stream->owns_handle) (void)!wrp_gpu_stream_note_callers_work(gpu, stream, NULL);
        if (stream->last_work) gpu->cuEventSynchronize(stream->last_work);
    }
}

static void quiesce(wrp_device *device) {
    CLEAN_UP_ON_GPU(device, wait_for_every_stream(gpu));
}

/* ---- Modules, and eager work ---- */

static wrp_status load_module(wrp_module *module, wrp_error *err) {
    WRP_TRY(wrp_module_read_for_cuda(module->device, module->code, &module->cuda, err));
    module->loaded = wrp_arena_take(&module->arena, 1, sizeof(wrp_library));
    if (!module->loaded) return WRP_FAIL_NO_MEMORY(err, "a module");
    RETURN_ON_GPU(module->device, wrp_library_init(gpu, module->loaded, module, err));
}

static void unload_module(wrp_module *module) {
    if (!module->loaded) return;
    CLEAN_UP_ON_GPU(module->device, wrp_library_deinit(gpu, module->loaded));
}

static wrp_status check_launch(const wrp_plan *plan, const wrp_launch_op *launch, wrp_error *err) {
    wrp_library *library = plan->modules.items[plan->program.kernels.items[launch->kernel].module]->loaded;
    wrp_kernel_call call;
    RETURN_ON_GPU(plan->device, wrp_kernel_call_plan(gpu, library, &plan->program, launch, &call, err));
}

static wrp_status run(const wrp_plan *plan, wrp_error *err) {
    RETURN_ON_GPU(plan->device, wrp_cuda_run(gpu, plan, err));
}

/* ---- Live captures ---- */

static wrp_status create_live(wrp_stream *stream, wrp_live **out, wrp_error *err) {
    *out = wrp_block_create_zero(wrp_device_allocator(stream->device), sizeof **out);
    if (!*out) return WRP_FAIL_NO_MEMORY(err, "a capture");
    (*out)->stream = stream;
    return WRP_OK;
}

static wrp_status resume_live(wrp_live *live, wrp_error *err) {
    RETURN_ON_GPU(live->stream->device, wrp_live_resume(gpu, live, err));
}

static wrp_status follow_live(wrp_live *live, size_t next_op, bool in_body, wrp_error *err) {
    RETURN_ON_GPU(live->stream->device, wrp_live_follow(gpu, live, next_op, in_body, err));
}

static wrp_status pause_live(wrp_live *live, wrp_error *err) {
    RETURN_ON_GPU(live->stream->device, wrp_live_pause(gpu, live, err));
}

static size_t foreign_nodes(const wrp_live *live) {
    return live->node_count - live->own_node_count;
}

static void destroy_live(wrp_live *live) {
    CLEAN_UP_ON_GPU(live->stream->device, wrp_live_destroy(gpu, live));
}

/* ---- Graphs ---- */

static void destroy(wrp_exec *exec) {
    const wrp_allocator *allocator = wrp_plan_allocator(exec->plan);
    CLEAN_UP_ON_GPU(exec->plan->device, (wrp_exec_retire(gpu, exec), wrp_exec_dismantle(gpu, exec)));
    wrp_stream_release(exec->last_stream);
    wrp_stream_release(exec->capture_stream);
    WRP_LIST_DESTROY(allocator, exec->witnesses);
    WRP_EACH (buffer, exec->issued_buffers) wrp_buffer_release(*buffer);
    WRP_LIST_DESTROY(allocator, exec->issued_buffers);
    WRP_LIST_DESTROY(allocator, exec->issued_spaces);
    wrp_arena_deinit(&exec->arena);
    wrp_block_destroy(allocator, exec, sizeof *exec);
}

static wrp_status prepare(const wrp_plan *plan, wrp_live *live, wrp_exec **out, wrp_error *err) {
    wrp_gpu *gpu = wrp_gpu_of(plan->device);
    wrp_exec *exec = wrp_block_create_zero(wrp_plan_allocator(plan), sizeof *exec);
    if (!exec) return WRP_FAIL_NO_MEMORY(err, "a graph");
    exec->plan = plan;
    exec->arena.allocator = *wrp_plan_allocator(plan);
    wrp_status status = WRP_ON_GPU(gpu, err, wrp_exec_prepare(gpu, exec, live, err));
    if (status == WRP_OK)
        *out = exec;
    else
        destroy(exec);
    return status;
}

static wrp_status launch(wrp_exec *exec, wrp_stream *stream, wrp_error *err) {
    wrp_gpu *gpu = wrp_gpu_of(stream->device);
    wrp_stream *replaced = NULL;
    wrp_status status = WRP_ON_GPU(gpu, err, wrp_exec_launch(gpu, exec, stream, &replaced, err));
    wrp_stream_release(replaced);
    return status;
}

static wrp_status step(wrp_exec *exec, size_t op, wrp_error *err) {
    RETURN_ON_GPU(exec->plan->device, wrp_cuda_step(gpu, exec, op, err));
}

static uint64_t builds(const wrp_exec *exec) {
    return exec->builds;
}

/* The next launch does the rest, on its own stream. */
static wrp_status rebind(wrp_exec *exec, size_t region, wrp_error *err) {
    uint64_t alignment = exec->rebinding.regions[region].alignment;
    if ((uintptr_t)exec->plan->placements.items[region].address % alignment)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the new memory is not aligned to %" PRIu64 " bytes", alignment);
    wrp_rebinding_mark(&exec->rebinding, region);
    return WRP_OK;
}

static void follow_value(wrp_exec *exec, size_t value) {
    wrp_rebinding_mark(&exec->rebinding, wrp_rebinding_index_of_value(&exec->rebinding, value));
}

static wrp_status settle(wrp_exec *exec, wrp_error *err) {
    RETURN_ON_GPU(exec->plan->device, wrp_exec_settle(gpu, exec, err));
}

static wrp_status expose(wrp_exec *exec, void **graph, void **executable, wrp_error *err) {
    wrp_gpu *gpu = wrp_gpu_of(exec->plan->device);
    WRP_TRY(WRP_ON_GPU(gpu, err, wrp_exec_expose(gpu, exec, err)));
    *graph = exec->graph;
    *executable = exec->executable;
    return WRP_OK;
}

static wrp_status issue(wrp_exec *exec, wrp_stream *stream, wrp_error *err) {
    RETURN_ON_GPU(stream->device, wrp_exec_issue(gpu, exec, wrp_gpu_stream_of(stream), err));
}

static const wrp_driver_calls driver = {
    .open = wrp_gpu_open,
    .close = wrp_gpu_close,
    .open_stream = open_stream,
    .close_stream = close_stream,
    .stream_handle = stream_handle,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record_event = record_event,
    .wait_for_event = wait_for_event,
    .allocate_host = allocate_host,
    .free_host = free_host,
    .check_memory = check_memory,
    .quiesce = quiesce,
    .destroy_object = destroy_object,
    .check_launch = check_launch,
    .create_live = create_live,
    .resume_live = resume_live,
    .follow_live = follow_live,
    .pause_live = pause_live,
    .foreign_nodes = foreign_nodes,
    .destroy_live = destroy_live,
    .settle = settle,
    .expose = expose,
    .issue = issue,
};

static const wrp_backend backend = {
    .name = "cuda",
    .target = WRP_TARGET_CUDA,
    .forward_suffix = "_cuda_kernel_forward",
    .backward_suffix = "_cuda_kernel_backward",
    .driver = &driver,
    .allocate = allocate,
    .free = free_memory,
    .upload = upload,
    .download = download,
    .synchronize = synchronize,
    .load_module = load_module,
    .unload_module = unload_module,
    .build_object = wrp_cuda_build_object,
    .run = run,
    .prepare = prepare,
    .launch = launch,
    .step = step,
    .builds = builds,
    .rebind = rebind,
    .follow_value = follow_value,
    .destroy = destroy,
};

const wrp_backend *const wrp_cuda_backend = &backend;
