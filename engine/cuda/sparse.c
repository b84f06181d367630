/* Block-sparse-row matrices. */
#include "engine/cuda/emit.h"

/* It reads `e`, `op` and `job`. */
#define PLACE(member) job.member = wrp_emit_place(e, op->member, sizeof(int32_t))

static wrp_blocks_job room_for_blocks(wrp_emitter *e, uint64_t capacity) {
    wrp_blocks_job job = {.capacity = capacity, .count = wrp_emit_scratch(e, 1, sizeof(uint64_t))};
    uint64_t *wide[] = {&job.keys, &job.sorted_keys, &job.ranges, &job.marks, &job.totals};
    for (size_t i = 0; i < WRP_COUNT_OF(wide); i++) *wide[i] = wrp_emit_scratch(e, capacity, sizeof(uint64_t));
    job.sources = wrp_emit_scratch(e, capacity, sizeof(uint32_t));
    job.sorted_sources = wrp_emit_scratch(e, capacity, sizeof(uint32_t));
    return job;
}

static void add_up(wrp_emitter *e, uint64_t count, CUdeviceptr marks, CUdeviceptr totals) {
    wrp_emit_cub(e, (wrp_cub_call){WRP_CUB_SCAN, WRP_U64, count, .in = {marks}, .out = {totals}});
}

static void sort_stably(wrp_emitter *e, const wrp_blocks_job *job, uint64_t largest_high_half) {
    wrp_emit_cub(e,
                 (wrp_cub_call){WRP_CUB_SORT, WRP_U64, job->capacity, (int32_t)(32 + wrp_bit_length(largest_high_half)),
                                .in = {job->keys, job->sources}, .out = {job->sorted_keys, job->sorted_sources}});
}

/* The count is known only on the device, so there are levels enough for the capacity. */
static void sort_blocks(wrp_emitter *e, wrp_blocks_job job, uint64_t row_count) {
    if (job.capacity > WRP_SHORT_RANGE) {
        for (; job.level < 2 * (wrp_bit_length(job.capacity) - 1); job.level++) {
            wrp_emit_blocks_pivot(e, job.capacity, &job);
            wrp_emit_blocks_mark(e, job.capacity, &job);
            add_up(e, job.capacity, job.marks, job.totals);
            wrp_emit_blocks_split(e, job.capacity, &job);
        }
        wrp_emit_blocks_heap_sort(e, job.capacity, &job);
    }
    sort_stably(e, &job, row_count);
}

void wrp_cuda_lower_bsr_from_triplets(wrp_emitter *e, const wrp_bsr_from_triplets_op *op) {
    bool drops_zeros =
        wrp_ref_present(op->blocks) && wrp_is_power_of_two(op->scalar_size) && op->scalar_size <= sizeof(uint64_t);
    wrp_triplets_job job = {.site = wrp_emit_site(e),
                            .sorting = room_for_blocks(e, op->capacity),
                            .blocks = wrp_emit_place(e, op->blocks, 1),
                            .row_count = op->row_count,
                            .column_count = op->column_count,
                            .masked = op->masked,
                            .mask_room = (uint64_t)wrp_plan_room(e->plan, op->out_cols),
                            .block_scalars = op->block_scalars,
                            .scalar_size = op->scalar_size,
                            .nonzero_bits = drops_zeros ? op->nonzero_bits : 0};
    PLACE(live_count), PLACE(rows), PLACE(cols), PLACE(ends), PLACE(order);
    PLACE(row_starts), PLACE(row_lengths), PLACE(out_cols), PLACE(block_total);
    job.live = wrp_emit_scratch(e, 1, sizeof(uint64_t));
    job.leftovers = wrp_emit_scratch(e, op->capacity, sizeof(uint32_t));

    wrp_emit_triplets_check(e, op->masked ? op->row_count + 1 : 1, &job);
    if (op->masked || wrp_ref_present(op->live_count)) wrp_emit_checkpoint(e);
    wrp_emit_triplets_mark(e, op->capacity, &job);
    add_up(e, op->capacity, job.sorting.marks, job.sorting.totals);
    wrp_emit_triplets_gather(e, op->capacity + 1, &job);
    sort_blocks(e, job.sorting, op->row_count);
    wrp_emit_triplets_mark_ends(e, op->capacity, &job);
    add_up(e, op->capacity, job.sorting.marks, job.sorting.totals);
    wrp_emit_triplets_finish(e, WRP_MAX(op->capacity, op->row_count + 1), &job);
}

void wrp_cuda_lower_bsr_transpose(wrp_emitter *e, const wrp_bsr_transpose_op *op) {
    bool padded = wrp_ref_present(op->dst_lengths);
    wrp_transpose_job job = {
        .site = wrp_emit_site(e),
        .sorting = room_for_blocks(e, op->capacity),
        .row_count = op->row_count,
        .column_count = op->column_count,
        .padded_room = (uint64_t)WRP_MIN(wrp_plan_room(e->plan, op->dst_cols), wrp_plan_room(e->plan, op->origin)),
        .restores_starts = op->padded_starts.size != 0};
    PLACE(src_starts), PLACE(src_lengths), PLACE(src_cols), PLACE(dst_starts);
    PLACE(dst_lengths), PLACE(dst_cols), PLACE(origin), PLACE(status);
    if (padded)
        job.padded_starts =
            job.restores_starts ? wrp_fixed_place(wrp_emit_constant(e, op->padded_starts)) : job.dst_starts;
    job.row_sizes = wrp_emit_scratch(e, op->row_count, sizeof(uint64_t));
    job.row_ends = wrp_emit_scratch(e, op->row_count, sizeof(uint64_t));
    job.starts = wrp_emit_scratch(e, op->column_count + 1, sizeof(int32_t));

    uint64_t threads = WRP_MAX(op->capacity, op->column_count + 1);
    wrp_emit_transpose_check(e, WRP_MAX(op->row_count, op->column_count + 1), &job);
    add_up(e, op->row_count, job.row_sizes, job.row_ends);
    wrp_emit_transpose_gather(e, op->capacity + 1, &job);
    wrp_emit_checkpoint(e);
    sort_blocks(e, job.sorting, op->column_count);
    wrp_emit_transpose_origin(e, threads, &job);
    if (padded)
        wrp_emit_transpose_padded(e, op->column_count, &job);
    else
        wrp_emit_transpose_compact(e, threads, &job);
}

void wrp_cuda_lower_bsr_compress(wrp_emitter *e, const wrp_bsr_compress_op *op) {
    uint64_t moved_size = op->capacity * wrp_compress_moved_size(op);
    wrp_compress_job job = {.site = wrp_emit_site(e),
                            .sorting = room_for_blocks(e, op->capacity),
                            .row_count = op->row_count,
                            .column_count = op->column_count,
                            .packs = op->packs,
                            .block_scalars = op->block_scalars,
                            .scalar_size = op->scalar_size,
                            .drops_zeros = op->drops_zeros && wrp_ref_present(op->blocks),
                            .nonzero_bits = wrp_compress_nonzero_bits(op)};
    PLACE(row_starts), PLACE(row_lengths), PLACE(cols);
    job.blocks = wrp_emit_place(e, op->blocks, moved_size ? op->scalar_size : 1);
    job.rows = wrp_emit_scratch(e, op->row_count, sizeof(uint64_t));
    job.old_blocks = wrp_emit_scratch(e, moved_size, 1);

    wrp_emit_compress_check(e, op->row_count, &job);
    wrp_emit_checkpoint(e);
    wrp_emit_compress_gather(e, op->capacity, &job);
    wrp_emit_copy(e, (moved_size + WRP_WIDEST_ACCESS - 1) / WRP_WIDEST_ACCESS,
                  &(wrp_copy_job){wrp_fixed_place(job.old_blocks), job.blocks, moved_size});
    sort_stably(e, &job.sorting, op->capacity);
    wrp_emit_compress_mark(e, op->capacity, &job);
    add_up(e, op->capacity, job.sorting.marks, job.sorting.totals);
    wrp_emit_compress_structure(e, WRP_MAX(op->capacity, op->row_count), &job);
    if (moved_size) wrp_emit_compress_blocks(e, op->capacity * op->block_scalars, &job);
}
