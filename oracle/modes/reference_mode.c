/* The mode `reference`. It passes if it stays inside its memory and gives the workload's known answers. */
#include "oracle/case/toolchain.h"
#include "oracle/generate/coverage.h"
#include "oracle/locate/stops.h"
#include "oracle/modes/modes.h"
#include "oracle/reference/races.h"
#include "oracle/support/isolate.h"
#include "oracle/support/text.h"

#include <string.h>

typedef struct reference_mode {
    pool memory;
    const mode_job *job;
    descriptions described;
    const wrp_case *first;
    model model;
    coverage_meter *coverage; /* or NULL */
    stop_tracer *tracer;      /* during one round, or NULL */
    bool has_stepped, changed_memory;
} reference_mode;

static void put(void *state, size_t block, const uint8_t *bytes) {
    reference_mode *mode = state;
    memcpy(mode->model.blocks[block], bytes, mode->first->blocks.items[block].size);
}

static void get(void *state, size_t block, uint8_t *bytes) {
    reference_mode *mode = state;
    memcpy(bytes, mode->model.blocks[block], mode->first->blocks.items[block].size);
}

static block_doubts doubts(void *state, pool *memory, size_t block) {
    return doubts_of(&((reference_mode *)state)->model, memory, block);
}

static void check_answers(reference_mode *mode, unsigned round, wrp_status status) {
    wrp_status wanted = WRP_OK;
    EACH (answer, mode->first->answers) {
        if (answer->round != round) continue;
        if (answer->status != WRP_OK) wanted = answer->status;
        if (!answer->bytes.size) continue;
        const case_block *block = &mode->first->blocks.items[buffer_of(answer->span.buffer)->block];
        const uint8_t *got = model_at(&mode->model, &answer->span);
        uint8_t *marks = pool_take(&mode->memory, answer->bytes.size, 1);
        if (answer->span.type == block->type)
            excuse_within(&block->tolerance, block->type, answer->bytes.data, got, answer->bytes.size, marks);
        const char *difference =
            describe_difference(&mode->memory, answer->span.type, answer->bytes.data, got, marks, answer->bytes.size);
        if (difference) wrong_answer("round %u: a known answer in '%s' is not met, %s", round, block->name, difference);
    }
    if (status != wanted && (wanted != WRP_OK || !(mode->first->options & WRP_CASE_MAY_FAIL)))
        wrong_answer("round %u: want status '%s', got '%s'", round, wrp_status_name(wanted), wrp_status_name(status));
}

static wrp_status take_step(reference_mode *mode) {
    if (mode->has_stepped) mode->model.t = describe_again(&mode->described);
    if (mode->model.t != mode->first) require_well_ordered(mode->model.t);
    mode->has_stepped = true;
    if (mode->tracer) return run_tracing_stops(mode->tracer);
    if (mode->coverage) return run_measuring_coverage(mode->coverage, &mode->model.t->step);
    return model_run(&mode->model, &mode->model.t->step);
}

static wrp_status run_round(reference_mode *mode, unsigned round) {
    const mode_job *job = mode->job;
    if (job->probes.traces_stops && job->probes.round == round)
        mode->tracer = start_tracing(&mode->model, &job->probes, job->folder);
    wrp_status status = WRP_OK;
    for (unsigned i = 0; i < mode->first->steps && status == WRP_OK; i++) status = take_step(mode);
    if (mode->tracer) finish_tracing(mode->tracer, mode->first);
    if (mode->coverage) close_coverage_round(mode->coverage);
    mode->tracer = NULL;
    return status;
}

/* By more than any mode may be off. */
static bool has_changed(pool *memory, model *m, size_t index, const uint8_t *before) {
    const case_block *block = &m->t->blocks.items[index];
    const uint8_t *unspecified = model_unspecified(m, index), *now = m->blocks[index];
    uint8_t *marks = unspecified ? pool_copy(memory, unspecified, block->size) : pool_take(memory, block->size, 1);
    excuse_within(&block->tolerance, block->type, now, before, block->size, marks);
    excuse_within(&block->gpu_tolerance, block->type, now, before, block->size, marks);
    return find_difference(WRP_U8, now, before, marks, block->size).differing;
}

static wrp_status step(void *state, int round, wrp_error *err) {
    (void)err;
    reference_mode *mode = state;
    pool memory = {0};
    const uint8_t **before = pool_take(&memory, mode->first->blocks.count, sizeof *before);
    for (size_t i = 0; i < mode->first->blocks.count; i++)
        before[i] = pool_copy(&memory, mode->model.blocks[i], mode->first->blocks.items[i].size);
    wrp_status status = run_round(mode, (unsigned)round);
    for (size_t i = 0; i < mode->first->blocks.count && !mode->changed_memory; i++)
        mode->changed_memory = has_changed(&memory, &mode->model, i, before[i]);
    pool_free(&memory);
    check_answers(mode, (unsigned)round, status);
    return status;
}

static void run_paused(void *state, const statement_list *body) {
    reference_mode *mode = state;
    if ((mode->coverage ? run_measuring_coverage(mode->coverage, body) : model_run(&mode->model, body)) != WRP_OK)
        bad_workload("work done while paused fails");
}

static void note_unvisited(const model *m, const statement_list *statements) {
    EACH (item, *statements) {
        for (size_t which = 0; which < 2; which++) {
            const statement_list *body = &(*item)->bodies[which];
            if (body->count && !model_has_run(m, body->items[0]))
                job_note("no round enters the body that starts with statement %zu, so it is not checked",
                         body->items[0]->number);
            else
                note_unvisited(m, body);
        }
    }
}

void run_reference(const void *input) {
    const mode_job *job = input;
    reference_mode mode = {.job = job};
    const wrp_case *t = mode.first = describe_first(&mode.described, job);
    require_well_ordered(t);
    model_init(&mode.model, t, job->variant);
    if (job->measures_coverage) mode.coverage = start_coverage(&mode.model);
    for (size_t i = 0; i < t->modules.count; i++)
        mode.model.libraries[i] = open_library(&mode.memory, job->scratch, t->modules.items[i].source);

    subject reference = {.state = &mode, .put = put, .get = get, .step = step, .doubts = doubts};
    put_first_contents(t, &reference);
    reference.anchors = model_make_objects(&mode.model);
    put_first_contents(t, &reference);
    each_paused_body(&t->step, run_paused, &mode);
    if (mode.coverage) close_coverage_round(mode.coverage);
    if ((t->options & WRP_CASE_WARMED_UP) && take_step(&mode) != WRP_OK)
        bad_workload("the step that warms it up fails");
    if (mode.coverage) close_coverage_round(mode.coverage);
    run_rounds(t, &reference, "before the first round", job->trace_path);
    if (!mode.changed_memory && !(t->options & WRP_CASE_IDLE))
        bad_workload(
            "it changes no memory in any round, or only within a tolerance, so a graph that did nothing would pass");
    if (mode.coverage) write_coverage(mode.coverage, job->folder);
    if (job->name) note_unvisited(&mode.model, &t->step);
    model_deinit(&mode.model);
    free_descriptions(&mode.described);
    pool_free(&mode.memory);
}
