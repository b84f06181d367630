"""Arguments passed by value: scalars, vectors, matrices and structs."""

from typing import Any

import numpy as np
import warp as wp

from generator.registry import Program, case
from generator.values import ints, reals

Table: Any = wp.types.vector(150, wp.float32)
Square: Any = wp.types.matrix((8, 8), wp.float64)


@case("By-value scalars of every width, including bool and float16, ordered to need padding")
def args_scalars() -> Program:
    @wp.kernel
    def mix(
        a: wp.int8,
        b: wp.float64,
        c: wp.uint8,
        d: wp.float16,
        e: wp.int32,
        f: wp.bool,
        g: wp.int64,
        h: wp.int16,
        x: wp.array[wp.int64],
        k: wp.uint16,
        m: wp.float32,
        n: wp.uint64,
        p: wp.uint32,
        y: wp.array[wp.float16],
        whole: wp.array2d[wp.int64],
        real: wp.array2d[wp.float64],
        halves: wp.array[wp.float16],
        last: wp.int8,
    ) -> None:
        i = wp.tid()
        v = x[i]
        whole[i, 0] = v * wp.int64(a)
        whole[i, 1] = v * wp.int64(c)
        whole[i, 2] = v * wp.int64(h)
        whole[i, 3] = v * wp.int64(k)
        whole[i, 4] = v * wp.int64(e)
        whole[i, 5] = v * wp.int64(p)
        whole[i, 6] = v + g
        whole[i, 7] = wp.int64(wp.uint64(v) ^ n)
        whole[i, 8] = wp.where(f, v + wp.int64(last), -v)
        real[i, 0] = wp.float64(v) * b
        real[i, 1] = wp.float64(v) * wp.float64(m)
        real[i, 2] = wp.float64(v) * wp.float64(d)
        halves[i] = y[i] * d + y[i]

    x, y, halves = wp.zeros(9, dtype=wp.int64), wp.zeros(9, dtype=wp.float16), wp.zeros(9, dtype=wp.float16)
    whole, real = wp.zeros((9, 9), dtype=wp.int64), wp.zeros((9, 3), dtype=wp.float64)
    args = [-113, 2.718281828459045, 241, -1.3, -1900000007, True, -(2**52) - 11, -30011, x, 60013, 0.3183]
    args += [0xF1E2D3C4B5A69788, 4000000009, y, whole, real, halves, -7]
    return Program(
        lambda: wp.launch(mix, 9, args),
        {"x": x, "y": y},
        {"whole": whole, "real": real, "halves": halves},
        lambda rng, _: {"x": ints(rng, 9, 1, 10**6, np.int64), "y": reals(rng, 9, np.float16)},
    )


@case("Vectors, matrices, a quaternion and a transform passed by value")
def args_vec_mat() -> Program:
    @wp.kernel
    def place(
        tint: wp.vec3ub,
        shift: wp.vec3,
        m2: wp.mat22d,
        small: wp.vec3h,
        m3: wp.mat33,
        x: wp.array[wp.vec3],
        q: wp.quat,
        pair: wp.vec2i,
        m4: wp.mat44,
        pose: wp.transform,
        out: wp.array[wp.vec3],
        wide: wp.array[wp.vec2d],
    ) -> None:
        i = wp.tid()
        p = wp.quat_rotate(q, m3 * x[i] + shift)
        p = wp.transform_point(pose, wp.transform_point(m4, p))
        out[i] = p + wp.vec3(small) + wp.vec3(tint)
        wide[i] = m2 * wp.vec2d(wp.float64(p[0]), wp.float64(p[2])) + wp.vec2d(pair)

    fixed = np.random.default_rng(1)
    x, out, wide = wp.zeros(11, dtype=wp.vec3), wp.zeros(11, dtype=wp.vec3), wp.zeros(11, dtype=wp.vec2d)
    args = [
        wp.vec3ub(3, 200, 17),
        wp.vec3(0.25, -1.5, 3.0),
        wp.mat22d(1.1, -2.2, 3.3, 0.7),
        wp.vec3h(0.5, -0.125, 2.0),
        wp.mat33(*reals(fixed, 9).tolist()),
        x,
        wp.quat(0.1, 0.7, -0.1, 0.7),
        wp.vec2i(-4, 9),
        wp.mat44(*reals(fixed, 16).tolist()),
        wp.transform((1.0, 2.0, -3.0), (0.5, -0.5, 0.5, 0.5)),
        out,
        wide,
    ]
    return Program(
        lambda: wp.launch(place, 11, args),
        {"x": x},
        {"out": out, "wide": wide},
        lambda rng, _: {"x": reals(rng, (11, 3))},
    )


@case("A by-value struct of more than 1 KB with mixed alignment")
def args_big_struct() -> Program:
    @wp.struct
    class Settings:
        tag: wp.uint8
        square: Square
        middle: wp.int16
        table: Table
        bias: wp.float64
        last: wp.int8

    @wp.kernel
    def look_up(lead: wp.int8, s: Settings, x: wp.array[wp.float64], out: wp.array[wp.float64]) -> None:
        i = wp.tid()
        v = x[i] * wp.float64(s.table[i]) + s.square[(i // 8) % 8, i % 8] + s.bias
        out[i] = v + wp.float64(s.tag) + wp.float64(s.middle) * wp.float64(s.last) + wp.float64(lead)

    fixed = np.random.default_rng(2)
    s = Settings()
    s.tag, s.middle, s.bias, s.last = 201, -1234, 0.0625, -3
    s.square, s.table = Square(*reals(fixed, 64, np.float64).tolist()), Table(*reals(fixed, 150).tolist())
    x, out = wp.zeros(150, dtype=wp.float64), wp.zeros(150, dtype=wp.float64)
    return Program(
        lambda: wp.launch(look_up, 150, [5, s, x, out]),
        {"x": x},
        {"out": out},
        lambda rng, _: {"x": reals(rng, 150, np.float64)},
    )


@case("A by-value struct whose nested structs hold arrays, one of them a slice and one left null")
def struct_nested_arrays() -> Program:
    @wp.struct
    class Channel:
        on: wp.uint8
        samples: wp.array[float]
        gain: float

    @wp.struct
    class Mixer:
        offset: wp.int16
        left: Channel
        unused: wp.array[int]
        right: Channel
        out: wp.array[wp.vec2]

    @wp.kernel
    def run(m: Mixer) -> None:
        i = wp.tid()
        a = m.left.samples[i] * m.left.gain * float(m.left.on)
        b = m.right.samples[i] * m.right.gain * float(m.right.on)
        m.out[i] = wp.vec2(a + b, a - b + float(m.offset) + float(m.unused.shape[0]))

    a, b, out = wp.zeros(14), wp.zeros(20), wp.zeros(14, dtype=wp.vec2)
    left, right, m = Channel(), Channel(), Mixer()
    left.on, left.samples, left.gain = 1, a, 0.75
    right.on, right.samples, right.gain = 3, b[6:20], -1.25
    m.offset, m.left, m.right, m.out = -11, left, right, out
    return Program(
        lambda: wp.launch(run, 14, [m]),
        {"a": a, "b": b},
        {"out": out},
        lambda rng, _: {"a": reals(rng, 14), "b": reals(rng, 20)},
    )


@case("A by-value struct of 64 bytes that holds an array")
def struct_one_array() -> Program:
    @wp.struct
    class Scaled:
        gain: float
        values: wp.array[float]

    @wp.kernel(enable_backward=False)
    def scale(s: Scaled) -> None:
        i = wp.tid()
        s.values[i] = s.gain * s.values[i]

    s, x = Scaled(), wp.zeros(9)
    s.gain, s.values = -1.25, x[2:8]
    return Program(
        lambda: wp.launch(scale, 6, [s]), {"x": x}, {"x": x}, lambda rng, _: {"x": reals(rng, 9)}, (1, 2)
    )
