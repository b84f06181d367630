/* Times small kernels on a GPU, launched eagerly and from graphs.
 *
 * Usage: gpu-timing RESULTS.json, or gpu-timing --describe, which only prints the device.
 * It takes basic.ptx from $WRP_CUDA_MODULES, and the driver from $WRP_CUDA_DRIVER if that is set. */
#include "oracle/support/disk.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    KERNELS = 1000,
    SAMPLES = 15
};

static pool memory;
static wrp_error err;
static wrp_stream *stream;
static wrp_module *module;
static wrp_view counter;

static void must(wrp_status status) {
    if (status == WRP_OK) return;
    fprintf(stderr, "gpu-timing: %s\n", err.message);
    exit(status == WRP_UNAVAILABLE ? 2 : 1);
}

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

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* With no graph, the work is issued eagerly. Work that did not all run gives no figure. */
static double time_once(wrp_body work, wrp_graph *graph) {
    int32_t left = KERNELS;
    must(graph ? wrp_graph_set(graph, "counter", &left, sizeof left, &err)
               : wrp_write(stream, counter, &left, sizeof left, &err));
    double start = microseconds();
    must(graph ? wrp_graph_launch(graph, stream, &err) : work(stream, NULL, &err));
    must(wrp_stream_synchronize(stream, &err));
    double elapsed = microseconds() - start;
    must(graph ? wrp_graph_get(graph, "counter", &left, sizeof left, &err)
               : wrp_read(stream, counter, &left, sizeof left, &err));
    if (left == 0) return elapsed / KERNELS;
    fprintf(stderr, "gpu-timing: %d of %d kernels ran\n", KERNELS - left, KERNELS);
    exit(1);
}

static int by_size(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/* The three ways take turns, so that a drift in the clocks touches them alike. */
static json_t *time_three_ways(wrp_body work, const char *path) {
    wrp_graph *graphs[3] = {NULL};
    double samples[3][SAMPLES];
    must(wrp_capture_begin(stream, NULL, &err));
    must(work(stream, NULL, &err));
    must(wrp_capture_bind(stream, "counter", counter, &err));
    must(wrp_capture_end(stream, &graphs[1], &err));
    must(wrp_graph_save(graphs[1], path, NULL, &err));
    must(wrp_graph_load(wrp_stream_device(stream), path, &graphs[2], &err));
    for (size_t way = 0; way < 3; way++) time_once(work, graphs[way]);
    for (size_t i = 0; i < SAMPLES; i++)
        for (size_t way = 0; way < 3; way++) samples[way][i] = time_once(work, graphs[way]);
    for (size_t way = 0; way < 3; way++) {
        qsort(samples[way], SAMPLES, sizeof(double), by_size);
        wrp_graph_release(graphs[way]);
    }
    return json_pack("{sf sf sf}", "eager", samples[0][SAMPLES / 2], "live_graph", samples[1][SAMPLES / 2],
                     "loaded_graph", samples[2][SAMPLES / 2]);
}

static bool write_timings(wrp_device *device, const char *modules, const char *results) {
    const char *scratch = make_scratch_folder(&memory);
    if (!scratch) return false;
    const char *path = pool_format(&memory, "%s/graph", scratch);
    wrp_buffer *buffer;
    stream = wrp_device_stream(device);
    must(wrp_module_load(device, &WRP_SIZED(wrp_module_desc, .path = pool_format(&memory, "%s/basic.ptx", modules)),
                         &module, &err));
    must(wrp_alloc(stream, sizeof(int32_t), 0, &buffer, &err));
    counter = wrp_view_of(buffer, WRP_I32);
    json_t *chain_times = time_three_ways(chain, path), *loop_times = time_three_ways(loop, path);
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
