"""Array arguments: views, strides and index lists."""

from typing import Literal

import numpy as np
import warp as wp

from generator.registry import Feed, Program, Rng, case
from generator.values import ints, reals


@case("Slices, reshapes and retyped views of one base array, bound under two names")
def array_views() -> Program:
    @wp.kernel
    def combine(a: wp.array[float], b: wp.array[float], out: wp.array[float]) -> None:
        i = wp.tid()
        out[i] = a[i] - 0.5 * b[i]

    @wp.kernel
    def swizzle(v: wp.array[wp.vec3]) -> None:
        i = wp.tid()
        p = v[i]
        v[i] = wp.vec3(p[2], p[0], p[1])

    @wp.kernel
    def flip_sign(bits: wp.array[wp.uint32]) -> None:
        i = wp.tid()
        bits[i] = bits[i] ^ (wp.uint32(1) << wp.uint32(31))

    base = wp.zeros(60)

    def step() -> None:
        wp.launch(combine, 12, [base[0:12], base[5:17], base[20:32]])
        wp.launch(combine, 10, [base[30:40], base[30:40], base[30:40]])
        wp.launch(combine, 6, [base.reshape((10, 6))[1], base[10:50][8:14], base.reshape((10, 6))[7]])
        wp.launch(swizzle, 4, [base.reshape((20, 3)).view(wp.vec3)[16:20]])
        wp.launch(flip_sign, 5, [base.view(wp.uint32)[2:7]])

    return Program(step, {"before": base}, {"after": base}, lambda rng, _: {"before": reals(rng, 60)})


@case("Non-contiguous arguments: stepped, transposed, a column and a 2D window")
def array_strided() -> Program:
    @wp.kernel
    def line(a: wp.array[float], b: wp.array[float], out: wp.array[float]) -> None:
        i = wp.tid()
        out[i] = a[i] * 3.0 + b[i]

    @wp.kernel
    def sheet(a: wp.array2d[float], out: wp.array2d[float]) -> None:
        i, j = wp.tid()
        out[i, j] = a[i, j] + float(i - 2 * j)

    x, m = wp.zeros(32), wp.zeros((8, 6))
    y, t = wp.full(32, -7.0), wp.full((9, 12), -9.0)

    def step() -> None:
        wp.launch(line, 8, [x[1:32:4], m[:, 2], y[0:16:2]])
        wp.launch(line, 10, [x[3:23:2], x[2:32:3], y[20:30]])
        wp.launch(sheet, (6, 8), [m.transpose(), t[2:8, 3:11]])

    return Program(
        step,
        {"x": x, "m": m},
        {"y": y, "t": t},
        lambda rng, _: {"x": reals(rng, 32), "m": reals(rng, (8, 6))},
    )


@case("wp.indexedarray gather and scatter with indices that change each round; one 2D axis is not indexed")
def array_indexed() -> Program:
    @wp.kernel
    def route(src: wp.indexedarray[float], dst: wp.indexedarray[float]) -> None:
        i = wp.tid()
        dst[i] = src[i] * 2.0 + float(i)

    @wp.kernel
    def columns(src: wp.indexedarray[float, Literal[2]], out: wp.array2d[float]) -> None:
        i, j = wp.tid()
        out[i, j] = src[i, j]

    x, y, m, picked = wp.zeros(20), wp.full(20, 0.5), wp.zeros((4, 20)), wp.zeros((4, 7))
    take, put = wp.zeros(7, dtype=int), wp.zeros(7, dtype=int)

    def step() -> None:
        wp.launch(route, 7, [wp.indexedarray(x, [take]), wp.indexedarray(y, [put])])
        wp.launch(columns, (4, 7), [wp.indexedarray(m, [None, take]), picked])

    def feed(rng: Rng, _: int) -> Feed:
        order = rng.permutation(20)[:7].astype(np.int32)
        return {"x": reals(rng, 20), "m": reals(rng, (4, 20)), "take": ints(rng, 7, 0, 20), "put": order}

    return Program(step, {"x": x, "m": m, "take": take, "put": put}, {"y": y, "picked": picked}, feed)


@case("Empty arrays as arguments and as bindings, with an empty slice and a null array")
def array_empty() -> Program:
    @wp.kernel
    def measure(
        x: wp.array[int],
        empty: wp.array[int],
        flat: wp.array2d[int],
        sliver: wp.array[int],
        null: wp.array[int],
        y: wp.array[int],
    ) -> None:
        i = wp.tid()
        y[i] = (
            x[i]
            + 100 * flat.shape[0]
            + 1000 * (empty.shape[0] + flat.shape[1] + sliver.shape[0] + null.shape[0])
        )

    x, y = wp.zeros(5, dtype=int), wp.zeros(5, dtype=int)
    empty, flat = wp.zeros(0, dtype=int), wp.zeros((3, 0), dtype=int)

    def step() -> None:
        empty.zero_()
        wp.launch(measure, 5, [x, empty, flat, x[2:2], None, y])

    def feed(rng: Rng, _: int) -> Feed:
        return {"x": ints(rng, 5, 1, 100)}

    return Program(step, {"x": x, "empty": empty}, {"y": y, "flat": flat}, feed)
