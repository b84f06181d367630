#include "oracle/modes/graph_rounds.h"

#include "oracle/case/contents.h"
#include "oracle/modes/bindings.h"
#include "oracle/modes/disturb.h"
#include "oracle/modes/race_checks.h"
#include "oracle/support/heap.h"
#include "oracle/support/isolate.h"
#include "oracle/support/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

enum {
    MOST_PADDING = 7,
    MARGIN = 24 /* on each side of a rebound block, in its buffer */
};

/* The two buffers that a rebound block alternates between. */
typedef struct alternates {
    wrp_buffer *buffers[2];
    wrp_buffer *bound; /* NULL before the first round */
} alternates;

typedef struct graph_run {
    pool memory;
    const wrp_case *t;
    wrp_stream *stream;
    wrp_graph *graph;
    const chart *chart;
    rig *live;
    alternates *rebound;
    disturbance others;
    bool is_on_cpu;
    int round;
} graph_run;

/* A parent may read a child's temporary before the child runs, so it keeps the contents. */
static bool is_size_only(const wrp_case *t, const case_block *block) {
    return block->role == ROLE_TEMPORARY && (!block->is_allocated_by_child || t->is_flattened);
}

/* A region may hold nothing that the comparison would miss, and what aliased before must alias still. */
static void check_regions(graph_run *run) {
    for (size_t i = 0; i < wrp_graph_region_count(run->graph); i++) {
        wrp_region_info region = WRP_SIZED(wrp_region_info, .id = 0);
        wrp_error err;
        job_require(wrp_graph_region(run->graph, i, &region, &err), "listing regions", &err);
        uint8_t *covered = pool_take(&run->memory, region.size + 1, 1);
        const case_buffer *first = NULL;
        EACH (item, run->t->buffers) {
            const case_buffer *buffer = *item;
            place at = run->chart->places[buffer->index];
            if (at.region_id != region.id) continue;
            if (!first) first = buffer;
            const case_block *block = &run->t->blocks.items[buffer->block];
            if (buffer->block != first->block || at.offset + buffer->size > region.size ||
                at.offset - buffer->offset != run->chart->places[first->index].offset - first->offset)
                wrong_answer("region %" PRIu64 " does not hold '%s' as it lies in memory", region.id, block->name);
            if (region.size_only != is_size_only(run->t, block))
                wrong_answer("the region of '%s' is %ssize-only", block->name, region.size_only ? "" : "not ");
            if (!buffer->wrapped && region.on_host != block->on_host)
                wrong_answer("the region of '%s' is %son the host", block->name, region.on_host ? "" : "not ");
            memset(covered + at.offset, 1, buffer->size);
        }
        size_t padding = 0;
        while (padding < region.size && !covered[padding]) padding++;
        if (!first || padding > MOST_PADDING || memchr(covered + padding, 0, region.size - padding))
            wrong_answer("region %" PRIu64 " (%" PRIu64 " bytes) holds memory that is not the workload's", region.id,
                         region.size);
    }
}

typedef enum direction {
    INTO_GRAPH,
    OUT_OF_GRAPH
} direction;

static wrp_status move_pieces(const graph_run *run, size_t block, uint8_t *bytes, direction way, wrp_error *err) {
    uint8_t *outside = run->chart->contents[block];
    memmove(way == INTO_GRAPH ? outside : bytes, way == INTO_GRAPH ? bytes : outside, run->t->blocks.items[block].size);
    wrp_status status = WRP_OK;
    EACH (item, run->t->buffers) {
        const case_buffer *piece = *item;
        place at = run->chart->places[piece->index];
        if (piece->block != block || !at.region_id || status != WRP_OK) continue;
        status = way == INTO_GRAPH
                     ? wrp_graph_write(run->graph, at.region_id, at.offset, bytes + piece->offset, piece->size, err)
                     : wrp_graph_read(run->graph, at.region_id, at.offset, bytes + piece->offset, piece->size, err);
    }
    return status;
}

/* Reaches a block as its user would: through the caller's own memory if there is any, else by name, else by region. */
static void move_block(const graph_run *run, size_t index, uint8_t *bytes, direction way) {
    const case_block *block = &run->t->blocks.items[index];
    wrp_buffer *buffer = run->rebound[index].bound;
    uint64_t offset = buffer ? MARGIN : 0;
    if (!buffer && run->live) buffer = run->live->buffers[block->whole->index];
    wrp_error err;
    wrp_status status = WRP_OK;
    if (run->live && block->foreign && way == INTO_GRAPH)
        rig_put(run->live, index, bytes);
    else if (run->live && (block->foreign || (block->on_host && buffer && way == OUT_OF_GRAPH)))
        rig_get(run->live, index, bytes);
    else if (buffer)
        status = way == INTO_GRAPH
                     ? wrp_write(run->stream, wrp_view_bytes(buffer, offset, block->size), bytes, block->size, &err)
                     : wrp_read(run->stream, wrp_view_bytes(buffer, offset, block->size), bytes, block->size, &err);
    else if (block->bound)
        status = way == INTO_GRAPH ? wrp_graph_set(run->graph, block->name, bytes, block->size, &err)
                                   : wrp_graph_get(run->graph, block->name, bytes, block->size, &err);
    else
        status = move_pieces(run, index, bytes, way, &err);
    job_require(status, block->name, &err);
}

static void put(void *run, size_t block, const uint8_t *bytes) {
    move_block(run, block, (uint8_t *)bytes, INTO_GRAPH);
}

static void get(void *run, size_t block, uint8_t *bytes) {
    move_block(run, block, bytes, OUT_OF_GRAPH);
}

static piece_list pieces(void *state, pool *memory, size_t block) {
    const graph_run *run = state;
    return chart_pieces(memory, run->t, run->chart, block);
}

/* The contents move to the other buffer, and the one left behind is poisoned. */
static void rebind(graph_run *run, size_t index) {
    const case_block *block = &run->t->blocks.items[index];
    alternates *pair = &run->rebound[index];
    uint8_t *contents = pool_take(&run->memory, block->size, 1), *spoilt = pool_take(&run->memory, block->size, 1);
    wrp_error err;
    get(run, index, contents);
    poison(spoilt, block->size, run->round);
    put(run, index, spoilt);
    wrp_buffer **next = &pair->buffers[run->round % 2];
    if (!*next)
        job_require(wrp_alloc(run->stream, MARGIN + block->size + MARGIN, 0, next, &err), "making a buffer", &err);
    wrp_view middle = wrp_view_retype(wrp_view_bytes(*next, MARGIN, block->size), block->type, 1);
    job_require(wrp_graph_rebind(run->graph, block->name, middle, &err), "rebinding", &err);
    pair->bound = *next;
    put(run, index, contents);
}

typedef struct launch_call {
    wrp_graph *graph;
    unsigned count;
    wrp_error *err;
    wrp_status status;
    size_t allocations;
} launch_call;

static void *launch_and_release(void *user) {
    launch_call *call = user;
    size_t before = heap_allocation_count();
    for (unsigned i = 0; i < call->count && call->status == WRP_OK; i++)
        call->status = wrp_graph_launch(call->graph, NULL, call->err);
    call->allocations = heap_allocation_count() - before;
    wrp_graph_release(call->graph);
    return NULL;
}

/* The order of the calls comes second, so that state has already been through another. */
static uint64_t order_for(const graph_run *run, int round) {
    return round < 2 ? (uint64_t)!round : 2 + (run->t->seed >> 8) + (uint64_t)round;
}

static wrp_status step(void *state, int round, wrp_error *err) {
    graph_run *run = state;
    run->round = round;
    /* Some engines do their preparing at the first launch. */
    if (round == 0 || round == 2) disturb(&run->others);
    for (size_t i = 0; i < run->t->blocks.count; i++)
        if (run->t->blocks.items[i].rebound) rebind(run, i);
    if (round == 1)
        check_changing_views(run->t, run->graph, run->stream, &(subject){.state = run, .put = put, .get = get});
    if (run->t->event_count) wrp_graph_set_order(run->graph, order_for(run, round));
    launch_call call = {wrp_graph_retain(run->graph), run->t->steps, err, WRP_OK, 0};
    pthread_t thread;
    if (!(run->t->options & WRP_CASE_BUSY_PROCESS))
        launch_and_release(&call);
    else if (pthread_create(&thread, NULL, launch_and_release, &call) != 0 || pthread_join(thread, NULL) != 0)
        job_fail("cannot run a thread");
    if (call.allocations && run->is_on_cpu)
        wrong_answer("round %d: the launch made %zu allocations", round, call.allocations);
    uint64_t builds = wrp_graph_builds(run->graph);
    if (builds != 1) wrong_answer("round %d: the graph has been built %" PRIu64 " times", round, builds);
    return await_expected_failure(run->t, run->stream, round, call.status, err);
}

static void check_left_behind(graph_run *run, const char *stage, const case_block *block, const alternates *pair) {
    wrp_buffer *left = pair->buffers[(run->round + 1) % 2];
    size_t size = MARGIN + block->size + MARGIN;
    uint8_t *wanted = pool_take(&run->memory, size, 1), *got = pool_take(&run->memory, size, 1);
    void *pointer;
    wrp_error err;
    job_require(wrp_graph_pointer(run->graph, block->name, &pointer, NULL, &err), "asking for a pointer", &err);
    if (pointer != (uint8_t *)wrp_buffer_pointer(pair->bound) + MARGIN)
        wrong_answer("%s: '%s' does not point at its new buffer", stage, block->name);
    if (!left) return;
    poison(wanted + MARGIN, block->size, run->round);
    job_require(wrp_read(run->stream, wrp_view_of(left, WRP_U8), got, size, &err), "reading a buffer", &err);
    if (memcmp(wanted, got, size) != 0)
        wrong_answer("%s: the buffer that '%s' had before was written, or its margins were", stage, block->name);
}

/* The get that filled `contents` has waited for the launch. */
static void check_on_host(const graph_run *run, const char *stage, const case_block *block, const uint8_t *contents) {
    place at = run->chart->places[block->whole->index];
    if (!at.region_id || !block->size) return;
    const uint8_t *start = region_with_id(run->graph, at.region_id).pointer;
    if (memcmp(start + at.offset, contents, block->size) != 0)
        wrong_answer("%s: the host does not see '%s' at its region's pointer", stage, block->name);
}

static void inspect(void *state, const char *stage, uint8_t *const *contents) {
    graph_run *run = state;
    check_bystanders(&run->others, stage);
    check_binding_contents(run->t, run->graph, stage, contents);
    for (size_t i = 0; i < run->t->blocks.count; i++) {
        const case_block *block = &run->t->blocks.items[i];
        if (block->on_host) check_on_host(run, stage, block, contents[i]);
        if (run->rebound[i].bound) check_left_behind(run, stage, block, &run->rebound[i]);
    }
}

/* A file must hold the memory that the graph has now, wherever its bindings have been pointed. */
static void check_late_save(graph_run *run, const mode_job *job, wrp_device *device) {
    const char *path = pool_format(&run->memory, "%s/late.wrp", job->folder);
    wrp_graph *loaded;
    wrp_error err;
    job_require(wrp_graph_save(run->graph, path, save_options(job), &err), "saving after the last round", &err);
    job_require(wrp_graph_load(device, path, &loaded, &err), "loading what was saved after the last round", &err);
    for (size_t i = 0; i < wrp_graph_region_count(run->graph); i++) {
        wrp_region_info region = WRP_SIZED(wrp_region_info, .id = 0);
        job_require(wrp_graph_region(run->graph, i, &region, &err), "listing regions", &err);
        if (region.size_only) continue;
        uint8_t *want = pool_take(&run->memory, region.size, 1), *got = pool_take(&run->memory, region.size, 1);
        job_require(wrp_graph_read(run->graph, region.id, 0, want, region.size, &err), "reading a region", &err);
        job_require(wrp_graph_read(loaded, region.id, 0, got, region.size, &err), "reading a region", &err);
        const char *difference = describe_difference(&run->memory, WRP_U8, want, got, NULL, region.size);
        if (difference)
            wrong_answer("a file saved after the last round differs from its graph in region %" PRIu64 ", %s",
                         region.id, difference);
    }
    wrp_graph_release(loaded);
}

void run_graph_rounds(const mode_job *job, const wrp_case *t, wrp_device *device, wrp_graph *graph, const chart *memory,
                      rig *live) {
    graph_run run = {.t = t, .stream = wrp_device_stream(device), .graph = graph, .chart = memory, .live = live};
    run.is_on_cpu = job->on.kind == ON_CPU;
    run.rebound = pool_take(&run.memory, t->blocks.count, sizeof *run.rebound);
    run.others = (disturbance){.job = job, .t = t, .device = device};
    check_regions(&run);
    check_binding_names(t, graph);
    if (t->event_count) expect_races_in_graph(graph, WRP_OK, "the graph");
    run_rounds(t,
               &(subject){.state = &run,
                          .anchors = memory->anchors,
                          .put = put,
                          .get = get,
                          .step = step,
                          .pieces = pieces,
                          .inspect = inspect},
               live ? "after the capture" : "after the load", job->trace_path);
    /* Handles and pointers differ after a load. */
    if (!live && (t->options & WRP_CASE_WARMED_UP) && !t->slots.count) check_late_save(&run, job, device);
    end_disturbance(&run.others);
    for (size_t i = 0; i < t->blocks.count; i++)
        for (size_t which = 0; which < 2; which++) wrp_buffer_release(run.rebound[i].buffers[which]);
    pool_free(&run.memory);
}
