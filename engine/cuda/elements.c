/* Array fills and copies. */
#include "engine/ops/elements.h"
#include "engine/cuda/emit.h"

static wrp_place origin_of(wrp_emitter *e, const wrp_elements *elements) {
    wrp_place origin = wrp_emit_place(e, elements->lowest, 1);
    origin.offset += wrp_elements_origin(elements);
    return origin;
}

static uint64_t threads_for(const wrp_walk *walk, uint64_t element_size) {
    return walk->visits * ((element_size + sizeof(uint32_t) - 1) / sizeof(uint32_t));
}

static wrp_list_job check_of(wrp_emitter *e, const wrp_elements *elements, size_t axis, wrp_fault fault) {
    return (wrp_list_job){.site = wrp_emit_site(e),
                          .list = wrp_emit_place(e, elements->lists[axis], sizeof(int32_t)),
                          .fault = fault,
                          .axis = axis,
                          .count = elements->counts[axis],
                          .extent = elements->shape[axis]};
}

static void choose_none(wrp_emitter *e, CUdeviceptr entries, uint64_t count) {
    wrp_emit_pattern(e, wrp_fixed_place(entries), count * sizeof(int32_t),
                     (wrp_bytes){&(int32_t){WRP_UNCHOSEN_ENTRY}, sizeof(int32_t)});
}

/* Checks an axis's list, and returns the entry for each step, or 0 if step i is entry i. */
static CUdeviceptr read_list(wrp_emitter *e, const wrp_elements *dst, const wrp_walk *walk, size_t axis) {
    wrp_list_job job = check_of(e, dst, axis, WRP_FAULT_LIST_INDEX);
    job.marks = walk->axes[axis] == WRP_MARKED_ENTRIES;
    if (walk->axes[axis] != WRP_EVERY_ENTRY) job.entries = wrp_emit_scratch(e, walk->steps[axis], sizeof(int32_t));
    if (job.marks) choose_none(e, job.entries, job.extent);
    wrp_emit_read_list(e, job.count, &job);
    return job.entries;
}

void wrp_cuda_lower_array_fill(wrp_emitter *e, const wrp_array_fill_op *op) {
    wrp_elements dst = wrp_fill_target(op);
    wrp_walk walk = wrp_walk_of(&dst);
    wrp_elements_job job = {
        .dst = origin_of(e, &dst), .rank = op->rank, .visits = walk.visits, .value_size = op->value_size};
    bool has_lists = false;
    for (size_t axis = 0; axis < op->rank; axis++) {
        job.axes[axis] = (wrp_stepped_axis){walk.steps[axis], (uint64_t)wrp_elements_stride(&dst, axis), 0};
        if (!wrp_ref_present(op->indices[axis])) continue;
        job.axes[axis].entries = read_list(e, &dst, &walk, axis);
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
        wrp_emit_fill_elements(e, threads_for(&walk, op->value_size), &job);
}

/* True if it has any. */
static bool check_lists(wrp_emitter *e, const wrp_elements *elements, wrp_fault fault) {
    bool has_lists = false;
    for (size_t axis = 0; axis < elements->rank; axis++) {
        if (!wrp_ref_present(elements->lists[axis])) continue;
        wrp_list_job job = check_of(e, elements, axis, fault);
        wrp_emit_read_list(e, job.count, &job);
        has_lists = true;
    }
    return has_lists;
}

static void pair_entries(wrp_emitter *e, const wrp_array_copy_op *op, const wrp_walk *walk, size_t axis,
                         wrp_transfer_job *transfer) {
    wrp_claims_job job = {
        .count = op->counts[axis], .steps = walk->steps[axis], .marks = walk->axes[axis] == WRP_MARKED_ENTRIES};
    job.dst_list = wrp_emit_place(e, op->dst_indices[axis], sizeof(int32_t));
    job.src_list = wrp_emit_place(e, op->src_indices[axis], sizeof(int32_t));
    transfer->dst_axes[axis].entries = job.dst_entries = wrp_emit_scratch(e, job.steps, sizeof(int32_t));
    transfer->src_axes[axis].entries = job.src_entries = wrp_emit_scratch(e, job.steps, sizeof(int32_t));
    if (walk->axes[axis] != WRP_EVERY_ENTRY) {
        job.claims = wrp_emit_scratch(e, op->dst_shape[axis], sizeof(int32_t));
        choose_none(e, job.claims, op->dst_shape[axis]);
        wrp_emit_claim_entries(e, job.count, &job);
    }
    wrp_emit_pair_entries(e, job.steps, &job);
}

static bool may_overlap(const wrp_emitter *e, const wrp_elements *dst, const wrp_elements *src) {
    if (dst->lowest.region != src->lowest.region &&
        (wrp_emit_can_move(e, dst->lowest) || wrp_emit_can_move(e, src->lowest)))
        return true;
    return wrp_overlap((uintptr_t)wrp_plan_address(e->plan, dst->lowest), wrp_elements_reach(dst),
                       (uintptr_t)wrp_plan_address(e->plan, src->lowest), wrp_elements_reach(src));
}

/* Leaves the job reading a dense copy of its source. */
static void stage(wrp_emitter *e, wrp_transfer_job *job, uint64_t threads) {
    wrp_transfer_job gathering = *job;
    gathering.dst = job->src = wrp_fixed_place(wrp_emit_scratch(e, job->visits, job->element_size));
    for (uint64_t axis = job->rank, stride = job->element_size; axis--; stride *= job->dst_axes[axis].steps)
        gathering.dst_axes[axis] = job->src_axes[axis] = (wrp_stepped_axis){job->dst_axes[axis].steps, stride, 0};
    wrp_emit_copy_elements(e, threads, &gathering);
}

void wrp_cuda_lower_array_copy(wrp_emitter *e, const wrp_array_copy_op *op) {
    wrp_elements dst = wrp_copy_target(op), src = wrp_copy_source(op);
    wrp_walk walk = wrp_walk_of(&dst);
    wrp_transfer_job job = {
        .dst = origin_of(e, &dst), .rank = op->rank, .visits = walk.visits, .element_size = op->element_size};
    job.src = origin_of(e, &src);
    bool has_lists = check_lists(e, &dst, WRP_FAULT_DST_INDEX);
    has_lists |= check_lists(e, &src, WRP_FAULT_SRC_INDEX);
    if (has_lists) wrp_emit_checkpoint(e);
    for (size_t axis = 0; axis < op->rank; axis++) {
        job.dst_axes[axis] = (wrp_stepped_axis){walk.steps[axis], (uint64_t)wrp_elements_stride(&dst, axis), 0};
        job.src_axes[axis] = (wrp_stepped_axis){walk.steps[axis], (uint64_t)wrp_elements_stride(&src, axis), 0};
        if (wrp_ref_present(op->dst_indices[axis]) || wrp_ref_present(op->src_indices[axis]))
            pair_entries(e, op, &walk, axis, &job);
        else
            job.src.offset += (op->counts[axis] - walk.steps[axis]) * job.src_axes[axis].stride;
    }
    if (may_overlap(e, &dst, &src)) stage(e, &job, threads_for(&walk, op->element_size));
    if (walk.in_order)
        wrp_emit_copy_in_order(e, 1, &job);
    else
        wrp_emit_copy_elements(e, threads_for(&walk, op->element_size), &job);
}
