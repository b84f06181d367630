"""Many operations on slices of one array. Such a case has few files, so that every format can afford it."""

from collections.abc import Callable

import numpy as np
import warp as wp

from generator.registry import Feed, Program, Rng, case
from generator.values import ints, reals


def in_place(step: Callable[[], object], x: wp.array) -> Program:
    """Bind one array of floats as both input and output."""
    return Program(step, {"x": x}, {"x": x}, lambda rng, _: {"x": reals(rng, x.shape)}, (1, 2))


@case("Copies and zero fills at offsets, one through a temporary; no kernels")
def slices_copy() -> Program:
    x = wp.zeros(40)

    def step() -> None:
        wp.copy(x, x, dest_offset=3, src_offset=21, count=9)
        x[22:25].zero_()
        wp.copy(x[30:37], wp.clone(x[19:26]))

    return in_place(step, x)


@case("fill_ with patterns of 1, 2, 4 and 12 bytes; no kernels")
def slices_fill() -> Program:
    x = wp.zeros(36)

    def step() -> None:
        wp.copy(x[30:36], x[0:6])
        x[1:5].fill_(-2.75)
        x.reshape((12, 3)).view(wp.vec3)[3:6].fill_(wp.vec3(1.5, -2.5, 3.25))
        wp.array(ptr=x.ptr + 80, shape=6, dtype=wp.int16).fill_(0x1234)
        wp.array(ptr=x.ptr + 100, shape=7, dtype=wp.uint8).fill_(0x3C)

    return in_place(step, x)


@case("Launches of ranks 1 to 4 on stepped and transposed views, with a null array")
def slices_launch() -> Program:
    @wp.kernel(enable_backward=False)
    def one(a: wp.array[float], null: wp.array[int], b: wp.array[float]) -> None:
        i = wp.tid()
        b[i] = 0.5 * b[i] + a[i] + float(i + null.shape[0])

    @wp.kernel(enable_backward=False)
    def two(a: wp.array2d[float]) -> None:
        i, j = wp.tid()
        a[i, j] = 0.5 * a[i, j] + float(10 * i + j)

    @wp.kernel(enable_backward=False)
    def three(a: wp.array3d[float]) -> None:
        i, j, k = wp.tid()
        a[i, j, k] = 0.5 * a[i, j, k] + float(100 * i + 10 * j + k)

    @wp.kernel(enable_backward=False)
    def four(a: wp.array4d[float]) -> None:
        i, j, k, m = wp.tid()
        a[i, j, k, m] = 0.5 * a[i, j, k, m] + float(1000 * i + 100 * j + 10 * k + m)

    x = wp.zeros(120)

    def step() -> None:
        wp.launch(one, 7, [x[1:29:4], None, x[36:50:2]])
        wp.launch(one, (5, 3), [x[60:65], None, x[70:75]])  # more axes than the kernel reads
        wp.launch(two, (7, 4), [x.reshape((12, 10))[2:6, 1:8].transpose()])
        wp.launch(three, (3, 4, 2), [x.reshape((4, 5, 6))[1:, :4, ::3]])
        wp.launch(four, (2, 3, 4, 5), [x.reshape((2, 3, 4, 5))])

    return in_place(step, x)


@case("A launch that gathers through an indexed array, and its backward launch")
def slices_backward() -> Program:
    @wp.kernel
    def weigh(gain: float, w: wp.array[float], y: wp.array[float], v: wp.indexedarray[float]) -> None:
        i = wp.tid()
        y[i] = gain * w[i] * v[i] * v[i]

    x, take = wp.zeros((6, 5)), wp.array([3, 0, 3, 4, 1], dtype=int)

    def step() -> None:
        inputs = [0.25, x[0], x[1], wp.indexedarray(x[2], [take])]
        wp.launch(weigh, 5, inputs)
        wp.launch(weigh, 5, inputs, adj_inputs=[0.0, x[3], x[4], x[5]], adjoint=True)

    return in_place(step, x)


@case("Two scans, a radix sort, a segmented sort and a run-length encoding; no kernels")
def slices_sort_scan() -> Program:
    n = 24
    x, bounds = wp.zeros((13, n), dtype=int), wp.array([0, 5, 5, 17, n], dtype=int)

    def rows(first: int) -> wp.array:
        return x.flatten()[first * n : (first + 2) * n]

    def step() -> None:
        wp.utils.array_scan(x[0], x[8], inclusive=False)
        wp.utils.radix_sort_pairs(rows(0), rows(2), n)
        wp.utils.segmented_sort_pairs(rows(4), rows(6), n, bounds)
        for scratch in (1, 3, 5, 7, 10, 11):
            x[scratch].zero_()
        wp.utils.runlength_encode(x[0], x[10], x[11], run_count=x[12][3:4])
        wp.utils.array_scan(x[11], x[9], inclusive=True)

    return Program(step, {"x": x}, {"x": x}, lambda rng, _: {"x": ints(rng, x.shape, -9, 9)}, (1, 2))


@case("array_sum and array_inner, whole and along an axis; no kernels")
def slices_reduce() -> Program:
    x = wp.zeros((6, 12))

    def step() -> None:
        wp.utils.array_sum(x[0], out=x[5][0:1])
        wp.utils.array_inner(x[1], x[2], out=x[5][1:2])
        wp.utils.array_sum(x[0:4], out=x[4:5], axis=0)

    return in_place(step, x)


@case("fill_ and zero_ of stepped, transposed and windowed views of ranks 1 to 4; no kernels")
def fill_strided() -> Program:
    x = wp.zeros((5, 72))

    def step() -> None:
        x[0][3:60:7].fill_(1.5)
        x[1].reshape((8, 9))[1:6, 2:8:2].transpose().fill_(-2.25)
        x[2].reshape((3, 4, 6))[1:, ::3, 1:5].zero_()
        x[3].reshape((2, 3, 3, 4))[:, 1:, ::2, 1:3].fill_(9.0)
        x[4].reshape((24, 3)).view(wp.vec3)[2:20:5].fill_(wp.vec3(4.0, 5.0, 6.0))

    return in_place(step, x)


@case("fill_ and zero_ of indexed arrays whose indices change each round; no kernels")
def fill_indexed() -> Program:
    x, picks = wp.zeros((4, 72)), wp.zeros(12, dtype=int)

    def step() -> None:
        wp.indexedarray(x[0][::9], [picks[0:5]]).fill_(1.5)
        wp.indexedarray(x[1].reshape((9, 8)), [None, picks[5:8]]).zero_()
        wp.indexedarray(x[2].reshape((6, 2, 6)), [picks[8:10], None, picks[9:12]]).fill_(-2.25)
        wp.indexedarray(x[3].reshape((24, 3)).view(wp.vec3), [picks[2:6]]).fill_(wp.vec3(4.0, 5.0, 6.0))

    def feed(rng: Rng, _: int) -> Feed:
        return {"x": reals(rng, x.shape), "picks": np.resize(rng.permutation(6), 12).astype(np.int32)}

    return Program(step, {"x": x, "picks": picks}, {"x": x}, feed, (1, 1))
