"""Launch shapes, and the modules that kernels come from."""

import numpy as np
import warp as wp

from generator.registry import Program, case
from generator.values import ints, reals


@case("One 1D launch that accumulates into its output, so state carries over between rounds")
def launch_simple() -> Program:
    @wp.kernel
    def blend(x: wp.array[float], gain: float, y: wp.array[float]) -> None:
        i = wp.tid()
        y[i] = 0.5 * y[i] + gain * x[i]

    x, y = wp.zeros(37), wp.array(np.linspace(1, 2, 37), dtype=float)
    return Program(
        lambda: wp.launch(blend, 37, [x, 1.75, y]), {"x": x}, {"y": y}, lambda rng, _: {"x": reals(rng, 37)}
    )


@case("2D, 3D and 4D launches with unequal extents, and one launch with more axes than its kernel reads")
def launch_nd() -> Program:
    @wp.kernel
    def two(x: wp.array[int], out: wp.array2d[int]) -> None:
        i, j = wp.tid()
        out[i, j] = x[i] * 100 + x[j + 8] + i

    @wp.kernel
    def three(x: wp.array[int], out: wp.array3d[int]) -> None:
        i, j, k = wp.tid()
        out[i, j, k] = x[i] * 10000 + x[j + 4] * 100 + x[k + 9]

    @wp.kernel
    def four(x: wp.array[int], out: wp.array4d[int]) -> None:
        i, j, k, m = wp.tid()
        out[i, j, k, m] = x[i] * 1000000 + x[j + 2] * 10000 + x[k + 5] * 100 + x[m + 10]

    @wp.kernel
    def fewer(x: wp.array[int], out: wp.array[int]) -> None:
        i = wp.tid()
        wp.atomic_add(out, i, x[i])

    x, folded = wp.zeros(16, dtype=int), wp.zeros(6, dtype=int)
    o2, o3, o4 = (wp.zeros(s, dtype=int) for s in [(5, 7), (3, 4, 6), (2, 3, 5, 4)])

    def step() -> None:
        wp.launch(two, o2.shape, [x, o2])
        wp.launch(three, o3.shape, [x, o3])
        wp.launch(four, o4.shape, [x, o4])
        wp.launch(fewer, (6, 3), [x, folded])

    outputs = {"out2": o2, "out3": o3, "out4": o4, "folded": folded}
    return Program(step, {"x": x}, outputs, lambda rng, _: {"x": ints(rng, 16, 1, 100)})


@case('Two module="unique" kernels with the same name and different bodies')
def unique_same_name() -> Program:
    def make(factor: int, term: int) -> wp.Kernel:
        @wp.kernel(module="unique")
        def apply(x: wp.array[int], out: wp.array[int]) -> None:
            i = wp.tid()
            out[i] = x[i] * factor + term

        return apply

    first, second = make(3, 1), make(-5, 40)
    x, a, b, c = (wp.zeros(10, dtype=int) for _ in range(4))

    def step() -> None:
        wp.launch(first, 10, [x, a])
        wp.launch(second, 10, [a, b])
        wp.launch(first, 10, [b, c])

    return Program(step, {"x": x}, {"a": a, "b": b, "c": c}, lambda rng, _: {"x": ints(rng, 10, 1, 1000)})


@case("One kernel launched from two versions of its module, which differ in an option")
def module_versions() -> Program:
    @wp.kernel(enable_backward=False)
    def stir(term: int, x: wp.array[int]) -> None:
        i = wp.tid()
        for k in range(4):
            x[i] = (3 * x[i] + term + k) % 10007

    x = wp.zeros(10, dtype=int)

    def step() -> None:
        for unroll in (16, 2):
            wp.set_module_options({"max_unroll": unroll})
            wp.launch(stir, 10, [unroll, x])

    return Program(step, {"x": x}, {"x": x}, lambda rng, _: {"x": ints(rng, 10, 1, 1000)}, (1, 2))


@case("A kernel with no parameters, between two that have some")
def launch_no_parameters() -> Program:
    @wp.kernel
    def idle() -> None:
        pass

    @wp.kernel
    def add(x: wp.array[int], y: wp.array[int]) -> None:
        i = wp.tid()
        y[i] = 3 * y[i] + x[i]

    x, y = wp.zeros(6, dtype=int), wp.ones(6, dtype=int)

    def step() -> None:
        wp.launch(add, 6, [x, y])
        wp.launch(idle, 3)
        wp.launch(add, 6, [x, y])

    return Program(step, {"x": x}, {"y": y}, lambda rng, _: {"x": ints(rng, 6, 1, 100)})


@case("Launches of 0 and of 4 x 0 threads, for which Warp writes no record, beside an ordinary one")
def launch_zero_size() -> Program:
    @wp.kernel
    def line(x: wp.array[int], y: wp.array[int]) -> None:
        i = wp.tid()
        y[i] = y[i] + x[i]

    @wp.kernel
    def sheet(y: wp.array[int]) -> None:
        i, j = wp.tid()
        y[i] = -1 - j

    x, y = wp.zeros(6, dtype=int), wp.ones(6, dtype=int)

    def step() -> None:
        wp.launch(line, 0, [x, y])
        wp.launch(line, 6, [x, y])
        wp.launch(sheet, (4, 0), [y])

    return Program(step, {"x": x}, {"y": y}, lambda rng, _: {"x": ints(rng, 6, 1, 100)})
