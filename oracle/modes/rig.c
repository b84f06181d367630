#include "oracle/modes/rig.h"

#include "oracle/case/cuda_toolchain.h"
#include "oracle/case/toolchain.h"
#include "oracle/support/disk.h"
#include "oracle/support/heap.h"
#include "oracle/support/isolate.h"
#include "oracle/support/text.h"

#include <inttypes.h>
#include <string.h>

static uint64_t vector_bits_of(uint64_t options) {
    return options & WRP_CASE_VECTORS_128   ? 128
           : options & WRP_CASE_VECTORS_256 ? 256
           : options & WRP_CASE_VECTORS_512 ? 512
                                            : 0;
}

wrp_device *open_device(const mode_job *job, const wrp_case *t, uint64_t flags) {
    size_t size = 0;
    EACH (block, t->blocks) size += block->size;
    /* Fresh pages take most of a generated workload's time. */
    if (!job->name) heap_hold_back((256 << 10) + 16 * size);
    wrp_limits limits = WRP_SIZED(wrp_limits, .loop_turns = t->loop_turns);
    wrp_device_options options = WRP_SIZED(wrp_device_options, .flags = flags, .allocator = &guarded_allocator,
                                           .limits = &limits, .cache_dir = job->scratch);
    options.vector_bits = vector_bits_of(t->options);
    options.threads = t->options & WRP_CASE_ONE_THREAD ? 1 : t->options & WRP_CASE_FIVE_THREADS ? 5 : 0;
    wrp_device *device = platform_open(&job->on, job->scratch, options);
    /* A generated workload is there for more than its width. */
    if (job->name && job->on.kind == ON_CPU && wrp_device_vector_bits(device) < options.vector_bits)
        job_skip("this processor has no %" PRIu64 "-bit vectors that the engine uses", options.vector_bits);
    return device;
}

static void release_outer_buffer(void *buffer) {
    wrp_buffer_release(buffer);
}

static void create_buffer(rig *r, const case_buffer *wanted) {
    const case_block *block = &r->t->blocks.items[wanted->block];
    wrp_buffer **buffer = &r->buffers[wanted->index];
    wrp_error err;
    wrp_status status;
    if (block->foreign) {
        uint8_t *start =
            r->backing[wanted->block] ? wrp_buffer_pointer(r->backing[wanted->block]) : r->host[wanted->block];
        status = wrp_buffer_wrap(r->device, wanted->size ? start + wanted->offset : NULL, wanted->size, NULL, NULL,
                                 buffer, &err);
    } else if (wanted->wrapped) {
        /* Whoever wraps memory must keep it alive. */
        wrp_buffer *outer = wrp_buffer_retain(r->buffers[block->whole->index]);
        uint8_t *start = wanted->size ? (uint8_t *)wrp_buffer_pointer(outer) + wanted->offset : NULL;
        status = wrp_buffer_wrap(r->device, start, wanted->size, release_outer_buffer, outer, buffer, &err);
    } else {
        status = wrp_alloc(r->stream, wanted->size, 0, buffer, &err);
    }
    job_require(status, "making a buffer", &err);
    r->addresses[wanted->index] = wrp_buffer_pointer(*buffer);
    heap_label(r->addresses[wanted->index], block->name);
}

static wrp_status create_object(const rig *r, case_object wanted, wrp_object **object, wrp_error *err) {
    wrp_view *views[] = {&wanted.mesh.positions, &wanted.mesh.indices, &wanted.mesh.velocities, &wanted.bvh.lowers,
                         &wanted.bvh.uppers};
    for (size_t i = 0; i < COUNT_OF(views); i++) *views[i] = rig_view(r, *views[i]);
    if (wanted.kind == OBJECT_MESH) return wrp_mesh_create(r->stream, &wanted.mesh, object, err);
    if (wanted.kind == OBJECT_BVH) return wrp_bvh_create(r->stream, &wanted.bvh, object, err);
    return wrp_hash_grid_create(r->stream, &wanted.grid, object, err);
}

static void create_objects(rig *r) {
    wrp_error err;
    r->objects = pool_take(&r->memory, r->t->objects.count, sizeof(wrp_object *));
    r->handles = pool_take(&r->memory, r->t->objects.count, sizeof *r->handles);
    for (size_t i = 0; i < r->t->objects.count; i++) {
        job_require(create_object(r, *r->t->objects.items[i], &r->objects[i], &err), "making an object", &err);
        r->handles[i] = wrp_object_handle(r->objects[i]);
    }
    EACH (slots, r->t->handle_views)
        job_require(wrp_declare_handles(rig_view(r, *slots), &err), "declaring handles", &err);
}

static const char *module_path(pool *memory, const mode_job *job, const wrp_case *t, const wrp_device *device,
                               const char *source) {
    if (job->on.kind == ON_CPU)
        return compile(memory, job->scratch, source,
                       t->options & WRP_CASE_SHARED_LIBRARY ? MODULE_LIBRARY : MODULE_OBJECT);
    cuda_build build = {job->scratch, job->on.prebuilt, wrp_device_arch(device), job->on.kind == ON_MODEL};
    const char *why,
        *path = compile_for_cuda(memory, &build, source, t->options & WRP_CASE_CUBIN ? CUDA_CUBIN : CUDA_PTX, &why);
    if (!path) job_end(VERDICT_CANNOT_RUN, "%s", why);
    return path;
}

wrp_module *load_case_module(const mode_job *job, const wrp_case *t, wrp_device *device, const char *source) {
    pool memory = {0};
    wrp_module *module;
    wrp_error err;
    wrp_module_desc desc = WRP_SIZED(wrp_module_desc, .path = module_path(&memory, job, t, device, source));
    /* A module's name must be UTF-8, and a file's need not. */
    json_t *name = json_text(stem_of(&memory, desc.path));
    desc.name = pool_format(&memory, "%s", json_string_value(name));
    json_decref(name);
    wrp_status status = wrp_module_load(device, &desc, &module, &err);
    /* A cubin that was made elsewhere suits one kind of GPU. */
    if (status == WRP_MISMATCH && job->on.prebuilt && (t->options & WRP_CASE_CUBIN)) job_skip("%s", err.message);
    job_require(status, "loading a module", &err);
    pool_free(&memory);
    return module;
}

static void create_own_memory(rig *r, size_t index) {
    const case_block *block = &r->t->blocks.items[index];
    wrp_error err;
    if (block->foreign && wrp_device_arch(r->device))
        job_require(wrp_alloc(r->stream, block->size, 0, &r->backing[index], &err), "making a buffer", &err);
    else if (block->foreign || block->role == ROLE_TEMPORARY)
        r->host[index] = heap_allocate(block->size);
}

void rig_open(rig *r, const mode_job *job, const wrp_case *t, uint64_t device_flags) {
    job_phase("while making its memory");
    *r = (rig){.t = t, .device = open_device(job, t, device_flags)};
    r->stream = wrp_device_stream(r->device);
    r->modules = pool_take(&r->memory, t->modules.count, sizeof(wrp_module *));
    r->buffers = pool_take(&r->memory, t->buffers.count, sizeof(wrp_buffer *));
    r->addresses = pool_take(&r->memory, t->buffers.count, sizeof *r->addresses);
    r->host = pool_take(&r->memory, t->blocks.count, sizeof *r->host);
    r->backing = pool_take(&r->memory, t->blocks.count, sizeof(wrp_buffer *));
    for (size_t i = 0; i < t->modules.count; i++)
        r->modules[i] = load_case_module(job, t, r->device, t->modules.items[i]);
    for (size_t i = 0; i < t->blocks.count; i++) create_own_memory(r, i);
    EACH (buffer, t->buffers)
        if (t->blocks.items[(*buffer)->block].role != ROLE_TEMPORARY) create_buffer(r, *buffer);
    put_first_contents(t, &(subject){.state = r, .put = rig_put});
    create_objects(r);
    put_first_contents(t, &(subject){.state = r, .handles = r->handles, .put = rig_put});
}

void rig_release_buffer(rig *r, size_t buffer) {
    wrp_buffer_release(r->buffers[buffer]);
    r->buffers[buffer] = NULL;
}

void rig_release_modules_and_objects(rig *r) {
    for (size_t i = 0; i < r->t->modules.count; i++) {
        wrp_module_release(r->modules[i]);
        r->modules[i] = NULL;
    }
    for (size_t i = 0; i < r->t->objects.count; i++) {
        wrp_object_release(r->objects[i]);
        r->objects[i] = NULL;
    }
}

void rig_close(rig *r) {
    rig_release_modules_and_objects(r);
    for (size_t i = 0; i < r->t->buffers.count; i++) rig_release_buffer(r, i);
    for (size_t i = 0; i < r->t->blocks.count; i++) {
        if (r->host[i]) heap_free(r->host[i], r->t->blocks.items[i].size);
        wrp_buffer_release(r->backing[i]);
    }
    wrp_device_release(r->device);
    pool_free(&r->memory);
}

static wrp_buffer *buffer_of_block(const rig *r, size_t index) {
    const case_block *block = &r->t->blocks.items[index];
    return block->foreign ? r->backing[index] : r->buffers[block->whole->index];
}

void rig_put(void *state, size_t index, const uint8_t *bytes) {
    rig *r = state;
    const case_block *block = &r->t->blocks.items[index];
    wrp_error err;
    if (block->role == ROLE_TEMPORARY) rig_release_buffer(r, block->whole->index);
    if (r->host[index])
        memcpy(r->host[index], bytes, block->size);
    else
        job_require(wrp_write(r->stream, wrp_view_of(buffer_of_block(r, index), WRP_U8), bytes, block->size, &err),
                    "writing a buffer", &err);
}

void rig_get(void *state, size_t index, uint8_t *bytes) {
    rig *r = state;
    const case_block *block = &r->t->blocks.items[index];
    wrp_buffer *buffer = buffer_of_block(r, index);
    wrp_error err;
    if (!buffer)
        memmove(bytes, r->host[index], block->size);
    else
        job_require(wrp_read(r->stream, wrp_view_of(buffer, WRP_U8), bytes, block->size, &err), "reading a buffer",
                    &err);
}
