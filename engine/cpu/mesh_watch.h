/* A mesh's queries are compiled into kernels, and read its indices from their region with no check. So the indices are
 * checked before each launch that can reach the mesh, unless nothing can have changed them since the last check. */
#ifndef WRP_CPU_MESH_WATCH_H
#define WRP_CPU_MESH_WATCH_H

#include "engine/cpu/exec.h"

/* Sets each call's list of meshes. */
WRP_MUST_USE wrp_status wrp_cpu_watch_meshes(wrp_exec *exec, wrp_error *err);
WRP_MUST_USE wrp_status wrp_cpu_check_meshes(wrp_exec *exec, const struct wrp_cpu_mesh_list *meshes);

#endif
