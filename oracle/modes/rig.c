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

uint64_t flags_for_loading(const wrp_case *t) {
    return any_recorded(t, &t->step, launches_source) ? WRP_DEVICE_COMPILES : 0;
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
        status = wrp_alloc(r->stream, wanted->size, block->on_host ? WRP_ALLOC_HOST : 0, buffer, &err);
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
    r->anchors = pool_take(&r->memory, anchor_count(r->t), sizeof *r->anchors);
    for (size_t i = 0; i < r->t->objects.count; i++) {
        job_require(create_object(r, *r->t->objects.items[i], &r->objects[i], &err), "making an object", &err);
        r->anchors[i] = wrp_object_handle(r->objects[i]);
    }
}

static void declare_layouts(rig *r) {
    wrp_error err;
    EACH (block, r->t->blocks)
        r->anchors[anchor_of_block(r->t, block->whole->block)] = (uintptr_t)r->addresses[block->whole->index];
    EACH (layout, r->t->layouts) {
        wrp_view elements = rig_view(r, layout->elements);
        job_require(layout->members ? wrp_declare_layout(elements, layout->members, layout->member_count, &err)
                                    : wrp_declare_handles(elements, &err),
                    "declaring handles or pointers", &err);
    }
}

static void create_streams_and_events(rig *r) {
    wrp_error err;
    r->streams = pool_take(&r->memory, r->t->stream_count, sizeof(wrp_stream *));
    r->events = pool_take(&r->memory, r->t->event_count, sizeof(wrp_event *));
    r->streams[0] = r->stream;
    for (unsigned i = 1; i < r->t->stream_count; i++)
        job_require(wrp_stream_create(r->device, &r->streams[i], &err), "making a stream", &err);
    for (unsigned i = 0; i < r->t->event_count; i++)
        job_require(wrp_event_create(r->device, &r->events[i], &err), "making an event", &err);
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

wrp_module *load_case_module(const mode_job *job, const wrp_case *t, wrp_device *device, case_module wanted) {
    pool memory = {0};
    wrp_module *module;
    wrp_error err;
    wrp_module_desc desc =
        wanted.carries_source ? WRP_SIZED(wrp_module_desc, .path = wanted.source, .flags = WRP_MODULE_SOURCE)
                              : WRP_SIZED(wrp_module_desc, .path = module_path(&memory, job, t, device, wanted.source));
    /* A module's name must be UTF-8, and a file's need not. */
    json_t *name = json_text(stem_of(&memory, desc.path));
    desc.name = pool_format(&memory, "%s", json_string_value(name));
    json_decref(name);
    wrp_status status = wrp_module_load(device, &desc, &module, &err);
    /* A cubin that was made elsewhere suits one kind of GPU. */
    if (status == WRP_MISMATCH && !wanted.carries_source && job->on.prebuilt && (t->options & WRP_CASE_CUBIN))
        job_skip("%s", err.message);
    if (status == WRP_UNAVAILABLE && wanted.carries_source) job_end(VERDICT_CANNOT_RUN, "%s", err.message);
    job_require(status, "loading a module", &err);
    pool_free(&memory);
    return module;
}

static void create_own_memory(rig *r, size_t index) {
    const case_block *block = &r->t->blocks.items[index];
    wrp_error err;
    if (block->foreign && wrp_device_arch(r->device))
        job_require(wrp_alloc(r->stream, block->size, 0, &r->backing[index], &err), "making a buffer", &err);
    else if (block->foreign || block->is_value || block->role == ROLE_TEMPORARY)
        r->host[index] = heap_allocate(block->size);
}

void rig_open(rig *r, const mode_job *job, const wrp_case *t, uint64_t device_flags) {
    job_phase("while making its memory");
    *r = (rig){.t = t, .device = open_device(job, t, device_flags | flags_for_loading(t))};
    r->stream = wrp_device_stream(r->device);
    r->modules = pool_take(&r->memory, t->modules.count, sizeof(wrp_module *));
    r->buffers = pool_take(&r->memory, t->buffers.count, sizeof(wrp_buffer *));
    r->addresses = pool_take(&r->memory, t->buffers.count, sizeof *r->addresses);
    r->host = pool_take(&r->memory, t->blocks.count, sizeof *r->host);
    r->backing = pool_take(&r->memory, t->blocks.count, sizeof(wrp_buffer *));
    for (size_t i = 0; i < t->modules.count; i++)
        r->modules[i] = load_case_module(job, t, r->device, t->modules.items[i]);
    for (size_t i = 0; i < t->blocks.count; i++) create_own_memory(r, i);
    EACH (buffer, t->buffers) {
        const case_block *block = &t->blocks.items[(*buffer)->block];
        if (block->role != ROLE_TEMPORARY && !block->is_value) create_buffer(r, *buffer);
    }
    create_streams_and_events(r);
    put_first_contents(t, &(subject){.state = r, .put = rig_put});
    create_objects(r);
    declare_layouts(r);
    put_first_contents(t, &(subject){.state = r, .anchors = r->anchors, .put = rig_put});
}

void rig_release_buffer(rig *r, size_t buffer) {
    wrp_buffer_release(r->buffers[buffer]);
    r->buffers[buffer] = NULL;
}

void rig_release_temporaries(rig *r) {
    EACH (block, r->t->blocks)
        if (block->role == ROLE_TEMPORARY) rig_release_buffer(r, block->whole->index);
}

void rig_release_all_but_memory(rig *r) {
    if (!r->modules) return;
    for (size_t i = 0; r->children && i < r->t->children.count; i++) wrp_graph_release(r->children[i]);
    for (unsigned i = 0; i < r->t->event_count; i++) wrp_event_release(r->events[i]);
    for (unsigned i = 1; i < r->t->stream_count; i++) wrp_stream_release(r->streams[i]);
    for (size_t i = 0; i < r->t->modules.count; i++) wrp_module_release(r->modules[i]);
    for (size_t i = 0; i < r->t->objects.count; i++) wrp_object_release(r->objects[i]);
    r->modules = NULL;
}

void rig_close(rig *r) {
    rig_release_all_but_memory(r);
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

static void read_at_pointer(const rig *r, const wrp_buffer *on_host, uint8_t *bytes) {
    wrp_error err;
    job_require(wrp_stream_synchronize(r->stream, &err), "waiting for the stream", &err);
    memcpy(bytes, wrp_buffer_pointer(on_host), wrp_buffer_size(on_host));
}

void rig_get(void *state, size_t index, uint8_t *bytes) {
    rig *r = state;
    const case_block *block = &r->t->blocks.items[index];
    wrp_buffer *buffer = buffer_of_block(r, index);
    wrp_error err;
    if (!buffer)
        memmove(bytes, r->host[index], block->size);
    else if (block->on_host && block->size)
        read_at_pointer(r, buffer, bytes);
    else
        job_require(wrp_read(r->stream, wrp_view_of(buffer, WRP_U8), bytes, block->size, &err), "reading a buffer",
                    &err);
}

place rig_locate(const rig *r, wrp_graph *graph, const case_buffer *buffer) {
    wrp_buffer *probe;
    wrp_error err;
    place found;
    if (r->t->blocks.items[buffer->block].is_value) return (place){0};
    job_require(wrp_buffer_wrap(r->device, r->addresses[buffer->index], buffer->size, NULL, NULL, &probe, &err),
                "wrapping", &err);
    wrp_status status = wrp_graph_locate(graph, probe, &found.region_id, &found.offset, &err);
    wrp_buffer_release(probe);
    if (status == WRP_NOT_FOUND) return (place){0};
    job_require(status, "locating a buffer", &err);
    return found;
}
