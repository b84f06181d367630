/* Where a generated program's views lie, and what its blocks hold. */
#include "oracle/case/contents.h"
#include "oracle/generate/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* While the reach is not known. */
    UNMEASURED_SIZE = 1 << 30
};

static const char *name_prefix(const builder *b) {
    return b->has_long_names ? "all_names_of_this_workload_start_with_more_than_sixty_four_bytes_that_are_alike_" : "";
}

const char *own_name(builder *b, const char *stem) {
    return pool_format(&b->t->memory, "%s%s_%u", name_prefix(b), stem, b->own_blocks++);
}

static wrp_view sometimes_rebound(builder *b, wrp_view block) {
    return chance(b, 8) ? wrp_case_rebind(b->t, block) : block;
}

wrp_view fixed_block(builder *b, block_maker *declare, const char *stem, wrp_type type, int64_t count, double low,
                     double high) {
    wrp_view block = wrp_case_range(b->t, declare(b->t, own_name(b, stem), type, count), low, high);
    return wrp_case_seed(b->t, block, choose_seed(b));
}

wrp_view own_input(builder *b, const char *stem, wrp_type type, int64_t count, double low, double high) {
    return sometimes_rebound(b, fixed_block(b, wrp_case_input, stem, type, count, low, high));
}

wrp_view own_output(builder *b, const char *stem, wrp_type type, int64_t count) {
    return sometimes_rebound(b, wrp_case_output(b->t, own_name(b, stem), type, count));
}

static int ascending(const void *left, const void *right) {
    return *(const int32_t *)left - *(const int32_t *)right;
}

wrp_view own_offsets(builder *b, const char *stem, int64_t count, int64_t most) {
    uint64_t state = choose_seed(b);
    int32_t *images = pool_take(&b->t->memory, IMAGES * (size_t)count, sizeof *images);
    for (int32_t *image = images; image < images + IMAGES * count; image += count) {
        for (int64_t i = 1; i < count; i++) image[i] = (int32_t)(next_random(&state) % (uint64_t)(most + 1));
        qsort(image, (size_t)count, sizeof *image, ascending);
    }
    wrp_view block = wrp_case_input(b->t, own_name(b, stem), WRP_I32, count);
    return sometimes_rebound(b, wrp_case_values(b->t, block, images, IMAGES * (size_t)count * sizeof *images));
}

static uint64_t awkward_scalar(uint64_t *state, size_t width, uint64_t rarity, bool is_tame) {
    static const double specials[] = {0,        -0.0,      INFINITY, -INFINITY, NAN,  -NAN,
                                      0x1p-140, 0x1p-1060, 1,        1,         3e38, -1.7e308};
    uint64_t dice = next_random(state), bits = 0;
    double value = (double)(int32_t)dice / (double)(UINT64_C(3) << (24 + (dice >> 60)));
    if ((dice >> 32) % rarity == 0) value = specials[next_random(state) % (COUNT_OF(specials) - (is_tame ? 2 : 0))];
    float single = fabs(value) > 3.1e38 ? (float)copysign(INFINITY, value) : (float)value;
    if (width == sizeof single)
        memcpy(&bits, &single, sizeof single);
    else
        memcpy(&bits, &value, sizeof value);
    /* NaNs differ in their payloads, which say which of two survived. */
    return isnan(value) ? bits | (dice & 0xff) : bits;
}

wrp_view give_awkward_values(builder *b, wrp_view block, uint64_t seed, bool is_tame) {
    if (b->is_measuring) return block;
    size_t width = wrp_type_size(block.type), size = IMAGES * span_size(&block);
    uint8_t *images = pool_take(&b->t->memory, size + sizeof seed, 1);
    uint64_t rarity = is_tame ? 1 + (uint64_t)block.shape[0] / 2 : 5;
    /* A store of a fixed size is much quicker, and the next one overwrites what was too much. */
    for (size_t at = 0; at < size; at += width)
        memcpy(images + at, &(uint64_t){awkward_scalar(&seed, width, rarity, is_tame)}, sizeof seed);
    return wrp_case_values(b->t, block, images, size);
}

/* A false flag has true neighbours, and a true one may have any one byte set. */
static void give_flags(builder *b, wrp_view block, uint64_t seed) {
    static const int32_t values[] = {0, 0, 0, 0, 0, 1, -1, 0x100, 0x10000, INT32_MIN};
    if (b->is_measuring) return;
    size_t count = IMAGES * (size_t)block.shape[0];
    int32_t *images = pool_take(&b->t->memory, count, sizeof *images);
    for (size_t i = 0; i < count; i++) images[i] = values[next_random(&seed) % COUNT_OF(values)];
    wrp_case_values(b->t, block, images, count * sizeof *images);
}

static void give_values(builder *b, wrp_view block, memory_class memory, uint32_t style, uint64_t seed) {
    wrp_case_seed(b->t, block, seed);
    if (memory == FLAGS)
        give_flags(b, block, seed);
    else if (style == 2 && block.type != WRP_U8)
        give_awkward_values(b, block, seed, false);
    else if (memory == RAW && style == 3)
        wrp_case_range(b->t, block, -1, 3);
    else if (memory == RAW)
        wrp_case_range(b->t, block, block.type == WRP_U64 ? 0x1p63 : 0, ldexp(1, 8 * (int)wrp_type_size(block.type)));
}

/* Often the last view ends with the block, against its guard. */
static int64_t measured_count(builder *b, const gene *declarer, wrp_type type) {
    uint64_t width = wrp_type_size(type), spare = rarely(b, 40, 8);
    return (int64_t)((b->is_measuring ? UNMEASURED_SIZE : declarer->reach + width - 1) / width + spare);
}

static void declare_slot(builder *b, size_t slot, memory_class memory, wrp_type float_type) {
    static block_maker *const declare[] = {wrp_case_input, wrp_case_input, wrp_case_state,
                                           wrp_case_state, wrp_case_table, wrp_case_output};
    shared_block *block = &b->slots[slot];
    chooser outer = choose_as(b, block->declarer = slot_gene(b, slot));
    wrp_type type = memory == FLOATS  ? float_type
                    : memory == FLAGS ? WRP_I32
                                      : CHOOSE(b, wrp_type, WRP_U32, WRP_I32, WRP_U8, WRP_U64);
    uint32_t role = memory == FLAGS ? 2 * chance(b, 10) : choose(b, COUNT_OF(declare)), style = choose(b, 4);
    const char *name = pool_format(&b->t->memory, "%s%s%zu", name_prefix(b),
                                   memory == RAW     ? "raw"
                                   : memory == FLAGS ? "flags"
                                                     : "floats",
                                   slot);
    block->whole = declare[role](b->t, name, type, measured_count(b, block->declarer, type));
    uint64_t seed = choose_seed(b);
    bool is_foreign = chance(b, 20), is_rebound = chance(b, 20);
    if (declare[role] != wrp_case_output) give_values(b, block->whole, memory, style, seed);
    if (is_foreign)
        wrp_case_foreign(b->t, block->whole);
    else if (is_rebound && declare[role] != wrp_case_table)
        wrp_case_rebind(b->t, block->whole);
    b->now = outer;
}

static shared_block *choose_block(builder *b, need wanted) {
    uint32_t which = choose(b, 16);
    size_t slot = RAW_SLOT + (b->lane_slot && which != 7 ? b->lane_slot - 1 : which % b->raw_slots);
    memory_class memory = RAW;
    if (wanted.memory == FLOATS) {
        memory = FLOATS, slot = (wanted.type == WRP_F32 ? F32_SLOT : F64_SLOT) + which % 2;
    } else if (wanted.memory == FLAGS ? which < 13 : which == 8 && wanted.count < 16) {
        memory = FLAGS, slot = FLAG_SLOT;
    } else if (which > 8 && b->temporary_count && !b->is_paused) {
        return &b->temporaries.items[b->temporary_count - 1 - (which - 9) % b->temporary_count];
    }
    if (!b->slots[slot].whole.buffer) declare_slot(b, slot, memory, wanted.type);
    return &b->slots[slot];
}

static bool collides(const claim *a, const claim *b) {
    bool must_part = a->rule == NEVER || b->rule == NEVER || (a->rule == NOT_PEERS && b->rule == NOT_PEERS);
    return must_part && a->block == b->block && a->start < b->end && b->start < a->end;
}

/* Moves it up to the first place where it may lie. */
static claim stake(builder *b, claim wanted, uint64_t width) {
    for (size_t i = 0; i < b->claims.count; i++) {
        if (!collides(&wanted, &b->claims.items[i])) continue;
        uint64_t start = (b->claims.items[i].end + width - 1) / width * width;
        return stake(b, (claim){wanted.block, start, start + wanted.end - wanted.start, wanted.rule}, width);
    }
    return *APPEND(&b->t->memory, b->claims) = wanted;
}

wrp_view take(builder *b, need wanted) {
    shared_block *block = choose_block(b, wanted);
    uint32_t lanes = wanted.lanes ? wanted.lanes : 1;
    uint64_t width = wrp_type_size(wanted.type),
             start = width * (uint64_t)(wanted.memory == FLAGS ? choose_size(b, 7) : choose_length(b, 90));
    claim place =
        stake(b, (claim){block->declarer, start, start + width * lanes * (uint64_t)wanted.count, wanted.rule}, width);
    if (b->is_measuring && place.end > block->declarer->reach) block->declarer->reach = place.end;
    wrp_view span = {.buffer = block->whole.buffer,
                     .offset = place.start,
                     .shape = {wanted.count},
                     .strides = {(int64_t)(width * lanes)},
                     .rank = 1,
                     .type = wanted.type,
                     .lanes = lanes};
    return chance(b, b->wrapped_percent) && !block->is_temporary ? wrp_case_wrap(b->t, span) : span;
}

static int64_t choose_step(builder *b, int least) {
    int64_t step = chance(b, 35) ? CHOOSE(b, int, 2, 3, -1, -2, 0) : 1;
    return step < least || (step == 0 && least != 0) ? 2 : step;
}

static int64_t spanned(int64_t count, int64_t step) {
    return count ? (count - 1) * llabs(step) + 1 : 0;
}

static wrp_view stepped(wrp_view view, int axis, int64_t count, int64_t step) {
    return wrp_view_slice(view, axis, step < 0 && count ? view.shape[axis] - 1 : 0, count, step);
}

wrp_view take_stepped(builder *b, need wanted, int least) {
    int64_t count = wanted.count, step = choose_step(b, least);
    /* Its stride needs more than 16 bits. */
    if (chance(b, 25) && b->has_huge_sizes && !b->loop_depth && count < 9) step *= 16411;
    wanted.count = spanned(count, step);
    return stepped(take(b, wanted), 0, count, step);
}

wrp_view take_array(builder *b, int rank, const int64_t *shape, overlap rule, bool repeats) {
    int64_t steps[WRP_MAX_RANK], outer[WRP_MAX_RANK], count = 1;
    int swapped = (int)choose(b, (uint32_t)rank);
    for (int axis = 0; axis < rank; axis++) {
        steps[axis] = choose_step(b, repeats && chance(b, 50) ? 0 : -2);
        count *= outer[axis == 0 ? swapped : axis == swapped ? 0 : axis] = spanned(shape[axis], steps[axis]);
    }
    wrp_view view = wrp_view_reshape(TAKE(b, .type = WRP_U32, .count = count, .rule = rule), rank, outer);
    if (swapped) view = wrp_view_transpose(view, 0, swapped);
    for (int axis = 0; axis < rank; axis++) view = stepped(view, axis, shape[axis], steps[axis]);
    return view;
}

void build_alloc(builder *b) {
    if (b->is_paused) return;
    wrp_type type = CHOOSE(b, wrp_type, WRP_U32, WRP_U8);
    bool is_uninitialized = chance(b, 20);
    uint8_t filling = (uint8_t)choose(b, 256);
    wrp_view whole = wrp_case_alloc(b->t, own_name(b, "temporary"), type, measured_count(b, b->now.gene, type),
                                    is_uninitialized ? WRP_ALLOC_UNINITIALIZED : 0);
    if (is_uninitialized) wrp_case_fill_byte(b->t, whole, filling);
    if (b->temporary_count == b->temporaries.count) *APPEND(&b->t->memory, b->temporaries) = (shared_block){0};
    b->temporaries.items[b->temporary_count++] = (shared_block){b->now.gene, whole, b->depth, true};
}

static size_t temporaries_of_body(const builder *b) {
    size_t count = 0;
    while (count < b->temporary_count && b->temporaries.items[b->temporary_count - 1 - count].depth == b->depth)
        count++;
    return count;
}

void build_release(builder *b) {
    size_t candidates = temporaries_of_body(b), which = choose(b, 4);
    if (!candidates) return;
    shared_block *released = &b->temporaries.items[b->temporary_count - 1 - which % candidates];
    wrp_case_release(b->t, released->whole);
    *released = b->temporaries.items[--b->temporary_count];
}

void forget_temporaries_of_body(builder *b) {
    b->temporary_count -= temporaries_of_body(b);
}
