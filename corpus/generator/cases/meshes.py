"""Queries through mesh handles."""

import numpy as np
import warp as wp

from generator.faults import DEAD_HANDLE
from generator.registry import Feed, Program, Rng, case
from generator.values import reals


@case(
    "Closest-point and ray queries through a wp.Mesh handle; triangles are disjoint, so there are no ties",
    fault=DEAD_HANDLE,
)
def mesh_queries() -> Program:
    @wp.kernel(enable_backward=False)
    def probe(
        mesh: wp.handle,
        origin: wp.array[wp.vec3],
        aim: wp.array[wp.vec3],
        nearest: wp.array[wp.vec3],
        faces: wp.array[wp.vec2i],
        hits: wp.array[wp.vec4],
    ) -> None:
        i = wp.tid()
        found = wp.vec2i(-1, -1)
        nearest[i] = wp.vec3(0.0)
        hits[i] = wp.vec4(0.0)
        near = wp.mesh_query_point_no_sign(mesh, origin[i], 1.0)
        if near.result:
            found[0] = near.face
            nearest[i] = wp.mesh_eval_position(mesh, near.face, near.u, near.v)
        ray = wp.mesh_query_ray(mesh, origin[i], wp.normalize(aim[i] - origin[i]), 100.0)
        if ray.result:
            found[1] = ray.face
            hits[i] = wp.vec4(ray.t, ray.u, ray.v, ray.normal[2])
        faces[i] = found

    fixed = np.random.default_rng(3)
    centres = np.stack(np.meshgrid(*[[-1.0, 0.0, 1.0]] * 3), axis=-1).reshape(27, 1, 3)
    corners = (centres + fixed.uniform(-0.45, 0.45, (27, 3, 3))).astype(np.float32)
    mesh = wp.Mesh(wp.array(corners.reshape(81, 3), dtype=wp.vec3), wp.array(np.arange(81), dtype=int))
    origin, aim, nearest = (wp.zeros(48, dtype=wp.vec3) for _ in range(3))
    faces, hits = wp.zeros(48, dtype=wp.vec2i), wp.zeros(48, dtype=wp.vec4)

    def feed(rng: Rng, _: int) -> Feed:
        targets = corners[rng.integers(0, 27, 48)].mean(axis=1) + rng.normal(0, 0.04, (48, 3))
        return {"origin": reals(rng, (48, 3), hi=2.2), "aim": targets.astype(np.float32)}

    return Program(
        lambda: wp.launch(probe, 48, [mesh.id, origin, aim, nearest, faces, hits]),
        {"origin": origin, "aim": aim},
        {"nearest": nearest, "faces": faces, "hits": hits},
        feed,
        meshes=[mesh],
    )
