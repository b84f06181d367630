/* The stream capture that runs beside a recorder.
 *
 * What an operation needs in a graph is known only once the capture ends: which of its regions can be rebound, and
 * which meshes it reaches. So the captured graph gets one empty node for each run of operations, and the caller's own
 * work is ordered against those. The builder fills the runs in afterwards. No capture ever has a conditional's body as
 * its target, which the driver does not survive being invalidated in. */
#ifndef WRP_CUDA_LIVE_H
#define WRP_CUDA_LIVE_H

#include "engine/cuda/stream.h"

/* The operations from `first_op` to the next section's go after one node, or none, and before another. */
typedef struct wrp_section_place {
    size_t first_op;
    CUgraphNode after, before;
} wrp_section_place;

struct wrp_live {
    wrp_stream *stream;
    bool active, holds_stream;
    CUstream captured, spare; /* the spare one serves while another thread holds the stream */
    CUgraph graph;            /* ours while it is paused, until a graph takes it over */
    WRP_LIST(CUgraphNode) tails;
    WRP_LIST(wrp_section_place) sections;
    size_t node_count, own_node_count;
};

WRP_MUST_USE wrp_status wrp_live_resume(wrp_gpu *gpu, wrp_live *live, wrp_error *err);
WRP_MUST_USE wrp_status wrp_live_follow(wrp_gpu *gpu, wrp_live *live, size_t next_op, bool in_body, wrp_error *err);
WRP_MUST_USE wrp_status wrp_live_pause(wrp_gpu *gpu, wrp_live *live, wrp_error *err);
void wrp_live_destroy(wrp_gpu *gpu, wrp_live *live);

/* Where a capture, ours or the caller's, goes on. The tails last until the next call on the stream. */
typedef struct wrp_frontier {
    CUgraph graph;
    const CUgraphNode *tails;
    size_t tail_count;
} wrp_frontier;

WRP_MUST_USE wrp_status wrp_frontier_of(wrp_gpu *gpu, CUstream stream, wrp_frontier *frontier, wrp_error *err);
/* One node that stands for all the tails, which is a new one if there are several. NULL if there are none. */
WRP_MUST_USE wrp_status wrp_frontier_join(wrp_gpu *gpu, const wrp_frontier *frontier, CUgraphNode *joined,
                                          wrp_error *err);

#endif
