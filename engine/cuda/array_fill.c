#include "engine/cuda/emit.h"
#include "engine/ops/fill_layout.h"

/* Checks an axis's list, and returns the entry for each step, or 0 if step i is entry i. */
static CUdeviceptr read_list(wrp_emitter *e, const wrp_array_fill_op *op, const wrp_fill_walk *walk, size_t axis) {
    wrp_list_job job = {.site = wrp_emit_site(e),
                        .list = wrp_emit_place(e, op->indices[axis], sizeof(int32_t)),
                        .axis = axis,
                        .count = op->counts[axis],
                        .extent = op->shape[axis],
                        .marks = walk->axes[axis] == WRP_MARKED_ENTRIES};
    if (walk->axes[axis] != WRP_EVERY_ENTRY) job.entries = wrp_emit_scratch(e, walk->steps[axis], sizeof(int32_t));
    if (job.marks)
        wrp_emit_pattern(e, wrp_fixed_place(job.entries), job.extent * sizeof(int32_t),
                         (wrp_bytes){&(int32_t){WRP_UNCHOSEN_ENTRY}, sizeof(int32_t)});
    wrp_emit_read_list(e, job.count, &job);
    return job.entries;
}

void wrp_cuda_lower_array_fill(wrp_emitter *e, const wrp_array_fill_op *op) {
    wrp_fill_walk walk = wrp_fill_walk_of(op);
    wrp_elements_job job = {
        .dst = wrp_emit_place(e, op->dst, 1), .rank = op->rank, .visits = walk.visits, .value_size = op->value_size};
    bool has_lists = false;
    for (size_t axis = 0; axis < op->rank; axis++) {
        job.axes[axis] = (wrp_stepped_axis){.steps = walk.steps[axis], .stride = op->strides[axis]};
        if (!wrp_ref_present(op->indices[axis])) continue;
        job.axes[axis].entries = read_list(e, op, &walk, axis);
        has_lists = true;
    }
    if (has_lists) wrp_emit_checkpoint(e);
    if (op->value_size > WRP_INLINE_PATTERN_SIZE)
        job.value = wrp_emit_constant(e, op->value);
    else
        memcpy(job.inline_value, op->value.data, op->value_size);
    if (walk.in_order)
        wrp_emit_fill_in_order(e, 1, &job);
    else
        wrp_emit_fill_elements(e, walk.visits * ((op->value_size + sizeof(uint32_t) - 1) / sizeof(uint32_t)), &job);
}
