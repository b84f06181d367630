/* A mesh's queries are compiled into kernels, and read its indices from their region with no check. So a backend checks
 * the indices before each launch that can reach the mesh, unless nothing can have changed them since the last check. */
#ifndef WRP_GRAPH_MESH_REACH_H
#define WRP_GRAPH_MESH_REACH_H

#include "engine/ops/descriptor.h"

/* Indices into the program's objects, of meshes that have triangles. */
typedef struct wrp_mesh_list {
    size_t count;
    uint32_t items[];
} wrp_mesh_list;

/* Both are NULL for a program with no objects. */
typedef struct wrp_mesh_reach {
    const wrp_mesh_list **of_op; /* NULL where an operation reaches none */
    bool *graph_may_write;       /* for each object: its indices */
} wrp_mesh_reach;

WRP_MUST_USE wrp_status wrp_mesh_reach_find(const wrp_program *program, wrp_arena *arena, wrp_mesh_reach *reach,
                                            wrp_error *err);

#endif
