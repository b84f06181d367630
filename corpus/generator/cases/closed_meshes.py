"""Queries on closed surfaces, where faces tie and the answer depends on the shape of the BVH."""

from typing import Any

import numpy as np
import warp as wp
from numpy.typing import NDArray

from generator.faults import DEAD_HANDLE
from generator.registry import Feed, Program, Rng, case

QUERIES = 96


def torus_indices(around: int, across: int) -> NDArray[Any]:
    """Return two outward-facing triangles for each cell of a grid that wraps both ways."""
    a = np.arange(around * across, dtype=np.int32).reshape(around, across)
    b, d = np.roll(a, -1, axis=0), np.roll(a, -1, axis=1)
    c = np.roll(b, -1, axis=1)
    return np.stack([a, b, c, a, c, d], axis=-1).ravel()


def torus(around: int, across: int, thickness: float, *, winding: bool = False) -> wp.Mesh:
    """Return a torus with velocities, whose BVH is the one that Warp builds when it loads a mesh."""
    u = np.arange(around)[:, None] * 2 * np.pi / around
    v = np.arange(across) * 2 * np.pi / across
    radius = 1 + thickness * np.cos(v)
    xyz = np.broadcast_arrays(radius * np.cos(u), radius * np.sin(u), thickness * np.sin(v))
    # Rounding drops the maths library's last bits and keeps the symmetry exact.
    points = np.round(np.stack(xyz, axis=-1).reshape(-1, 3) * 256) / 256 + 0.0
    return wp.Mesh(
        wp.array(points, dtype=wp.vec3),
        wp.array(torus_indices(around, across), dtype=int),
        wp.array(points[:, ::-1] * thickness, dtype=wp.vec3),
        support_winding_number=winding,
        bvh_constructor="sah",
        bvh_leaf_size=1,
    )


def query_points(rng: Rng) -> NDArray[Any]:
    """Return points around a torus. Half are on a coarse grid, to meet its planes of symmetry."""
    points = rng.uniform(-1, 1, (QUERIES, 3)) * [1.6, 1.6, 0.6]
    points[::2] = np.round(points[::2] * 2) / 2
    return points.astype(np.float32)


@case("Closest points on a torus, with the sign by rays, by normals and by winding number; velocities")
def mesh_signs() -> Program:
    @wp.kernel(enable_backward=False)
    def closest(
        mesh: wp.handle,
        points: wp.array[wp.vec3],
        by_rays: wp.array[wp.vec4],
        by_normals: wp.array[wp.vec4],
        by_winding: wp.array[float],
        velocity: wp.array[wp.vec3],
    ) -> None:
        i = wp.tid()
        a = wp.mesh_query_point(mesh, points[i], 10.0)
        by_rays[i] = wp.vec4(float(a.face), a.u, a.v, a.sign)
        velocity[i] = wp.mesh_eval_velocity(mesh, a.face, a.u, a.v)
        b = wp.mesh_query_point_sign_normal(mesh, points[i], 10.0, 0.01)
        by_normals[i] = wp.vec4(float(b.face), b.u, b.v, b.sign)
        c = wp.mesh_query_point_sign_winding_number(mesh, points[i], 10.0, 2.0, 0.5)
        by_winding[i] = c.sign

    mesh, points = torus(12, 8, 0.4, winding=True), wp.zeros(QUERIES, dtype=wp.vec3)
    outputs = {
        "by_rays": wp.zeros(QUERIES, dtype=wp.vec4),
        "by_normals": wp.zeros(QUERIES, dtype=wp.vec4),
        "by_winding": wp.zeros(QUERIES),
        "velocity": wp.zeros(QUERIES, dtype=wp.vec3),
    }
    return Program(
        lambda: wp.launch(closest, QUERIES, [mesh.id, points, *outputs.values()]),
        {"points": points},
        outputs,
        lambda rng, _: {"points": query_points(rng)},
        meshes=[mesh],
    )


@case("Signs by winding number, at thresholds so near 0 and 1 that its approximation shows")
def mesh_winding() -> Program:
    @wp.kernel(enable_backward=False)
    def classify(mesh: wp.handle, points: wp.array[wp.vec3], out: wp.array2d[wp.vec2]) -> None:
        i, j = wp.tid()
        thresholds = wp.vec4(-0.002, 0.002, 0.5, 0.998)
        q = wp.mesh_query_point_sign_winding_number(mesh, points[i], 10.0, 2.0, thresholds[j])
        out[i, j] = wp.vec2(float(q.face), q.sign)

    mesh = torus(10, 6, 0.4, winding=True)
    points, out = wp.zeros(QUERIES, dtype=wp.vec3), wp.zeros((QUERIES, 4), dtype=wp.vec2)
    return Program(
        lambda: wp.launch(classify, out.shape, [mesh.id, points, out]),
        {"points": points},
        {"out": out},
        lambda rng, _: {"points": query_points(rng)},
        (1, 1),
        [mesh],
    )


# Warp 1.13 leaves uninitialised boxes in the tree of such a mesh, so its ties and approximations vary.
@case(
    "Signs by winding number, at thresholds so far from 0 and 1 that no tree changes them", fault=DEAD_HANDLE
)
def mesh_winding_coarse() -> Program:
    @wp.kernel(enable_backward=False)
    def classify(mesh: wp.handle, points: wp.array[wp.vec3], out: wp.array2d[float]) -> None:
        i, j = wp.tid()
        out[i, j] = wp.mesh_query_point_sign_winding_number(mesh, points[i], 10.0, 2.0, float(j) - 0.5).sign

    mesh = torus(10, 6, 0.4, winding=True)
    points, out = wp.zeros(QUERIES, dtype=wp.vec3), wp.zeros((QUERIES, 3))
    return Program(
        lambda: wp.launch(classify, out.shape, [mesh.id, points, out]),
        {"points": points},
        {"out": out},
        lambda rng, _: {"points": query_points(rng)},
        (1, 1),
        [mesh],
    )


@case("Signs by normals, whose tolerance is a share of the mesh's mean edge length", fault=DEAD_HANDLE)
def mesh_edge_length() -> Program:
    @wp.kernel(enable_backward=False)
    def classify(mesh: wp.handle, points: wp.array[wp.vec3], out: wp.array[wp.vec4]) -> None:
        i = wp.tid()
        q = wp.mesh_query_point_sign_normal(mesh, points[i], 10.0, 0.2)
        out[i] = wp.vec4(float(q.face), q.u, q.v, q.sign)

    mesh = torus(8, 4, 0.4)
    points, out = wp.zeros(QUERIES, dtype=wp.vec3), wp.zeros(QUERIES, dtype=wp.vec4)
    return Program(
        lambda: wp.launch(classify, QUERIES, [mesh.id, points, out]),
        {"points": points},
        {"out": out},
        lambda rng, _: {"points": query_points(rng)},
        (1, 1),
        [mesh],
    )


def ray_and_box_program(*, bind_indices: bool) -> Program:
    """Cast a ray from each point, and list the faces in a box around it in the order they are found."""

    @wp.kernel(enable_backward=False)
    def probe(
        mesh: wp.handle,
        points: wp.array[wp.vec3],
        aims: wp.array[wp.vec3],
        hits: wp.array2d[wp.vec4],
        in_box: wp.array2d[wp.int16],
    ) -> None:
        i = wp.tid()
        ray = wp.mesh_query_ray(mesh, points[i], wp.normalize(aims[i] - points[i]), 10.0)
        if ray.result:
            hits[i, 0] = wp.vec4(float(ray.face), ray.u, ray.v, ray.t)
            hits[i, 1] = wp.vec4(ray.normal[0], ray.normal[1], ray.normal[2], ray.sign)
        found = wp.int32(0)
        for face in wp.mesh_query_aabb(mesh, points[i] - wp.vec3(0.25), points[i] + wp.vec3(0.25)):
            if found < in_box.shape[1]:
                in_box[i, found] = wp.int16(face)
            found += 1

    around, across = (8, 4) if bind_indices else (12, 8)
    mesh = torus(around, across, 0.4)
    points, aims = wp.zeros(QUERIES, dtype=wp.vec3), wp.zeros(QUERIES, dtype=wp.vec3)
    hits, in_box = wp.zeros((QUERIES, 2), dtype=wp.vec4), wp.zeros((QUERIES, 32), dtype=wp.int16)
    inputs = {"points": points, "aims": aims} | ({"indices": mesh.indices} if bind_indices else {})

    def step() -> None:
        hits.zero_()
        in_box.fill_(-1)
        wp.launch(probe, QUERIES, [mesh.id, points, aims, hits, in_box])

    def feed(rng: Rng, _: int) -> Feed:
        # Rays through vertices tie; rays along an axis divide by zero in the box test.
        origins, targets = query_points(rng), rng.choice(mesh.points.numpy(), QUERIES)
        axes = np.concatenate([np.eye(3), -np.eye(3)])
        targets[::3] = origins[::3] + rng.choice(axes, QUERIES // 3)
        fed = {"points": origins, "aims": targets}
        return fed | ({"indices": torus_indices(around, across)} if bind_indices else {})

    return Program(step, inputs, {"hits": hits, "in_box": in_box}, feed, meshes=[mesh])


@case("Rays through the vertices of a torus and along the axes, and the order of a box query's faces")
def mesh_rays_boxes() -> Program:
    return ray_and_box_program(bind_indices=False)


@case("Ray and box queries on a mesh whose indices are an input binding, set to the same values each round")
def mesh_bound_indices() -> Program:
    return ray_and_box_program(bind_indices=True)


@case("Two meshes, with handles as arguments, in a struct, an array, a slice and an array of structs")
def mesh_handles() -> Program:
    @wp.struct
    class Body:
        tag: wp.uint8
        mesh: wp.handle
        shift: wp.vec3

    @wp.func
    def nearest(mesh: wp.uint64, point: wp.vec3) -> wp.vec4:
        q = wp.mesh_query_point_no_sign(mesh, point, 10.0)
        moved = wp.mesh_eval_position(mesh, q.face, q.u, q.v) + wp.mesh_eval_velocity(mesh, q.face, q.u, q.v)
        return wp.vec4(moved[0], moved[1], moved[2], float(q.face))

    @wp.kernel(enable_backward=False)
    def direct(a: wp.handle, b: wp.handle, points: wp.array[wp.vec3], out: wp.array2d[wp.vec4]) -> None:
        i = wp.tid()
        out[i, 0] = nearest(a, points[i])
        out[i, 1] = nearest(b, points[i])

    @wp.kernel(enable_backward=False)
    def in_struct(body: Body, points: wp.array[wp.vec3], out: wp.array[wp.vec4]) -> None:
        i = wp.tid()
        out[i] = nearest(body.mesh, points[i] - body.shift)

    @wp.kernel(enable_backward=False)
    def in_array(meshes: wp.array[wp.handle], points: wp.array[wp.vec3], out: wp.array[wp.vec4]) -> None:
        i = wp.tid()
        out[i] = nearest(meshes[i % meshes.shape[0]], points[i])

    @wp.kernel(enable_backward=False)
    def in_structs(bodies: wp.array[Body], points: wp.array[wp.vec3], out: wp.array[wp.vec4]) -> None:
        i = wp.tid()
        body = bodies[i % bodies.shape[0]]
        out[i] = nearest(body.mesh, points[i] - body.shift)

    meshes = [torus(8, 4, 0.25), torus(6, 6, 0.5)]
    bodies = [Body(), Body()]
    for tag, (body, mesh) in enumerate(zip(bodies, meshes, strict=True), 1):
        body.tag, body.mesh, body.shift = tag, mesh.id, wp.vec3(0.5 * tag, 0.0, -0.25)
    body_array, handles = wp.array(bodies, dtype=Body), wp.zeros(3, dtype=wp.handle)
    handles.numpy()[:] = [meshes[1].id, meshes[0].id, meshes[1].id]
    points, both = wp.zeros(QUERIES, dtype=wp.vec3), wp.zeros((QUERIES, 2), dtype=wp.vec4)
    out = {k: wp.zeros(QUERIES, dtype=wp.vec4) for k in ("struct", "array", "slice", "structs")}

    def step() -> None:
        # Warp does not save a mesh whose handle is only ever inside an array.
        wp.launch(direct, QUERIES, [meshes[0].id, meshes[1].id, points, both])
        wp.launch(in_struct, QUERIES, [bodies[1], points, out["struct"]])
        wp.launch(in_array, QUERIES, [handles, points, out["array"]])
        wp.launch(in_array, QUERIES, [handles[1:], points, out["slice"]])
        wp.launch(in_structs, QUERIES, [body_array, points, out["structs"]])

    return Program(
        step,
        {"points": points},
        {"both": both, **out},
        lambda rng, _: {"points": query_points(rng)},
        meshes=meshes,
    )
