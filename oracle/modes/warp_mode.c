/* The second half of the mode `warp-loaded`. Warp runs the exposed copy, whose memory is traced. In another process it
 * runs the untouched file, whose bindings must show the same. */
#include "oracle/case/contents.h"
#include "oracle/modes/chart.h"
#include "oracle/modes/exposed_copy.h"
#include "oracle/modes/format.h"
#include "oracle/modes/modes.h"
#include "oracle/modes/warp_faults.h"
#include "oracle/modes/warp_session.h"
#include "oracle/support/text.h"

#include <inttypes.h>
#include <string.h>

#define WARP_LOOP_TURNS (UINT64_C(1) << 24)
#define WARP_RUNAWAY_WORDS "WHILE exceeded"

typedef struct warp_run {
    pool memory;
    const wrp_case *t;
    chart chart;
    exposed_copy copy;
    warp_session exposed, untouched;
    bool is_in_step; /* the untouched file has had every input so far */
    trace reference;
    unsigned unasked_rounds;
    const char *why_unasked; /* the first of them */
} warp_run;

static void require(const char *error, const char *what, const char *name) {
    if (error) job_fail_as(FAIL_REFUSAL, "Warp cannot %s '%s', %s: %s", what, name, job_present_phase(), error);
}

/* Warp refuses them, and they have no bytes to compare. */
static bool is_left_alone(const warp_run *run, size_t size) {
    return !size && !(run->t->options & WRP_CASE_EMPTY_BINDINGS);
}

static void set_binding(warp_run *run, warp_session *in, const char *name, const uint8_t *bytes, size_t size) {
    if (!is_left_alone(run, size)) require(warp_set(in, name, bytes, size), "set", name);
}

static void get_binding(warp_run *run, warp_session *in, const char *name, uint8_t *bytes, size_t size) {
    if (!is_left_alone(run, size)) require(warp_get(in, name, bytes, size), "get", name);
}

static const exposed_region *region_holding(const warp_run *run, place at, uint64_t size) {
    EACH (region, run->copy.regions)
        if (region->id == at.region_id && at.offset + size <= region->size) return region;
    wrong_answer("the file lacks some of its graph's region %" PRIu64, at.region_id);
}

/* Returns whether any region holds part of the block. Warp moves only whole regions. */
static bool move_pieces(warp_run *run, size_t block, uint8_t *bytes, bool into_warp) {
    uint8_t *outside = run->chart.contents[block];
    memmove(into_warp ? outside : bytes, into_warp ? bytes : outside, run->t->blocks.items[block].size);
    bool is_held = false;
    EACH (item, run->t->buffers) {
        const case_buffer *piece = *item;
        place at = run->chart.places[piece->index];
        if (piece->block != block || !at.region_id || !piece->size) continue;
        const exposed_region *region = region_holding(run, at, piece->size);
        pool memory = {0};
        uint8_t *whole = pool_take(&memory, region->size, 1);
        get_binding(run, &run->exposed, region->binding, whole, region->size);
        if (into_warp) {
            memcpy(whole + at.offset, bytes + piece->offset, piece->size);
            set_binding(run, &run->exposed, region->binding, whole, region->size);
        } else {
            memcpy(bytes + piece->offset, whole + at.offset, piece->size);
        }
        pool_free(&memory);
        is_held = true;
    }
    return is_held;
}

static bool has_live_handle(const warp_run *run, size_t block, const uint8_t *bytes) {
    EACH (slot, run->t->slots)
        if (slot->block == block && memcmp(bytes + slot->offset, &(uint64_t){0}, sizeof(uint64_t)) != 0) return true;
    return false;
}

static void put(void *state, size_t index, const uint8_t *bytes) {
    warp_run *run = state;
    const case_block *block = &run->t->blocks.items[index];
    if (!block->bound) {
        /* A temporary gets only poison, which nothing may read. */
        if (move_pieces(run, index, (uint8_t *)bytes, true) && block->role != ROLE_TEMPORARY) run->is_in_step = false;
        return;
    }
    set_binding(run, &run->exposed, block->name, bytes, block->size);
    /* The other process has other handles. */
    if (has_live_handle(run, index, bytes)) run->is_in_step = false;
    if (run->is_in_step) set_binding(run, &run->untouched, block->name, bytes, block->size);
}

static void get(void *state, size_t index, uint8_t *bytes) {
    warp_run *run = state;
    const case_block *block = &run->t->blocks.items[index];
    if (block->bound)
        get_binding(run, &run->exposed, block->name, bytes, block->size);
    else
        move_pieces(run, index, bytes, false);
}

static piece_list pieces(void *state, pool *memory, size_t block) {
    const warp_run *run = state;
    return chart_pieces(memory, run->t, &run->chart, block);
}

/* Warp takes over the reference's memory, so that the later rounds can still be compared. */
static wrp_status pass_over(warp_run *run, const traced_stage *after, const char *why) {
    if (!run->unasked_rounds++) run->why_unasked = why;
    /* A run with probes has more blocks, which go after these. */
    EACH (block, after->blocks) {
        if (block->index >= run->t->blocks.count || block->size != run->t->blocks.items[block->index].size) continue;
        uint8_t *bytes = pool_copy(&run->memory, block->bytes, block->size);
        exchange_anchors(run->t, block->index, bytes, traced_anchors(&run->memory, run->t), run->chart.anchors);
        put(run, block->index, bytes);
    }
    return (wrp_status)after->code;
}

static const char *launch(const warp_run *run, warp_session *in) {
    const char *error = NULL;
    for (unsigned i = 0; i < run->t->steps && !error; i++) error = warp_launch(in);
    return error;
}

static wrp_status step(void *state, int round, wrp_error *err) {
    static const char other_limit[] = "Warp's limit on a loop's turns cannot be changed";
    warp_run *run = state;
    if ((size_t)round + 1 >= run->reference.count) wrong_answer("it has more rounds than the reference");
    const traced_stage *after = &run->reference.items[round + 1];
    uint64_t limit = run->t->loop_turns ? run->t->loop_turns : WARP_LOOP_TURNS;
    if (after->code == WRP_RUNAWAY_LOOP && limit != WARP_LOOP_TURNS) return pass_over(run, after, other_limit);
    if (after->code != WRP_OK && after->code != WRP_RUNAWAY_LOOP)
        return pass_over(run, after, "Warp does not check indices, so it cannot run a round that must fail");

    const char *error = launch(run, &run->exposed);
    if (!error && run->is_in_step) require(launch(run, &run->untouched), "launch", "the untouched file");
    if (!error) return WRP_OK;
    run->is_in_step = false;
    bool is_runaway = strstr(error, WARP_RUNAWAY_WORDS);
    if (is_runaway && limit > WARP_LOOP_TURNS) return pass_over(run, after, other_limit);
    snprintf(err->message, sizeof err->message, "%s", error);
    return is_runaway ? WRP_RUNAWAY_LOOP : WRP_RUN_FAILED;
}

/* `wanted` is the block that holds the binding's span. Each process has handles of its own. */
static void check_binding(warp_run *run, warp_session *in, const char *name, size_t block, const uint8_t *wanted,
                          traced_piece span) {
    pool memory = {0};
    size_t block_size = run->t->blocks.items[block].size;
    uint8_t *got = pool_copy(&memory, wanted, block_size), *is_handle = pool_take(&memory, block_size, 1);
    get_binding(run, in, name, got + span.offset, span.size);
    EACH (slot, run->t->slots)
        if (slot->block == block && in == &run->untouched) memset(is_handle + slot->offset, 1, sizeof(uint64_t));
    const char *difference = describe_difference(&memory, WRP_U8, wanted, got, is_handle, block_size);
    if (difference)
        wrong_answer("%s: binding '%s' of the %s does not show the memory that it names, %s", job_present_phase(), name,
                     in == &run->untouched ? "untouched file" : "file", difference);
    pool_free(&memory);
}

static void inspect(void *state, const char *stage, uint8_t *const *contents) {
    warp_run *run = state;
    (void)stage;
    for (size_t i = 0; run->is_in_step && i < run->t->blocks.count; i++) {
        const case_block *block = &run->t->blocks.items[i];
        if (block->bound)
            check_binding(run, &run->untouched, block->name, i, contents[i], (traced_piece){.size = block->size});
    }
    EACH (binding, run->t->bindings) {
        const case_buffer *buffer = buffer_of(binding->view.buffer);
        check_binding(
            run, run->is_in_step ? &run->untouched : &run->exposed, binding->name, buffer->block,
            contents[buffer->block],
            (traced_piece){.offset = buffer->offset + binding->view.offset, .size = span_size(&binding->view)});
    }
}

static _Noreturn void expect_refused(warp_run *run, const char *path) {
    if (!warp_load(&run->untouched, &run->memory, path)) wrong_answer("Warp loads a file in the format WRPX");
    job_skip("format 15 cannot hold the graph, and Warp refuses its WRPX file, as it must");
}

static void learn_handles(warp_run *run) {
    const exposed_region *region = &run->copy.handles;
    uint64_t *handles = pool_take(&run->memory, region->size, 1);
    if (region->size) require(warp_get(&run->exposed, region->binding, handles, region->size), "get", "its handles");
    chart_learn_anchors(&run->memory, run->t, &run->chart, handles, region->size / sizeof *handles, NULL);
}

void run_in_warp(const void *input) {
    const mode_job *job = input;
    descriptions described;
    warp_run run = {.t = describe_first(&described, job), .is_in_step = true};
    const char *path = pool_format(&run.memory, "%s/graph.wrp", job->folder);
    job_phase("while loading");
    bool is_wrpx = check_format(&run.memory, job, run.t);
    if (is_wrpx) expect_refused(&run, path);
    if (!trace_read(&run.memory, job->reference_path, &run.reference)) job_fail("the reference's trace is missing");
    run.chart = chart_read(&run.memory, job->folder, run.t);
    run.copy = write_exposed_copy(&run.memory, job->folder);

    announce_warp_fault(&run.memory, job->folder, run.t);
    require(warp_load(&run.untouched, &run.memory, path), "load", "graph.wrp");
    require(warp_load(&run.exposed, &run.memory, run.copy.path), "load", "exposed.wrp");
    learn_handles(&run);
    run_rounds(run.t,
               &(subject){.state = &run,
                          .anchors = run.chart.anchors,
                          .put = put,
                          .get = get,
                          .step = step,
                          .pieces = pieces,
                          .inspect = inspect},
               "after the load", job->trace_path);
    unsigned rounds = case_round_count(run.t);
    if (run.unasked_rounds)
        job_skip("%s: it ran %u of %u rounds, and gave the same bytes", run.why_unasked, rounds - run.unasked_rounds,
                 rounds);
    free_descriptions(&described);
    pool_free(&run.memory);
}
