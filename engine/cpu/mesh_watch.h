/* Checks the indices of the meshes that a launch can reach. */
#ifndef WRP_CPU_MESH_WATCH_H
#define WRP_CPU_MESH_WATCH_H

#include "engine/cpu/exec.h"

/* Sets each call's list of meshes. */
WRP_MUST_USE wrp_status wrp_cpu_watch_meshes(wrp_exec *exec, wrp_error *err);
WRP_MUST_USE wrp_status wrp_cpu_check_meshes(wrp_exec *exec, const wrp_mesh_list *meshes);

#endif
