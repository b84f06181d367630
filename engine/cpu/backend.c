#include "engine/cpu/exec.h"
#include "engine/cpu/library.h"
#include "engine/cpu/spatial.h"

enum {
    BUFFER_ALIGNMENT = 64
};

static wrp_status allocate(wrp_device *device, uint64_t size, bool zeroed, void **out, wrp_error *err) {
    *out = (zeroed ? wrp_block_create_aligned_zero : wrp_block_create)(wrp_device_allocator(device), size,
                                                                       BUFFER_ALIGNMENT);
    if (!*out) return WRP_FAIL(err, WRP_NO_MEMORY, "out of memory for a buffer of %" PRIu64 " bytes", size);
    return WRP_OK;
}

static void free_memory(wrp_device *device, void *memory, uint64_t size) {
    wrp_block_destroy(wrp_device_allocator(device), memory, size);
}

static wrp_status transfer(wrp_stream *stream, void *dst, const void *src, size_t size, wrp_error *err) {
    (void)stream, (void)err;
    memmove(dst, src, size);
    return WRP_OK;
}

static wrp_status synchronize(wrp_stream *stream, wrp_error *err) {
    (void)stream, (void)err;
    return WRP_OK;
}

static wrp_status build_object(wrp_object *object, wrp_bytes state, wrp_stream *stream, wrp_error *err) {
    (void)stream;
    static wrp_status (*const builders[WRP_OBJECT_TYPES])(wrp_object *, const wrp_object_state *, wrp_error *) = {
        [WRP_OBJECT_MESH] = wrp_cpu_build_mesh,
        [WRP_OBJECT_BVH] = wrp_cpu_build_bvh,
        [WRP_OBJECT_HASH_GRID] = wrp_cpu_build_hash_grid};
    wrp_object_state parts;
    if (state.size) parts = wrp_object_state_parts(&object->shape, state.data);
    return builders[object->shape.type](object, state.size ? &parts : NULL, err);
}

static wrp_status run(const wrp_plan *plan, wrp_error *err) {
    wrp_exec *exec;
    WRP_TRY(wrp_cpu_prepare(plan, true, &exec, err));
    /* An eager plan has one launch at most. */
    wrp_module *module = plan->modules.count ? plan->modules.items[0] : NULL;
    pthread_mutex_t *lock = module && module->elf.has_state ? &((wrp_cpu_module *)module->loaded)->lock : NULL;
    if (lock) pthread_mutex_lock(lock);
    wrp_status status = wrp_cpu_replay(exec, err);
    if (lock) pthread_mutex_unlock(lock);
    wrp_cpu_destroy(exec);
    return status;
}

static wrp_status prepare(const wrp_plan *plan, wrp_live *live, wrp_exec **out, wrp_error *err) {
    (void)live;
    return wrp_cpu_prepare(plan, false, out, err);
}

static wrp_status launch(wrp_exec *exec, wrp_stream *stream, wrp_error *err) {
    (void)stream;
    return wrp_cpu_replay(exec, err);
}

static uint64_t builds(const wrp_exec *exec) {
    (void)exec;
    return 1;
}

static wrp_status rebind(wrp_exec *exec, size_t region, wrp_error *err) {
    (void)err;
    wrp_cpu_follow_region(exec, region);
    return WRP_OK;
}

static void set_order(wrp_exec *exec, uint64_t seed) {
    wrp_schedule_choose(&exec->schedule, seed);
}

const wrp_backend wrp_cpu_backend = {
    .name = "cpu",
    .target = WRP_TARGET_CPU,
    .forward_suffix = "_cpu_forward",
    .backward_suffix = "_cpu_backward",
    .allocate = allocate,
    .free = free_memory,
    .upload = transfer,
    .download = transfer,
    .synchronize = synchronize,
    .load_module = wrp_cpu_load_module,
    .unload_module = wrp_cpu_unload_module,
    .link_module = wrp_cpu_link_ahead,
    .build_object = build_object,
    .run = run,
    .prepare = prepare,
    .launch = launch,
    .step = wrp_cpu_step,
    .builds = builds,
    .rebind = rebind,
    .follow_value = wrp_cpu_follow_value,
    .set_order = set_order,
    .destroy = wrp_cpu_destroy,
};
