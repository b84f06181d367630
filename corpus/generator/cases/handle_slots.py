"""Mesh handles that are stored in arrays."""

from collections.abc import Callable, Sequence

import warp as wp

from generator.cases.closed_meshes import QUERIES, query_points, torus
from generator.registry import Program, case


def nearest_function() -> wp.Function:
    """Return a function that gives the closest point of a mesh, and its face."""

    @wp.func
    def nearest(mesh: wp.uint64, point: wp.vec3) -> wp.vec4:
        q = wp.mesh_query_point_no_sign(mesh, point, 10.0)
        p = wp.mesh_eval_position(mesh, q.face, q.u, q.v)
        return wp.vec4(p[0], p[1], p[2], float(q.face))

    return nearest


def handle_array(values: Sequence[int]) -> wp.array:
    """Return an array of handles with these values."""
    handles = wp.zeros(len(values), dtype=wp.handle)
    handles.numpy()[:] = values
    return handles


def query_program(meshes: Sequence[wp.Mesh], launch: Callable[[wp.array, wp.array], object]) -> Program:
    """Let `launch` find a closest point for each of some points."""
    points, out = wp.zeros(QUERIES, dtype=wp.vec3), wp.zeros(QUERIES, dtype=wp.vec4)
    return Program(
        lambda: launch(points, out),
        {"points": points},
        {"out": out},
        lambda rng, _: {"points": query_points(rng)},
        (1, 1),
        meshes,
    )


@case("Queries through an array of handles; the meshes are also unused arguments, so that Warp saves them")
def handles_in_array() -> Program:
    nearest = nearest_function()

    @wp.kernel(enable_backward=False)
    def query(
        _a: wp.handle,
        _b: wp.handle,
        handles: wp.array[wp.handle],
        points: wp.array[wp.vec3],
        out: wp.array[wp.vec4],
    ) -> None:
        i = wp.tid()
        out[i] = nearest(handles[i % handles.shape[0]], points[i])

    a, b = torus(5, 3, 0.25), torus(4, 4, 0.5)
    handles = handle_array([b.id, a.id, b.id])
    return query_program([a, b], lambda *arrays: wp.launch(query, QUERIES, [a.id, b.id, handles, *arrays]))


@case("A mesh that is known only through an array of handles")
def handle_only_in_array() -> Program:
    nearest = nearest_function()

    @wp.kernel(enable_backward=False)
    def query(handles: wp.array[wp.handle], points: wp.array[wp.vec3], out: wp.array[wp.vec4]) -> None:
        i = wp.tid()
        out[i] = nearest(handles[0], points[i])

    mesh = torus(4, 3, 0.25)
    handles = handle_array([mesh.id])
    return query_program([mesh], lambda *arrays: wp.launch(query, QUERIES, [handles, *arrays]))


@case("Meshes known only through a stepped view of an array of handles, and a slice of an array of structs")
def handles_in_views() -> Program:
    nearest = nearest_function()

    @wp.struct
    class Pair:
        tag: wp.uint8
        first: wp.handle
        shift: wp.vec3
        second: wp.handle

    @wp.kernel(enable_backward=False)
    def query(
        handles: wp.array[wp.handle],
        between: wp.array[wp.uint64],
        pairs: wp.array[Pair],
        points: wp.array[wp.vec3],
        out: wp.array[wp.vec4],
    ) -> None:
        i = wp.tid()
        pair = pairs[i % 2]
        total = nearest(handles[i % 3], points[i]) * float(between[i % 4])
        out[i] = total + nearest(wp.where(i % 4 > 1, pair.first, pair.second), points[i] - pair.shift)

    a, b, c = meshes = [torus(5, 3, 0.25), torus(4, 4, 0.5), torus(3, 3, 0.375)]
    # The numbers between the handles are not slots, and must keep their values.
    mixed = handle_array([2, a.id, 3, b.id, 5, a.id, 7])
    pairs = [Pair() for _ in range(4)]
    for tag, (first, second) in enumerate([(c, a), (b, c)], 1):
        pair = pairs[tag]
        pair.tag, pair.first, pair.second, pair.shift = (
            tag,
            first.id,
            second.id,
            wp.vec3(0.5 * tag, 0.0, 0.25),
        )
    views = [mixed[1::2], mixed.view(wp.uint64)[::2], wp.array(pairs, dtype=Pair)[1:3]]
    return query_program(meshes, lambda *arrays: wp.launch(query, QUERIES, [*views, *arrays]))
