#include "oracle/case/case.h"

#include "oracle/support/isolate.h"

#include <stdlib.h>
#include <string.h>

static bool case_may_fail(const wrp_case *t) {
    EACH (answer, t->answers)
        if (answer->status != WRP_OK) return true;
    return t->options & WRP_CASE_MAY_FAIL;
}

static void check_blocks(const wrp_case *t) {
    bool has_memory = false;
    EACH (block, t->blocks) {
        has_memory |= block->size != 0;
        if (block->foreign + block->rebound + block->on_host + block->is_value > 1)
            bad_workload("'%s' can be only one of foreign, rebound, on the host and a named value", block->name);
        if (block->is_target && (block->foreign || block->rebound || block->is_value))
            bad_workload("a pointer leads into '%s', which is foreign, rebound or a named value", block->name);
    }
    if (!has_memory) bad_workload("it declares no memory, so there is nothing to compare");
}

wrp_case *case_describe(const workload *subject) {
    pool memory = {0};
    wrp_case *t = pool_take(&memory, 1, sizeof *t);
    *t = (wrp_case){
        .memory = memory, .source = subject->source, .fewest_rounds = FEWEST_ROUNDS, .steps = 1, .seed = subject->seed};
    t->stream_count = 1;
    APPEND(&t->memory, t->modules)->source = subject->source;
    APPEND(&t->memory, t->open)->statements = &t->step;
    if (subject->describe) subject->describe(t);
    if (t->open.count != 1) bad_workload("it left a block by break, return or goto");
    if (subject->add) subject->add(t, subject->addition);
    /* A GPU goes on to the next launch before anyone hears that one has failed. */
    if (t->steps > 1 && case_may_fail(t)) bad_workload("a round of several steps cannot be one that fails");
    check_blocks(t);
    case_check_children(t);
    return t;
}

wrp_case *case_describe_again(const workload *subject, const wrp_case *first) {
    wrp_case *t = case_describe(subject);
    bool same = t->blocks.count == first->blocks.count && t->buffers.count == first->buffers.count &&
                t->modules.count == first->modules.count && t->objects.count == first->objects.count &&
                t->stream_count == first->stream_count && t->event_count == first->event_count;
    for (size_t i = 0; same && i < t->buffers.count; i++) {
        const case_buffer *now = t->buffers.items[i], *before = first->buffers.items[i];
        same = now->block == before->block && now->offset == before->offset && now->size == before->size &&
               t->blocks.items[now->block].role == first->blocks.items[now->block].role;
    }
    for (size_t i = 0; same && i < t->modules.count; i++)
        same = !strcmp(t->modules.items[i].source, first->modules.items[i].source);
    if (!same) bad_workload("it declares other memory, objects, modules or streams each time it is called");
    return t;
}

void case_free(wrp_case *t) {
    pool memory = t->memory;
    pool_free(&memory);
}

unsigned case_round_count(const wrp_case *t) {
    uint64_t rounds = t->fewest_rounds;
    EACH (block, t->blocks)
        if (block->role == ROLE_INPUT && block->size && block->images.size / block->size > rounds)
            rounds = block->images.size / block->size;
    /* No known answer may go unchecked. */
    EACH (answer, t->answers)
        if (answer->round >= rounds) rounds = answer->round + 1ULL;
    return (unsigned)rounds;
}

static void check_inside(const wrp_case *t, const wrp_view *view, const case_buffer *buffer, uint64_t offset,
                         const char *what) {
    bool known = false;
    EACH (candidate, t->buffers) known |= *candidate == buffer;
    if (!known) bad_workload("%s is not a view of the workload's memory", what);
    const case_block *block = &t->blocks.items[buffer->block];
    if (block->released) bad_workload("%s uses '%s' after its release", what, block->name);
    __extension__ __int128 low = offset, high = low + (__int128)(wrp_type_size(view->type) * view->lanes);
    for (int axis = 0; axis < view->rank; axis++) {
        if (!view->shape[axis]) return;
        *(view->strides[axis] < 0 ? &low : &high) +=
            __extension__(__int128)(view->shape[axis] - 1) * view->strides[axis];
    }
    if (low < 0 || high > buffer->size) bad_workload("%s reaches outside '%s'", what, block->name);
}

void case_check_view(const wrp_case *t, const wrp_view *view, const char *what) {
    if (view->rank == 0 && !view->buffer) return;
    if (view->rank < 1 || view->rank > WRP_MAX_RANK)
        bad_workload("%s comes from a slice, reshape or retype that does not fit its source", what);
    check_inside(t, view, buffer_of(view->buffer), view->offset, what);
    if (view->grad) check_inside(t, view, buffer_of(view->grad), view->grad_offset, what);
}

uint64_t case_check_span(const wrp_case *t, const wrp_view *view, const char *what) {
    case_check_view(t, view, what);
    if (!view->buffer) bad_workload("%s is the null array", what);
    if (!is_contiguous(view)) bad_workload("%s is not contiguous", what);
    return span_size(view);
}

wrp_case *wrp_case_at_(wrp_case *t, const char *file, int line) {
    t->place = (source_place){file, line};
    return t;
}

statement *case_add_statement(wrp_case *t, statement_kind kind) {
    statement *added = pool_take(&t->memory, 1, sizeof *added);
    added->kind = kind;
    added->place = t->place;
    t->place = (source_place){0};
    added->number = t->statement_count++;
    added->stream = innermost_body(t)->stream;
    *APPEND(&t->memory, *innermost_body(t)->statements) = added;
    return added;
}

void wrp_case_expect(wrp_case *t, unsigned round, wrp_view span, const void *bytes, size_t size) {
    if (case_check_span(t, &span, "an expected span") != size)
        bad_workload("an answer of %zu bytes does not match its span", size);
    *APPEND(&t->memory, t->answers) = (case_answer){round, WRP_OK, span, {pool_copy(&t->memory, bytes, size), size}};
}

void wrp_case_expect_failure(wrp_case *t, unsigned round, wrp_status status) {
    *APPEND(&t->memory, t->answers) = (case_answer){.round = round, .status = status};
}

void wrp_case_expect_unsaveable(wrp_case *t, const char *words) {
    t->unsaveable = pool_format(&t->memory, "%s", words);
}

void wrp_case_expect_warp_fault(wrp_case *t, const char *words, const char *cause) {
    if (!words || !*words || !cause || !*cause)
        bad_workload("a fault of Warp needs the words of its failure, and a cause");
    t->warp_fault.words = pool_format(&t->memory, "%s", words);
    t->warp_fault.cause = pool_format(&t->memory, "%s", cause);
}

void wrp_case_options(wrp_case *t, uint64_t options) {
    t->options |= options;
}

void wrp_case_loop_turns(wrp_case *t, uint64_t limit) {
    t->loop_turns = limit;
}

void wrp_case_rounds(wrp_case *t, unsigned rounds, unsigned steps) {
    if (!steps || rounds < FEWEST_ROUNDS)
        bad_workload("it needs %d rounds or more, each of a step or more", FEWEST_ROUNDS);
    t->fewest_rounds = rounds;
    t->steps = steps;
}
