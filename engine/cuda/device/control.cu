/* The kernels that decide what runs. */
#include "engine/cuda/device/common.cuh"

/* A slot is written by this, and not by a copy, whose source would be read only when the copy runs. */
KERNEL(store_word, word) {
    *at<uint64_t>(job.word) = job.value;
}

FUNCTION void publish(wrp_outcome outcome, bool raised) {
    if (outcome.sets == WRP_SETS_HANDLE) cudaGraphSetConditional(outcome.which, raised);
    if (outcome.sets == WRP_SETS_WORD) *at<uint64_t>(outcome.which) = raised;
}

/* One thread. It sets both outcomes at once, since the first branch may change the condition. */
KERNEL(decide, decision) {
    const int32_t *condition = at<int32_t>(job.condition);
    bool active = !has_halted(job.site) && (!job.guard || *at<uint64_t>(job.guard));
    bool holds = !condition || *condition;
    if (job.turns) {
        uint64_t *turns = at<uint64_t>(job.turns);
        *turns = job.is_entry ? 0 : *turns + 1;
        if (active && holds && *turns == job.limit) {
            halt(job.site, WRP_FAULT_RUNAWAY_LOOP);
            active = false;
        }
    }
    publish(job.outcomes[0], active && holds);
    publish(job.outcomes[1], active && !holds);
}

KERNEL(check_mesh, mesh) {
    const int32_t *indices = at<int32_t>(job.indices);
    EACH_INDEX (i, job.index_count)
        if ((uint32_t)indices[i] >= job.vertex_count)
            halt(job.site, WRP_FAULT_MESH_INDEX, (int64_t)i, indices[i], (int64_t)job.vertex_count);
}
