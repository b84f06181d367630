"""Kernels that query objects. They are slow to compile, so they have a module of their own."""

import warp as wp

wp.set_module_options({"enable_backward": False})


@wp.func
def closest(mesh: wp.uint64, point: wp.vec3):
    hit = wp.mesh_query_point_no_sign(mesh, point, 4.0)
    if hit.result:
        return wp.mesh_eval_position(mesh, hit.face, hit.u, hit.v)
    return wp.vec3(-1.0)


@wp.kernel
def by_handle(mesh: wp.handle, x: wp.array(dtype=wp.vec3), y: wp.array(dtype=wp.vec3)):
    i = wp.tid()
    y[i] = closest(mesh, x[i])


@wp.kernel
def by_table(meshes: wp.array(dtype=wp.uint64), x: wp.array(dtype=wp.vec3), y: wp.array(dtype=wp.vec3)):
    i = wp.tid()
    y[i] = closest(meshes[0], x[i])


@wp.kernel
def neighbours(grid: wp.uint64, x: wp.array(dtype=wp.vec3), found: wp.array(dtype=int)):
    i = wp.tid()
    total = int(0)  # noqa: RUF046, UP018 (in a kernel this makes a variable)
    for other in wp.hash_grid_query(grid, x[i], 1.0):
        total += other + 1
    found[i] = total


@wp.func
def first_box(bvh: wp.uint64, point: wp.vec3):
    box = int(0)  # noqa: RUF046, UP018
    query = wp.bvh_query_aabb(bvh, point, point)
    return wp.where(wp.bvh_query_next(query, box), 1, 0)


@wp.kernel
def boxes_at(bvh: wp.uint64, x: wp.array(dtype=wp.vec3), found: wp.array(dtype=int)):
    found[wp.tid()] = first_box(bvh, x[wp.tid()])


@wp.kernel
def boxes_by_handle(bvh: wp.handle, x: wp.array(dtype=wp.vec3), found: wp.array(dtype=int)):
    found[wp.tid()] = first_box(bvh, x[wp.tid()])
