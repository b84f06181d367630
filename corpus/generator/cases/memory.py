"""Copies, fills and arrays allocated during a capture."""

import numpy as np
import warp as wp

from generator.registry import Feed, Program, Rng, case
from generator.values import ints, reals


@case("zero_, fill_ (byte, int16, float64, vec3) and copies at offsets; no kernels")
def memory_ops() -> Program:
    v, w = wp.zeros(16, dtype=wp.vec3), wp.full(16, wp.vec3(9.0, 8.0, 7.0))
    b, s, d = wp.zeros(33, dtype=wp.uint8), wp.zeros(15, dtype=wp.int16), wp.zeros(8, dtype=wp.float64)

    def step() -> None:
        wp.copy(w, v, dest_offset=3, src_offset=1, count=9)
        v[2:6].fill_(wp.vec3(1.5, -2.5, 3.25))
        v[10:13].zero_()
        wp.copy(v, v, dest_offset=13, src_offset=4, count=3)
        b[3:20].fill_(0xC7)
        b[25:30].zero_()
        s[1:8].fill_(-12345)
        d[5:7].fill_(1.0 / 3.0)

    def feed(rng: Rng, _: int) -> Feed:
        return {
            "v": reals(rng, (16, 3)),
            "b": ints(rng, 33, 1, 256, np.uint8),
            "s": ints(rng, 15, 1, 30000, np.int16),
            "d": reals(rng, 8, np.float64),
        }

    both = {"v": v, "b": b, "s": s, "d": d}
    return Program(step, both, {**both, "w": w}, feed)


@case("Temporaries from wp.empty, wp.zeros, wp.full and wp.clone allocated inside the capture")
def temporaries() -> Program:
    @wp.kernel
    def fold(a: wp.array[float], b: wp.array[float], out: wp.array[float]) -> None:
        i = wp.tid()
        out[i] = a[i] * b[a.shape[0] - 1 - i]

    @wp.kernel
    def add_to(a: wp.array[float], out: wp.array[float]) -> None:
        i = wp.tid()
        out[i] = out[i] + a[i]

    x, y = wp.zeros(25), wp.zeros(25)

    def step() -> None:
        sums = wp.zeros(25)
        for scale in (0.5, -2.0):
            part = wp.empty(25)
            wp.launch(fold, 25, [wp.clone(x), wp.full(25, scale), part])
            wp.launch(add_to, 25, [part, sums])
        wp.launch(fold, 25, [sums, x, y])

    return Program(step, {"x": x}, {"y": y}, lambda rng, _: {"x": reals(rng, 25)})
