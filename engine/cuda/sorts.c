/* Radix sort and segmented sort. */
#include "engine/cuda/emit.h"

/* With its scratch. `bits` is the width of a rank. */
static wrp_sort_job sort_of(wrp_emitter *e, wrp_ref keys, wrp_ref values, wrp_pairs_job pairs, uint64_t bits) {
    pairs.site = wrp_emit_site(e);
    pairs.keys = wrp_emit_place(e, keys, sizeof(uint32_t));
    pairs.values = wrp_emit_place(e, values, sizeof(uint32_t));
    pairs.key_size = wrp_type_size((wrp_type)pairs.type);
    wrp_sort_job job = {.pairs = pairs, .bits = bits, .rank_size = bits > 32 ? sizeof(uint64_t) : sizeof(uint32_t)};
    job.ranks = wrp_emit_scratch(e, pairs.count, job.rank_size);
    job.positions = wrp_emit_scratch(e, pairs.count, sizeof(uint32_t));
    job.sorted_positions = wrp_emit_scratch(e, pairs.count, sizeof(uint32_t));
    return job;
}

static void sort_ranks(wrp_emitter *e, const wrp_sort_job *job) {
    CUdeviceptr sorted_ranks = wrp_emit_scratch(e, job->pairs.count, job->rank_size);
    wrp_emit_cub(e,
                 (wrp_cub_call){WRP_CUB_SORT, job->bits > 32 ? WRP_U64 : WRP_U32, job->pairs.count, (int32_t)job->bits,
                                .in = {job->ranks, job->positions}, .out = {sorted_ranks, job->sorted_positions}});
}

/* Most sorts need no check, and so no conditional node after them. */
static bool may_overlap(const wrp_emitter *e, wrp_ref keys, wrp_ref values, const wrp_pairs_job *pairs) {
    uint64_t keys_at = (uintptr_t)wrp_plan_address(e->plan, keys);
    uint64_t values_at = (uintptr_t)wrp_plan_address(e->plan, values);
    if (keys.region != values.region && (wrp_emit_can_move(e, keys) || wrp_emit_can_move(e, values))) return true;
    return (keys_at != values_at || pairs->key_size != pairs->value_size) &&
           wrp_overlap(keys_at, 2 * pairs->count * pairs->key_size, values_at, 2 * pairs->count * pairs->value_size);
}

void wrp_cuda_lower_radix_sort(wrp_emitter *e, const wrp_radix_sort_op *op) {
    if (!op->count || op->low_bit == op->high_bit) return;
    wrp_pairs_job pairs = {.count = op->count, .type = op->type, .value_size = op->value_size};
    wrp_sort_job job = sort_of(e, op->keys, op->values, pairs, op->high_bit - op->low_bit);
    job.low_bit = op->low_bit;
    if (may_overlap(e, op->keys, op->values, &job.pairs)) {
        wrp_emit_check_apart(e, 1, &job.pairs);
        wrp_emit_checkpoint(e);
    }
    wrp_emit_sort_gather(e, op->count, &job);
    sort_ranks(e, &job);
    wrp_emit_sort_finish(e, op->count, &job);
}

void wrp_cuda_lower_segmented_sort(wrp_emitter *e, const wrp_segmented_sort_op *op) {
    wrp_pairs_job pairs = {.count = op->count, .type = op->type, .value_size = sizeof(uint32_t)};
    wrp_segments_job job = {.sort = sort_of(e, op->keys, op->values, pairs, 32 + wrp_bit_length(op->count)),
                            .segment_count = op->segment_count};
    job.starts = wrp_emit_place(e, op->starts, sizeof(int32_t));
    job.ends = wrp_emit_place(e, op->ends, sizeof(int32_t));
    job.bounds = wrp_emit_scratch(e, op->segment_count, 2 * sizeof(int32_t));
    job.cover = wrp_emit_scratch(e, op->count, sizeof(uint64_t));
    job.marks = wrp_emit_scratch(e, op->count + 1, sizeof(uint64_t));
    job.overlapping = job.marks + op->count * sizeof(uint64_t);

    if (op->count && may_overlap(e, op->keys, op->values, &job.sort.pairs)) wrp_emit_check_apart(e, 1, &job.sort.pairs);
    wrp_emit_pattern(e, wrp_fixed_place(job.marks), (op->count + 1) * sizeof(uint64_t), (wrp_bytes){"", 1});
    wrp_emit_segments_mark(e, op->segment_count, &job);
    wrp_emit_checkpoint(e);
    wrp_emit_cub(e, (wrp_cub_call){WRP_CUB_SCAN, WRP_U64, op->count, .in = {job.marks}, .out = {job.cover}});
    wrp_emit_segments_gather(e, op->count, &job);
    sort_ranks(e, &job.sort);
    wrp_emit_segments_finish(e, op->count, &job);
}
