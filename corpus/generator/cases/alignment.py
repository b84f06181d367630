"""Neighbouring values whose places depend on their alignment, which format 3 does not store."""

from typing import Any

import warp as wp

from generator.faults import GUESSED_ALIGNMENT
from generator.registry import Program, case
from generator.values import reals


def scaling_program(kernel: wp.Kernel, *values: Any) -> Program:  # noqa: ANN401 (any argument of a kernel)
    """Launch a kernel that takes `values`, and then six floats that it changes."""
    x = wp.zeros(6)
    return Program(
        lambda: wp.launch(kernel, 6, [*values, x]),
        {"x": x},
        {"x": x},
        lambda rng, _: {"x": reals(rng, 6)},
        (1, 2),
    )


@case("A float and then a double, which its size alone does not tell from two floats")
def args_float_double() -> Program:
    @wp.kernel(enable_backward=False)
    def affine(a: float, b: wp.float64, x: wp.array[float]) -> None:
        i = wp.tid()
        x[i] = a * x[i] + float(b)

    return scaling_program(affine, 1.25, -0.3)


@case("A float and then a vec2, which its size alone does not tell from a double")
def args_float_vec2() -> Program:
    @wp.kernel(enable_backward=False)
    def affine(a: float, b: wp.vec2, x: wp.array[float]) -> None:
        i = wp.tid()
        x[i] = a * x[i] + b[i % 2]

    return scaling_program(affine, 1.25, wp.vec2(-0.3, 7.0))


@case("A float and then a vec3, whose size of 12 bytes settles its place", fault=GUESSED_ALIGNMENT)
def args_float_vec3() -> Program:
    @wp.kernel(enable_backward=False)
    def affine(a: float, b: wp.vec3, x: wp.array[float]) -> None:
        i = wp.tid()
        x[i] = a * x[i] + b[i % 3]

    return scaling_program(affine, 1.25, wp.vec3(-0.3, 7.0, 0.5))


@case("A matrix, a struct, a vector and scalars of every width, in an order that needs no padding")
def args_unpadded() -> Program:
    @wp.struct
    class Range:
        low: wp.int16
        high: wp.float64

    @wp.kernel(enable_backward=False)
    def mix(
        m: wp.mat44,
        r: Range,
        wide: wp.int64,
        v: wp.vec3,
        n: wp.uint32,
        x: wp.array[float],
        half: wp.float16,
        byte: wp.int8,
        flag: wp.bool,
    ) -> None:
        i = wp.tid()
        total = wp.transform_point(m, v * x[i])[i % 3] + m[3, 3] * float(r.low) + float(r.high)
        total += float(wide >> wp.int64(40)) + float(n >> wp.uint32(28)) + float(half) * float(byte)
        x[i] = wp.where(flag, total, 0.0)

    r, x = Range(), wp.zeros(6)
    r.low, r.high = -3, 0.1
    before = [wp.mat44(*(k / 8 for k in range(16))), r, -(5 << 40), wp.vec3(0.5, -1.0, 2.0), 0xB0000000]
    return Program(
        lambda: wp.launch(mix, 6, [*before, x, 1.5, -7, True]),
        {"x": x},
        {"x": x},
        lambda rng, _: {"x": reals(rng, 6)},
        (1, 2),
    )
