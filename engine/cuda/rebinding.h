/* Lets a built graph follow its regions and named values, with no new instantiation.
 *
 * The engine's own kernels read a region's address from a slot on the device. The program's kernels have it in their
 * arguments, so their nodes are edited and the executable is updated from them, which reaches into bodies too. CUB sees
 * only scratch. */
#ifndef WRP_CUDA_REBINDING_H
#define WRP_CUDA_REBINDING_H

#include "engine/cuda/gpu.h"

typedef struct wrp_moving_node {
    CUgraphNode node;
    CUDA_KERNEL_NODE_PARAMS params; /* with our own copy of the arguments */
} wrp_moving_node;

/* A pointer in those arguments, or a named value. */
typedef struct wrp_moving_pointer {
    struct wrp_moving_pointer *next;
    wrp_moving_node *node;
    uint8_t *at;
    uint64_t offset;
} wrp_moving_pointer;

typedef struct wrp_moving_region {
    bool can_move, is_stale;
    uint64_t alignment; /* of the widest scalar that the engine's kernels load from it */
    CUdeviceptr slot;   /* 0 if none of them does */
    wrp_moving_pointer *pointers;
} wrp_moving_region;

typedef struct wrp_rebinding {
    const wrp_plan *plan;
    wrp_moving_region *regions; /* and then one for each named value */
    size_t *stale, stale_count; /* the regions that the graph has not followed yet */
    wrp_arena nodes;
} wrp_rebinding;

static inline size_t wrp_rebinding_index_of_value(const wrp_rebinding *rebinding, size_t value) {
    return rebinding->plan->placements.count + value;
}

/* A region can move if a binding names all of it. The lists are in `arena`. */
WRP_MUST_USE wrp_status wrp_rebinding_init(wrp_rebinding *rebinding, const wrp_plan *plan, wrp_arena *arena,
                                           wrp_error *err);
/* Before a graph is built, and at the end. */
void wrp_rebinding_forget_graph(wrp_rebinding *rebinding);
void wrp_rebinding_mark(wrp_rebinding *rebinding, size_t region);

/* Writes the stale slots, on the stream of the next launch, and edits the stale nodes. The regions stay marked until
 * the caller has updated the executable, which it must if `edited`, and called wrp_rebinding_settle. */
WRP_MUST_USE wrp_status wrp_rebinding_follow(wrp_gpu *gpu, const wrp_rebinding *rebinding, CUstream stream,
                                             bool *edited, wrp_error *err);
void wrp_rebinding_settle(wrp_rebinding *rebinding);

#endif
