"""Kernels that are compiled and recorded, and never run. Only their parameters and options matter."""

import warp as wp


@wp.struct
class Inner:
    """An array after padding."""

    tag: wp.int16
    weights: wp.array[wp.float32]


@wp.struct
class Outer:
    """Arrays at two depths, and padding at the end."""

    flag: wp.uint8
    values: wp.array[wp.float32]
    corner: wp.vec2d
    inner: Inner
    last: wp.float32


@wp.kernel
def scalars(
    a: wp.uint8,
    b: wp.float64,
    c: wp.int16,
    d: wp.float16,
    e: wp.bool,
    f: wp.uint64,
    g: wp.int32,
    h: wp.float32,
    out: wp.array[wp.float32],
) -> None:
    out[wp.tid()] = h


@wp.kernel
def composites(
    a: wp.vec3, b: wp.int8, c: wp.mat33d, d: wp.vec3h, e: wp.transform, out: wp.array2d[wp.float32]
) -> None:
    i, j = wp.tid()
    out[i, j] = a[0]


@wp.kernel
def structs(a: wp.uint16, b: Outer, out: wp.array3d[wp.float32]) -> None:
    i, j, k = wp.tid()
    out[i, j, k] = b.last


@wp.kernel
def indexed(a: wp.indexedarray[wp.float32], b: wp.float32, out: wp.array4d[wp.float32]) -> None:
    i, j, k, m = wp.tid()
    out[i, j, k, m] = b


@wp.kernel(launch_bounds=64)
def bounded(out: wp.array[wp.float32]) -> None:
    out[wp.tid()] = 1.0


@wp.kernel(grid_stride=False)
def lean(out: wp.array2d[wp.float32]) -> None:
    i, j = wp.tid()
    out[i, j] = 1.0


@wp.kernel(cluster_dim=4)
def clustered(out: wp.array[wp.float32]) -> None:
    out[wp.tid()] = 1.0


@wp.kernel(grid_stride=False, cluster_dim=16)
def lean_clustered(out: wp.array[wp.float32]) -> None:
    out[wp.tid()] = 1.0
