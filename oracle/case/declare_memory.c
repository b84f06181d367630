/* The calls with which a workload declares its memory. */
#include "oracle/case/case.h"
#include "oracle/case/contents.h"
#include "oracle/support/isolate.h"

#include <math.h>
#include <string.h>

static wrp_buffer *add_buffer(wrp_case *t, case_buffer buffer) {
    buffer.index = t->buffers.count;
    return (wrp_buffer *)(void *)(*APPEND(&t->memory, t->buffers) = pool_copy(&t->memory, &buffer, sizeof buffer));
}

static wrp_view add_block(wrp_case *t, const char *name, wrp_type type, int64_t count, block_role role, bool bound) {
    int64_t width = (int64_t)wrp_type_size(type);
    if (!name || !width || count < 0 || count > INT64_MAX / width)
        bad_workload("a block needs a name, a type and a count of 0 or more");
    EACH (block, t->blocks)
        if (strcmp(block->name, name) == 0) bad_workload("two blocks are named '%s'", name);
    wrp_buffer *whole = add_buffer(t, (case_buffer){.block = t->blocks.count, .size = (uint64_t)(count * width)});
    uint64_t seed = (uint64_t)t->blocks.count << 32 ^ t->seed * UINT64_C(0xd1342543de82ef95);
    bool real = type == WRP_F32 || type == WRP_F64;
    *APPEND(&t->memory, t->blocks) = (case_block){.name = pool_format(&t->memory, "%s", name),
                                                  .role = role,
                                                  .type = type,
                                                  .size = buffer_of(whole)->size,
                                                  .width = (uint64_t)width,
                                                  .whole = buffer_of(whole),
                                                  .bound = bound,
                                                  .seed = seed,
                                                  .low = real ? -2 : -1000,
                                                  .high = real ? 2 : 1000};
    return (wrp_view){.buffer = whole, .shape = {count}, .strides = {width}, .rank = 1, .type = type, .lanes = 1};
}

wrp_view wrp_case_input(wrp_case *t, const char *name, wrp_type type, int64_t count) {
    return add_block(t, name, type, count, ROLE_INPUT, true);
}

wrp_view wrp_case_output(wrp_case *t, const char *name, wrp_type type, int64_t count) {
    return add_block(t, name, type, count, ROLE_OUTPUT, true);
}

wrp_view wrp_case_state(wrp_case *t, const char *name, wrp_type type, int64_t count) {
    return add_block(t, name, type, count, ROLE_STATE, true);
}

wrp_view wrp_case_table(wrp_case *t, const char *name, wrp_type type, int64_t count) {
    return add_block(t, name, type, count, ROLE_STATE, false);
}

wrp_view wrp_case_alloc(wrp_case *t, const char *name, wrp_type type, int64_t count, uint64_t flags) {
    if (innermost_body(t)->paused) bad_workload("'%s' is allocated while paused", name);
    wrp_view view = add_block(t, name, type, count, ROLE_TEMPORARY, false);
    statement *alloc = case_add_statement(t, DO_ALLOC);
    alloc->target = view;
    alloc->flags = flags;
    case_block *block = &t->blocks.items[t->blocks.count - 1];
    block->on_host = flags & WRP_ALLOC_HOST;
    block->is_allocated_by_child = innermost_body(t)->child;
    return view;
}

static case_block *block_of(wrp_case *t, const wrp_view *view, const char *what) {
    case_check_view(t, view, what);
    if (!view->buffer) bad_workload("%s is the null array", what);
    return &t->blocks.items[buffer_of(view->buffer)->block];
}

void wrp_case_release(wrp_case *t, wrp_view temporary) {
    case_block *block = block_of(t, &temporary, "what is released");
    if (block->role != ROLE_TEMPORARY) bad_workload("'%s' is released, but is no temporary", block->name);
    case_add_statement(t, DO_RELEASE)->target = temporary;
    block->released = true;
}

static case_block *block_with_values(wrp_case *t, const wrp_view *view) {
    case_block *block = block_of(t, view, "what is given values");
    if (block->role != ROLE_INPUT && block->role != ROLE_STATE)
        bad_workload("'%s' is given values, but is neither input nor state", block->name);
    return block;
}

wrp_view wrp_case_range(wrp_case *t, wrp_view view, double low, double high) {
    case_block *block = block_with_values(t, &view);
    if (!(low <= high)) bad_workload("the range of '%s' is empty", block->name);
    block->low = low;
    block->high = high;
    return view;
}

wrp_view wrp_case_seed(wrp_case *t, wrp_view view, uint64_t seed) {
    case_block *block = block_with_values(t, &view);
    block->seed = seed << 32 | seed >> 32;
    return view;
}

wrp_view wrp_case_values(wrp_case *t, wrp_view view, const void *images, size_t size) {
    case_block *block = block_with_values(t, &view);
    if (block->size && (!size || size % block->size))
        bad_workload("%zu bytes of values are no whole number of images of '%s'", size, block->name);
    block->images = (wrp_bytes){pool_copy(&t->memory, images, size), size};
    return view;
}

wrp_view wrp_case_foreign(wrp_case *t, wrp_view view) {
    case_block *block = block_of(t, &view, "what is made foreign");
    if (block->role == ROLE_TEMPORARY || block->rebound) bad_workload("'%s' cannot be foreign", block->name);
    block->foreign = true;
    block->bound = false;
    return view;
}

wrp_view wrp_case_host(wrp_case *t, wrp_view view) {
    case_block *block = block_of(t, &view, "what is put on the host");
    if (block->role == ROLE_TEMPORARY) bad_workload("'%s' is a temporary, so give it WRP_ALLOC_HOST", block->name);
    block->on_host = true;
    return view;
}

wrp_view wrp_case_rebind(wrp_case *t, wrp_view view) {
    case_block *block = block_of(t, &view, "what is rebound");
    if (!block->bound) bad_workload("'%s' has no binding to point elsewhere", block->name);
    block->rebound = block->size != 0;
    return view;
}

static case_tolerance tolerance_for(wrp_case *t, const case_block *block, double absolute, double relative,
                                    const char *reason) {
    if (block->type != WRP_F32 && block->type != WRP_F64)
        bad_workload("'%s' is given a tolerance, but holds no f32 or f64", block->name);
    if (!(absolute >= 0 && isfinite(absolute) && relative >= 0 && relative < 1) || !reason || !*reason)
        bad_workload("the tolerance of '%s' needs a finite absolute part, a relative one below 1, and a reason",
                     block->name);
    return (case_tolerance){absolute, relative, pool_format(&t->memory, "%s", reason)};
}

wrp_view wrp_case_tolerance(wrp_case *t, wrp_view view, double absolute, double relative, const char *reason) {
    case_block *block = block_of(t, &view, "what is given a tolerance");
    block->tolerance = tolerance_for(t, block, absolute, relative, reason);
    return view;
}

wrp_view wrp_case_gpu_tolerance(wrp_case *t, wrp_view view, double absolute, double relative, const char *reason) {
    case_block *block = block_of(t, &view, "what is given a tolerance");
    block->gpu_tolerance = tolerance_for(t, block, absolute, relative, reason);
    return view;
}

wrp_view wrp_case_wrap(wrp_case *t, wrp_view span) {
    uint64_t size = case_check_span(t, &span, "what is wrapped");
    const case_buffer *outer = buffer_of(span.buffer);
    if (t->blocks.items[outer->block].role == ROLE_TEMPORARY) bad_workload("a temporary cannot be wrapped");
    span.buffer = add_buffer(
        t, (case_buffer){.block = outer->block, .offset = outer->offset + span.offset, .size = size, .wrapped = true});
    span.offset = 0;
    return span;
}

void wrp_case_bind(wrp_case *t, const char *name, wrp_view view) {
    block_of(t, &view, "what is bound");
    *APPEND(&t->memory, t->bindings) = (case_binding){pool_format(&t->memory, "%s", name), view};
}

wrp_arg wrp_case_named(wrp_case *t, wrp_view block) {
    const case_block *whole = block_with_values(t, &block);
    wrp_arg value = wrp_arg_value(pool_take(&t->memory, whole->size, 1), whole->size, (uint32_t)whole->width);
    if (whole->size == whole->width && whole->width >= sizeof(int32_t)) {
        const wrp_arg scalars[] = {[WRP_I32] = wrp_arg_i32(0), [WRP_U32] = wrp_arg_u32(0), [WRP_I64] = wrp_arg_i64(0),
                                   [WRP_U64] = wrp_arg_u64(0), [WRP_F32] = wrp_arg_f32(0), [WRP_F64] = wrp_arg_f64(0)};
        value = scalars[whole->type];
    }
    return wrp_arg_named(whole->name, value);
}

const case_block *value_block(const wrp_case *t, const wrp_arg *arg) {
    if (!arg->name) return NULL;
    EACH (block, t->blocks)
        if (strcmp(block->name, arg->name) == 0) return block;
    return NULL;
}

uint64_t wrp_case_random(wrp_case *t) {
    return next_random(&t->random_state);
}
