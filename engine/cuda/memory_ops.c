#include "engine/cuda/emit.h"

static uint64_t threads_for(uint64_t size) {
    return (size + WRP_WIDEST_ACCESS - 1) / WRP_WIDEST_ACCESS;
}

void wrp_emit_pattern(wrp_emitter *e, wrp_place dst, uint64_t size, wrp_bytes pattern) {
    wrp_fill_job job = {.dst = dst, .size = size, .pattern_size = pattern.size};
    if (!size) return;
    if (pattern.size > WRP_INLINE_PATTERN_SIZE) {
        job.pattern = wrp_emit_constant(e, pattern);
    } else {
        /* Repeated up to a size that the widest stores divide, if there is room. */
        while (job.pattern_size % WRP_WIDEST_ACCESS && job.pattern_size + pattern.size <= WRP_INLINE_PATTERN_SIZE)
            job.pattern_size += pattern.size;
        for (uint64_t at = 0; at < job.pattern_size; at += pattern.size)
            memcpy(job.inline_pattern + at, pattern.data, pattern.size);
    }
    wrp_emit_fill(e, threads_for(size), &job);
}

void wrp_cuda_lower_write(wrp_emitter *e, const wrp_write_op *op) {
    wrp_emit_pattern(e, wrp_emit_place(e, op->dst, 1), op->size, op->data);
}

void wrp_cuda_lower_memset(wrp_emitter *e, const wrp_memset_op *op) {
    wrp_emit_pattern(e, wrp_emit_place(e, op->dst, 1), op->size, (wrp_bytes){&(uint8_t){(uint8_t)op->value}, 1});
}

void wrp_cuda_lower_memtile(wrp_emitter *e, const wrp_memtile_op *op) {
    wrp_emit_pattern(e, wrp_emit_place(e, op->dst, 1), op->repeats * op->pattern_size, op->pattern);
}

void wrp_cuda_lower_memcpy(wrp_emitter *e, const wrp_memcpy_op *op) {
    wrp_copy_job job = {.dst = wrp_emit_place(e, op->dst, 1), .size = op->size};
    job.src = wrp_emit_place(e, op->src, 1);
    wrp_emit_copy(e, threads_for(op->size), &job);
}

/* The graph owns a plain allocation: an allocation node could not be in a body. */
void wrp_cuda_lower_alloc(wrp_emitter *e, const wrp_alloc_op *op) {
    (void)e, (void)op;
}
