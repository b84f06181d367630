/* Each call of the driver, and each allocation, fails in turn. The work then gives an error or the right answer, and
 * leaves nothing behind: the model ends the test for a leak or an open capture. */
#include "conformance/unit/cuda_harness.h"
#include "conformance/unit/wrpx_life.h"

#define STEP(call)                             \
    do {                                       \
        wrp_status stepped = (call);           \
        if (stepped != WRP_OK) return stepped; \
    } while (0)

enum {
    COUNTER,
    OTHER_COUNTER,
    KEYS,
    POSITIONS,
    INDICES,
    BUFFERS,
    COUNT = 70
};

typedef struct scene {
    wrp_device *device;
    wrp_stream *stream, *wrapper;
    wrp_module *module;
    wrp_buffer *buffers[BUFFERS];
    wrp_object *mesh;
    wrp_graph *live, *loaded;
} scene;

static wrp_view ints(const scene *s, int which) {
    return wrp_view_of(s->buffers[which], WRP_I32);
}

static wrp_status launch_in(const scene *s, const char *kernel, const wrp_arg *args, size_t count, wrp_error *error) {
    return wrp_launch(s->stream,
                      &WRP_SIZED(wrp_launch_desc, .module = s->module, .kernel = kernel, .extents = {1}, .args = args,
                                 .arg_count = count),
                      error);
}

/* With CUB, a checked launch and a rebound argument. */
static wrp_status turn(wrp_stream *on, void *user, wrp_error *error) {
    const scene *s = user;
    wrp_view keys = wrp_view_slice(ints(s, KEYS), 0, 0, COUNT, 1);
    STEP(wrp_scan(on, &WRP_SIZED(wrp_scan_desc, .dst = keys, .src = keys, .flags = WRP_SCAN_INCLUSIVE), error));
    STEP(launch_in(s, "take_handle", (wrp_arg[]){wrp_arg_handle(s->mesh)}, 1, error));
    return launch_in(s, "add", (wrp_arg[]){wrp_arg_array(ints(s, COUNTER)), wrp_arg_i32(-1)}, 2, error);
}

static wrp_status make_things(scene *s) {
    static const uint64_t sizes[BUFFERS] = {4, 4, COUNT * sizeof(int32_t), 12, 12};
    wrp_device_options options = cuda_options();
    options.allocator = &counting_allocator;
    STEP(wrp_device_open(&options, &s->device, &err));
    s->stream = wrp_device_stream(s->device);
    STEP(wrp_stream_wrap(s->device, NULL, &s->wrapper, &err));
    STEP(wrp_module_load(s->device, &WRP_SIZED(wrp_module_desc, .path = cuda_module("basic.ptx")), &s->module, &err));
    for (int i = 0; i < BUFFERS; i++) STEP(wrp_alloc(s->stream, sizes[i], 0, &s->buffers[i], &err));
    STEP(wrp_fill(s->stream, ints(s, OTHER_COUNTER), &(int32_t){2}, 4, &err));
    return wrp_mesh_create(s->stream,
                           &WRP_SIZED(wrp_mesh_desc, .positions = wrp_view_of(s->buffers[POSITIONS], WRP_F32),
                                      .indices = ints(s, INDICES)),
                           &s->mesh, &err);
}

static wrp_status record(wrp_stream *on, void *user, wrp_error *error) {
    const scene *s = user;
    STEP(wrp_write(on, ints(s, KEYS), (int32_t[COUNT]){1}, COUNT * sizeof(int32_t), error));
    STEP(wrp_capture_pause(on, error));
    STEP(turn(on, user, error));
    STEP(wrp_write(on, ints(s, COUNTER), &(int32_t){3}, 4, error));
    STEP(wrp_capture_resume(on, error));
    STEP(wrp_while(on, ints(s, COUNTER), turn, user, error));
    STEP(wrp_capture_bind(on, "counter", ints(s, COUNTER), error));
    return wrp_capture_bind(on, "keys", ints(s, KEYS), error);
}

/* After n scans of 1, 0, 0, ..., the third entry is n (n + 1) / 2. */
static wrp_status expect_turns(wrp_graph *graph, int32_t turns) {
    int32_t keys[COUNT];
    STEP(wrp_graph_get(graph, "keys", keys, sizeof keys, &err));
    cr_assert_eq(keys[2], turns * (turns + 1) / 2, "a failure was swallowed, and the answer is wrong");
    return WRP_OK;
}

/* A launch that is refused leaves the graph fit for the next. */
static wrp_status launch_or_try_again(wrp_graph *graph, wrp_stream *on, bool *was_repeated) {
    *was_repeated = wrp_graph_launch(graph, on, &err) != WRP_OK;
    return *was_repeated ? wrp_graph_launch(graph, on, &err) : WRP_OK;
}

/* If the first of two attempts did run, it left the second no turns. */
static wrp_status launch_and_expect(wrp_graph *graph, wrp_stream *on, int32_t turns) {
    bool was_repeated;
    int32_t keys[COUNT];
    STEP(launch_or_try_again(graph, on, &was_repeated));
    if (was_repeated) STEP(wrp_graph_get(graph, "keys", keys, sizeof keys, &err));
    return expect_turns(graph, was_repeated && !keys[2] ? 0 : turns);
}

static wrp_status play(scene *s) {
    STEP(make_things(s));
    STEP(wrp_capture(s->stream, NULL, record, s, &s->live, &err));
    STEP(wrp_graph_save(s->live, in_scratch("graph"), NULL, &err));
    STEP(launch_and_expect(s->live, NULL, 3));
    STEP(wrp_graph_rebind(s->live, "counter", ints(s, OTHER_COUNTER), &err));
    STEP(launch_and_expect(s->live, s->wrapper, 2));
    STEP(wrp_graph_load(s->device, in_scratch("graph"), &s->loaded, &err));
    STEP(launch_and_expect(s->loaded, NULL, 3));
    return wrp_graph_native(s->loaded, NULL, NULL, &err);
}

static wrp_status play_and_clear_up(void) {
    scene s = {0};
    wrp_status status = play(&s);
    wrp_graph_release(s.loaded);
    wrp_graph_release(s.live);
    wrp_object_release(s.mesh);
    for (int i = 0; i < BUFFERS; i++) wrp_buffer_release(s.buffers[i]);
    wrp_module_release(s.module);
    wrp_stream_release(s.wrapper);
    wrp_device_release(s.device);
    return status;
}

static wrp_status play_what_only_wrpx_holds(void) {
    wrp_device_options options = cuda_options();
    options.allocator = &counting_allocator;
    return live_wrpx_life(&options, cuda_module("basic.ptx"), in_scratch("graph"));
}

static void sweep(wrp_status (*play_once)(void), bool of_the_driver, bool persistent) {
    cr_assert_null(driver_table_open(&driver, cuda_options().cuda_driver));
    long blocks_before = heap.live_blocks, errors = 0, k = 1;
    for (;; k++) {
        heap.allocations = 0;
        heap.has_failed = false;
        heap.keep_failing = persistent;
        heap.fail_at = of_the_driver ? 0 : k;
        MODEL_CONTROL(wrp_model_fail_call)(of_the_driver ? (uint64_t)k : 0, persistent);
        err = (wrp_error){0};
        wrp_status status = play_once();
        cr_assert_eq(heap.live_blocks, blocks_before, "failure %ld leaks host memory", k);
        cr_assert(!MODEL_CONTROL(wrp_model_has_context)(), "failure %ld leaks the context", k);
        cr_assert(status == WRP_OK || (err.status == status && *err.message), "failure %ld has no message", k);
        cr_assert(of_the_driver || status == WRP_OK || status == WRP_NO_MEMORY, "failure %ld: %s", k, err.message);
        errors += status != WRP_OK;
        if (heap.has_failed || MODEL_CONTROL(wrp_model_has_failed)()) continue;
        OK(status);
        break;
    }
    heap.fail_at = 0;
    cr_assert(errors > k / 2, "only %ld of %ld failures gave an error", errors, k);
}

TEST(cuda_failures, each_call_of_the_driver_fails_once) {
    sweep(play_and_clear_up, true, false);
}

TEST(cuda_failures, the_driver_fails_from_each_call_on) {
    sweep(play_and_clear_up, true, true);
}

TEST(cuda_failures, each_allocation_fails_once) {
    sweep(play_and_clear_up, false, false);
}

TEST(cuda_failures, memory_runs_out_at_each_allocation) {
    sweep(play_and_clear_up, false, true);
}

TEST(cuda_failures, each_call_of_the_driver_fails_once_for_what_only_wrpx_holds) {
    sweep(play_what_only_wrpx_holds, true, false);
}

TEST(cuda_failures, each_allocation_fails_once_for_what_only_wrpx_holds) {
    sweep(play_what_only_wrpx_holds, false, false);
}
