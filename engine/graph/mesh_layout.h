/* What a mesh's handle points to. Kernels from Warp 1.13 and 1.14 read a longer struct, which agrees with today's up to
 * the end of the tree, so one object serves both. */
#ifndef WRP_GRAPH_MESH_LAYOUT_H
#define WRP_GRAPH_MESH_LAYOUT_H

#include "wrp_kernel.h"

typedef struct wrp_mesh_of_any_age {
    wrp_mesh mesh;
    uint64_t zeros[9]; /* one of which tells those kernels to use that tree */
    float old_mean_edge_length;
} wrp_mesh_of_any_age;

#endif
