/* Times small kernels on a GPU, launched eagerly, from our graphs, and from one captured by hand with the driver.
 *
 * Usage: gpu-timing RESULTS.json, or gpu-timing --describe, which only prints the device.
 * It takes basic.ptx from $WRP_CUDA_MODULES, and the driver from $WRP_CUDA_DRIVER if that is set. */
#include "conformance/bench/median.h"
#include "conformance/cuda-model/driver_table.h"
#include "oracle/support/clock.h"
#include "oracle/support/disk.h"
#include "wrp_kernel.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KERNELS = 1000,
    BLOCK_SIZE = 256,
    SAMPLES = 101
};

/* A rebuilt graph should take at most so many times as long as the one captured by hand. */
static const double goal = 1.05;

enum {
    EAGER,
    LIVE,
    LOADED,
    BY_HAND,
    WAYS
};

/* With neither graph, the work is issued eagerly. */
typedef struct way {
    wrp_graph *graph;
    CUgraphExec by_hand;
} way;

static pool memory;
static wrp_error err;
static wrp_stream *stream;
static wrp_module *module;
static wrp_view counter;
static driver_table driver;

static void must(wrp_status status) {
    if (status == WRP_OK) return;
    fprintf(stderr, "gpu-timing: %s\n", err.message);
    exit(status == WRP_UNAVAILABLE ? 2 : 1);
}

static void must_succeed(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS) return;
    fprintf(stderr, "gpu-timing: %s failed with %d\n", call, result);
    exit(1);
}

#define CU(call, ...) must_succeed(driver.call(__VA_ARGS__), #call)

static wrp_status count_down(wrp_stream *on, void *unused, wrp_error *error) {
    (void)unused;
    wrp_arg args[] = {wrp_arg_array(counter), wrp_arg_i32(-1)};
    return wrp_launch(
        on,
        &WRP_SIZED(wrp_launch_desc, .module = module, .kernel = "add", .extents = {1}, .args = args, .arg_count = 2),
        error);
}

static wrp_status chain(wrp_stream *on, void *unused, wrp_error *error) {
    wrp_status status = WRP_OK;
    for (int i = 0; i < KERNELS && status == WRP_OK; i++) status = count_down(on, unused, error);
    return status;
}

static wrp_status loop(wrp_stream *on, void *unused, wrp_error *error) {
    return wrp_while(on, counter, count_down, unused, error);
}

/* The same chain, as a CUDA programmer would capture it. */
static CUgraphExec capture_chain_by_hand(CUmodule code) {
    struct {
        int32_t extents[1];
        uint64_t thread_count, repeat;
    } bounds = {{1}, 1, 1};
    wrp_array target = {.data = wrp_buffer_pointer(counter.buffer), .shape = {1}, .strides = {4}, .rank = 1};
    void *parameters[] = {&bounds, &target, &(int32_t){-1}};
    CUstream native = wrp_stream_native(stream);
    CUfunction add;
    CUgraph graph;
    CUgraphExec executable;
    CU(cuModuleGetFunction, &add, code, "add_cuda_kernel_forward");
    CU(cuStreamBeginCapture, native, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    for (int i = 0; i < KERNELS; i++) CU(cuLaunchKernel, add, 1, 1, 1, BLOCK_SIZE, 1, 1, 0, native, parameters, NULL);
    CU(cuStreamEndCapture, native, &graph);
    CU(cuGraphInstantiateWithFlags, &executable, graph, 0);
    CU(cuGraphDestroy, graph);
    return executable;
}

/* Work that did not all run gives no figure. */
static double time_once(wrp_body work, way how) {
    int32_t left = KERNELS;
    CUstream native = wrp_stream_native(stream);
    must(how.graph ? wrp_graph_set(how.graph, "counter", &left, sizeof left, &err)
                   : wrp_write(stream, counter, &left, sizeof left, &err));
    must(wrp_stream_synchronize(stream, &err));
    double start = seconds_now();
    if (how.by_hand) {
        CU(cuGraphLaunch, how.by_hand, native);
        CU(cuStreamSynchronize, native);
    } else {
        must(how.graph ? wrp_graph_launch(how.graph, stream, &err) : work(stream, NULL, &err));
        must(wrp_stream_synchronize(stream, &err));
    }
    double elapsed = seconds_now() - start;
    must(how.graph ? wrp_graph_get(how.graph, "counter", &left, sizeof left, &err)
                   : wrp_read(stream, counter, &left, sizeof left, &err));
    if (left == 0) return 1e6 * elapsed / KERNELS;
    fprintf(stderr, "gpu-timing: %d of %d kernels ran\n", KERNELS - left, KERNELS);
    exit(1);
}

/* The ways take turns, so that a drift in the clocks touches them alike. `by_hand` may be NULL. */
static json_t *time_each_way(wrp_body work, const char *path, CUgraphExec by_hand) {
    static const char *const names[WAYS] = {"eager", "live_graph", "loaded_graph", "graph_by_hand"};
    way ways[WAYS] = {[BY_HAND].by_hand = by_hand};
    size_t way_count = by_hand ? WAYS : BY_HAND;
    double samples[WAYS][SAMPLES], medians[WAYS];
    must(wrp_capture_begin(stream, NULL, &err));
    must(work(stream, NULL, &err));
    must(wrp_capture_bind(stream, "counter", counter, &err));
    must(wrp_capture_end(stream, &ways[LIVE].graph, &err));
    must(wrp_graph_save(ways[LIVE].graph, path, NULL, &err));
    must(wrp_graph_load(wrp_stream_device(stream), path, &ways[LOADED].graph, &err));
    for (size_t which = 0; which < way_count; which++) time_once(work, ways[which]);
    for (size_t i = 0; i < SAMPLES; i++)
        for (size_t which = 0; which < way_count; which++) samples[which][i] = time_once(work, ways[which]);
    json_t *times = json_object();
    for (size_t which = 0; which < way_count; which++) {
        medians[which] = median_of(samples[which], SAMPLES);
        json_object_set_new(times, names[which], json_real(medians[which]));
        wrp_graph_release(ways[which].graph);
    }
    json_object_set_new(times, "eager_over_loaded", json_real(medians[EAGER] / medians[LOADED]));
    if (!by_hand) return times;
    double ratio = medians[LOADED] / medians[BY_HAND];
    json_object_set_new(times, "loaded_over_by_hand", json_real(ratio));
    if (!strstr(wrp_device_description(wrp_stream_device(stream)), "wrp driver model"))
        json_object_update_new(times, json_pack("{sf sb}", "goal", goal, "goal_is_met", ratio <= goal));
    return times;
}

static json_t *time_chain(const char *ptx_path, const char *path) {
    const char *driver_path = getenv("WRP_CUDA_DRIVER");
    const char *missing = driver_table_open(&driver, driver_path ? driver_path : "libcuda.so.1");
    wrp_bytes ptx;
    if (missing || !read_file(&memory, ptx_path, &ptx)) {
        fprintf(stderr, "gpu-timing: cannot get %s\n", missing ? missing : ptx_path);
        exit(2);
    }
    CUcontext context;
    CUmodule code;
    CU(cuDevicePrimaryCtxRetain, &context, 0);
    CU(cuCtxPushCurrent, context);
    CU(cuModuleLoadDataEx, &code, ptx.data, 0, NULL, NULL);
    CUgraphExec by_hand = capture_chain_by_hand(code);
    json_t *times = time_each_way(chain, path, by_hand);
    CU(cuGraphExecDestroy, by_hand);
    CU(cuModuleUnload, code);
    CU(cuCtxPopCurrent, &context);
    CU(cuDevicePrimaryCtxRelease, 0);
    return times;
}

static bool write_timings(wrp_device *device, const char *modules, const char *results) {
    const char *scratch = make_scratch_folder(&memory);
    if (!scratch) return false;
    const char *path = pool_format(&memory, "%s/graph", scratch),
               *ptx_path = pool_format(&memory, "%s/basic.ptx", modules);
    wrp_buffer *buffer;
    stream = wrp_device_stream(device);
    must(wrp_module_load(device, &WRP_SIZED(wrp_module_desc, .path = ptx_path), &module, &err));
    must(wrp_alloc(stream, sizeof(int32_t), 0, &buffer, &err));
    counter = wrp_view_of(buffer, WRP_I32);
    json_t *chain_times = time_chain(ptx_path, path), *loop_times = time_each_way(loop, path, NULL);
    json_t *report = json_pack("{ss ss si si so so}", "device", wrp_device_description(device), "unit",
                               "median microseconds for each one-thread kernel, by the host's clock", "kernels",
                               KERNELS, "samples", SAMPLES, "chain", chain_times, "while_loop", loop_times);
    remove_folder(scratch);
    wrp_buffer_release(buffer);
    wrp_module_release(module);
    bool written = json_dump_file(report, results, JSON_INDENT(1) | JSON_REAL_PRECISION(4)) == 0;
    json_decref(report);
    return written;
}

int main(int argc, char **argv) {
    const char *modules = getenv("WRP_CUDA_MODULES");
    if (argc != 2 || !modules) {
        fputs("usage: WRP_CUDA_MODULES=FOLDER gpu-timing RESULTS.json | --describe\n", stderr);
        return 2;
    }
    wrp_device *device;
    must(wrp_device_open(&WRP_SIZED(wrp_device_options, .name = "cuda", .cuda_driver = getenv("WRP_CUDA_DRIVER")),
                         &device, &err));
    bool done = strcmp(argv[1], "--describe") == 0 ? puts(wrp_device_description(device)) >= 0
                                                   : write_timings(device, modules, argv[1]);
    if (!done) perror(argv[1]);
    wrp_device_release(device);
    return done ? 0 : 2;
}
