#include "engine/cuda/space.h"

#include "engine/cuda/memory.h"

wrp_status wrp_space_allocate(wrp_gpu *gpu, wrp_space *space, wrp_error *err) {
    return wrp_gpu_allocate(gpu, space->lasting_size + space->scratch_size, sizeof(wrp_watch), &space->base, err);
}

void wrp_space_free(wrp_gpu *gpu, wrp_space *space) {
    if (space->base) gpu->cuMemFree(space->base);
    space->base = 0;
}

#define N "%" PRId64

/* In the CPU's words. */
static const char *const messages[WRP_FAULT_KINDS] = {
    [WRP_FAULT_MESH_INDEX] = "mesh indices[" N "] is " N ", and there are " N " vertices",
    [WRP_FAULT_PAIRS_OVERLAP] = "keys and values overlap",
    [WRP_FAULT_SEGMENT] = "segment " N " runs from " N " to " N ", outside 0 to " N,
    [WRP_FAULT_LIVE_COUNT] = "live_count is " N ", outside 0 to " N,
    [WRP_FAULT_MASK_ROW] = "row " N " of the mask runs from " N " to " N ", and out_cols has room for " N,
    [WRP_FAULT_MASK_ORDER] = "the columns in row " N " of the mask do not ascend",
    [WRP_FAULT_SOURCE_ROW] = "source row " N " runs from " N " to " N ", and src_cols has " N " entries",
    [WRP_FAULT_SOURCE_COLUMN] = "src_cols[" N "] is " N ", and there are " N " columns",
    [WRP_FAULT_PADDED_START] = "dst_starts[" N "] is " N ", outside " N " to " N,
    [WRP_FAULT_ROW_START] = "row_starts[" N "] is " N ", outside " N " to " N,
    [WRP_FAULT_ROW_LENGTH] = "row_lengths[" N "] is " N ", outside 0 to " N,
    [WRP_FAULT_DST_INDEX] = "dst_indices[" N "][" N "] is " N ", and the axis has " N " entries",
    [WRP_FAULT_SRC_INDEX] = "src_indices[" N "][" N "] is " N ", and the axis has " N " entries",
    [WRP_FAULT_LIST_INDEX] = "indices[" N "][" N "] is " N ", and the axis has " N " entries",
};

wrp_status wrp_space_take_fault(wrp_gpu *gpu, const wrp_space *space, const wrp_limits *limits, uint64_t *op,
                                wrp_error *err) {
    wrp_watch watch;
    WRP_TRY(wrp_gpu_get(gpu, &watch, space->base, sizeof watch, err));
    if (watch.fault == WRP_NO_FAULT) return WRP_OK;
    /* Not `halted`: a launch that the caller made may still be skipping its work. */
    WRP_TRY(wrp_gpu_clear(gpu, space->base + offsetof(wrp_watch, fault), sizeof watch.fault, err));
    if (watch.fault >= WRP_FAULT_KINDS) return WRP_FAIL(err, WRP_RUN_FAILED, "a kernel wrote over the engine's memory");
    if (op) *op = watch.op;
    if (watch.fault == WRP_FAULT_RUNAWAY_LOOP) return wrp_fail_runaway_loop(limits->loop_turns, err);
    return WRP_FAIL(err, WRP_RUN_FAILED, messages[watch.fault], watch.values[0], watch.values[1], watch.values[2],
                    watch.values[3]);
}
