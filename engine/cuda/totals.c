/* Scans, sums and run lengths. */
#include "engine/cuda/emit.h"

enum {
    /* Up to this many terms are added in order, which is exact to the CPU and quicker than CUB's several kernels. */
    FEW_TERMS = 64,
    /* CUB takes a lane at a time. With more than this, each lane gets a thread instead. */
    MOST_CUB_LANES = 64
};

static wrp_series series_of(wrp_emitter *e, wrp_ref start, uint64_t stride, uint64_t width) {
    return (wrp_series){wrp_emit_place(e, start, width), stride};
}

void wrp_cuda_lower_scan(wrp_emitter *e, const wrp_scan_op *op) {
    if (!op->count) return;
    uint64_t width = wrp_type_size((wrp_type)op->type);
    wrp_scan_job job = {.count = op->count, .lanes = op->lanes, .type = op->type, .inclusive = op->inclusive};
    job.dst = series_of(e, op->dst, op->dst_stride, width);
    job.src = series_of(e, op->src, op->src_stride, width);
    if (op->count > FEW_TERMS && op->lanes <= MOST_CUB_LANES) {
        /* Unsigned, so that totals wrap. */
        wrp_type type = op->type == WRP_I32 ? WRP_U32 : op->type == WRP_I64 ? WRP_U64 : (wrp_type)op->type;
        job.pitch = wrp_align_up(op->count * width, WRP_SCRATCH_ALIGNMENT);
        job.terms = wrp_emit_scratch(e, op->lanes, job.pitch);
        job.totals = wrp_emit_scratch(e, op->lanes, job.pitch);
        wrp_emit_scan_gather(e, op->count, &job);
        for (uint64_t at = 0; at < op->lanes * job.pitch; at += job.pitch)
            wrp_emit_cub(
                e, (wrp_cub_call){WRP_CUB_SCAN, type, op->count, .in = {job.terms + at}, .out = {job.totals + at}});
    }
    wrp_emit_scan_finish(e, job.totals ? op->count : op->lanes, &job);
}

void wrp_cuda_lower_reduce(wrp_emitter *e, const wrp_reduce_op *op) {
    uint64_t width = wrp_type_size((wrp_type)op->type);
    wrp_reduce_job job = {.count = op->count, .lanes = op->lanes, .type = op->type};
    job.inner = op->kind == WRP_REDUCE_INNER;
    job.out = wrp_emit_place(e, op->out, width);
    job.a = series_of(e, op->a, op->a_stride, width);
    job.b = series_of(e, op->b, op->b_stride, width);
    uint64_t results = job.inner ? 1 : op->lanes, terms = job.inner ? op->count * op->lanes : op->count;
    if (terms > FEW_TERMS && results <= MOST_CUB_LANES) {
        job.pitch = wrp_align_up(terms * width, WRP_SCRATCH_ALIGNMENT);
        job.terms = wrp_emit_scratch(e, results * wrp_align_up(terms, WRP_SCRATCH_ALIGNMENT / width), width);
        job.totals = wrp_emit_scratch(e, results, WRP_SCRATCH_ALIGNMENT);
        wrp_emit_reduce_gather(e, op->count, &job);
        for (uint64_t lane = 0; lane < results; lane++)
            wrp_emit_cub(e, (wrp_cub_call){WRP_CUB_SUM, (wrp_type)op->type, terms, .in = {job.terms + lane * job.pitch},
                                           .out = {job.totals + lane * WRP_SCRATCH_ALIGNMENT}});
    }
    wrp_emit_reduce_finish(e, results, &job);
}

void wrp_cuda_lower_runlength_encode(wrp_emitter *e, const wrp_runlength_encode_op *op) {
    const uint64_t width = sizeof(int32_t);
    wrp_copy_job copy = {.src = wrp_emit_place(e, op->input, width), .size = op->count * width};
    wrp_runs_job job = {.run_count = wrp_emit_place(e, op->run_count, width)};
    if (!op->count) {
        wrp_emit_pattern(e, job.run_count, width, (wrp_bytes){"", 1});
        return;
    }
    job.run_values = wrp_emit_place(e, op->run_values, width);
    job.run_lengths = wrp_emit_place(e, op->run_lengths, width);
    job.found_values = wrp_emit_scratch(e, op->count, width);
    job.found_lengths = wrp_emit_scratch(e, op->count, width);
    job.found_count = wrp_emit_scratch(e, 1, width);
    copy.dst = wrp_fixed_place(wrp_emit_scratch(e, op->count, width));
    wrp_emit_copy(e, op->count, &copy);
    wrp_emit_cub(e, (wrp_cub_call){WRP_CUB_RUNS, WRP_U32, op->count, .in = {copy.dst.offset},
                                   .out = {job.found_values, job.found_lengths, job.found_count}});
    wrp_emit_runs_finish(e, op->count, &job);
}
