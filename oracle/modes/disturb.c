#include "oracle/modes/disturb.h"

#include "oracle/support/heap.h"

#include <string.h>

enum {
    BYSTANDER_BYTE = 0x7b,
    MOST_PAIRS = 1 << 18
};

static wrp_buffer *allocate(const disturbance *d, uint64_t size) {
    wrp_buffer *buffer;
    wrp_error err;
    job_require(wrp_alloc(wrp_device_stream(d->device), size, 0, &buffer, &err), "allocating beside a graph", &err);
    return buffer;
}

static void take_over_freed_memory(disturbance *d) {
    wrp_error err;
    EACH (block, d->t->blocks) {
        if (!block->size) continue;
        heap_reuse_freed(true);
        wrp_buffer *bystander = *APPEND(&d->memory, d->bystanders) = allocate(d, block->size);
        heap_reuse_freed(false);
        job_require(wrp_fill_byte(wrp_device_stream(d->device), wrp_view_of(bystander, WRP_U8), BYSTANDER_BYTE, &err),
                    "filling beside a graph", &err);
    }
}

void check_bystanders(disturbance *d, const char *stage) {
    EACH (bystander, d->bystanders) {
        pool memory = {0};
        size_t size = wrp_buffer_size(*bystander);
        uint8_t *bytes = pool_take(&memory, size, 1);
        wrp_error err;
        job_require(wrp_read(wrp_device_stream(d->device), wrp_view_of(*bystander, WRP_U8), bytes, size, &err),
                    "reading beside a graph", &err);
        if (bytes[0] != BYSTANDER_BYTE || memcmp(bytes, bytes + 1, size - 1) != 0)
            job_fail_as(FAIL_STRAY_WRITE,
                        "%s: something wrote to a buffer of %zu bytes that was allocated after the capture", stage,
                        size);
        pool_free(&memory);
    }
}

/* Sorts and sums as many pairs as `user` says, in memory of its own. */
static wrp_status sort_and_scan(wrp_stream *stream, void *user, wrp_error *err) {
    int64_t count = *(const int64_t *)user;
    wrp_buffer *buffer;
    wrp_status status = wrp_alloc(stream, 4 * (uint64_t)count * sizeof(int64_t), 0, &buffer, err);
    if (status != WRP_OK) return status;
    wrp_view all = wrp_view_of(buffer, WRP_I64), front = wrp_view_slice(all, 0, 0, count, 1);
    wrp_radix_sort_desc sort =
        WRP_SIZED(wrp_radix_sort_desc, .keys = wrp_view_slice(all, 0, 0, 2 * count, 1),
                  .values = wrp_view_slice(all, 0, 2 * count, 2 * count, 1), .count = (uint64_t)count);
    status = wrp_fill_byte(stream, all, 0x9d, err);
    if (status == WRP_OK) status = wrp_scan(stream, &WRP_SIZED(wrp_scan_desc, .dst = front, .src = front), err);
    if (status == WRP_OK) status = wrp_radix_sort(stream, &sort, err);
    wrp_buffer_release(buffer);
    return status;
}

static wrp_graph *capture_and_launch(const disturbance *d, int64_t count) {
    wrp_stream *stream = wrp_device_stream(d->device);
    wrp_graph *graph;
    wrp_error err;
    job_require(wrp_capture(stream, NULL, sort_and_scan, &count, &graph, &err), "capturing beside a graph", &err);
    job_require(wrp_graph_launch(graph, NULL, &err), "launching beside a graph", &err);
    return graph;
}

/* What a device keeps for good, it has by the end of the first cycle. */
static void cycle_graphs(const disturbance *d) {
    wrp_graph_release(capture_and_launch(d, 3));
    size_t before = heap_live_bytes();
    wrp_graph_release(capture_and_launch(d, 3));
    if (heap_live_bytes() > before)
        job_fail_as(FAIL_LEAK, "%zu bytes stay allocated each time that a graph is captured, launched and released",
                    heap_live_bytes() - before);
}

static void run_larger_work(disturbance *d) {
    uint64_t largest = 0;
    EACH (block, d->t->blocks)
        if (block->size > largest) largest = block->size;
    int64_t count = (int64_t)(largest / 2 < MOST_PAIRS ? largest / 2 + 70 : MOST_PAIRS) << d->graphs.count;
    wrp_error err;
    job_require(sort_and_scan(wrp_device_stream(d->device), &count, &err), "larger work beside a graph", &err);
    wrp_graph *graph = capture_and_launch(d, count);
    *APPEND(&d->memory, d->graphs) = graph;
}

void disturb(disturbance *d) {
    /* What is loaded the second time takes the place of the first. */
    while (d->modules.count) wrp_module_release(d->modules.items[--d->modules.count]);
    EACH (source, d->t->later_modules)
        *APPEND(&d->memory, d->modules) = load_case_module(d->job, d->t, d->device, (case_module){*source, false});
    if (d->t->options & WRP_CASE_LARGER_WORK) run_larger_work(d);
    if (!(d->t->options & WRP_CASE_REUSED_MEMORY)) return;
    take_over_freed_memory(d);
    cycle_graphs(d);
}

void end_disturbance(disturbance *d) {
    EACH (bystander, d->bystanders) wrp_buffer_release(*bystander);
    EACH (module, d->modules) wrp_module_release(*module);
    EACH (graph, d->graphs) wrp_graph_release(*graph);
    pool_free(&d->memory);
}
