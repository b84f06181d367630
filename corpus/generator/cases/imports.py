"""What a compiled module imports from the program that loads it."""

from typing import Any

import numpy as np
import warp as wp
from numpy.typing import NDArray

from generator.registry import RELEASE, Feed, Program, Rng, case
from generator.values import ints

POINTS = 6
FUNCTIONS = 31
STEPS_PER_UNIT = 64
TIE_MARGIN = 0.01  # of a step: hundreds of float32 units in the last place of the largest result
# The optimiser brings in sincos, puts and putchar, but replaces floor, sqrt, abs and others by instructions.
BUILDS = {"optimised": "", "plain": "-fno-builtin"}


def own_module(flags: str) -> dict[str, Any]:
    """Return the options of a kernel that is compiled alone, with these flags."""
    flags = f"{flags} {wp.config.cpu_compiler_flags or ''}".strip()
    return {"enable_backward": False, "module": "unique", "module_options": {"cpu_compiler_flags": flags}}


def maths_kernel(flags: str) -> wp.Kernel:
    """Return a kernel that applies every maths function, in both precisions, to x in (0, 1) and y above 1."""

    @wp.func
    def apply_all(x: Any, y: Any, i: int, out: wp.array2d[Any]) -> None:  # noqa: ANN401 (Warp's generics)
        out[i, 0] = wp.acos(x)
        out[i, 1] = wp.asin(x)
        out[i, 2] = wp.atan(x)
        out[i, 3] = wp.atan2(x, y)
        out[i, 4] = wp.cbrt(x)
        out[i, 5] = wp.ceil(x * y)
        out[i, 6] = wp.cos(x)
        out[i, 7] = wp.cosh(x)
        out[i, 8] = wp.erf(x)
        out[i, 9] = wp.erfc(x)
        out[i, 10] = wp.exp(x)
        out[i, 11] = wp.abs(x - y)
        out[i, 12] = wp.floor(x * y)
        out[i, 13] = wp.mod(y, x)
        out[i, 14] = wp.log(x)
        out[i, 15] = wp.log10(x)
        out[i, 16] = wp.log2(x)
        out[i, 17] = wp.pow(y, x)
        out[i, 18] = wp.rint(x * y)
        out[i, 19] = wp.round(x * y)
        out[i, 20] = wp.sin(y)
        out[i, 21] = wp.sinh(x)
        out[i, 22] = wp.sqrt(x)
        out[i, 23] = wp.tan(x)
        out[i, 24] = wp.tanh(x)
        out[i, 25] = wp.trunc(x * y)
        out[i, 26] = wp.erfinv(x)
        out[i, 27] = wp.erfcinv(x)
        out[i, 28] = wp.sin(x + y) * wp.cos(x + y)
        out[i, 29] = wp.pow(type(x)(2.0), x)
        out[i, 30] = wp.trace(wp.diag(wp.vector(x, y)) * wp.diag(wp.vector(y, x)))  # fma

    @wp.kernel(**own_module(flags))
    def maths(points: wp.array[wp.vec2], narrow: wp.array2d[float], wide: wp.array2d[wp.float64]) -> None:
        i = wp.tid()
        p = points[i]
        apply_all(p[0], p[1], i, narrow)
        apply_all(wp.float64(p[0]), wp.float64(p[1]), i, wide)

    return maths


def library_kernel(flags: str) -> wp.Kernel:
    """Return a kernel that imports the other names. It prints or fails only if a stride is not positive."""
    powers = (
        "ldexp(3.0, n) + ldexpf(5.0f, n) + exp2(n + 0.25) + exp2f(n + 0.25f)" if RELEASE >= (1, 16) else "n"
    )

    # No builtin of Warp's leads to these, except through one optimiser or another.
    @wp.func_native(f"""
        char text[8] = {{1, 2, 3, 4, 5, 6, 7, 8}};
        __builtin_memmove(text + 1, text, n);
        memcpy(text + 5, text, n - 1);
        memset(text, 9, n - 1);
        int sum = static_cast<int>({powers});
        for (char c : text) sum = 3 * sum + c;
        return sum;
    """)
    def native(n: int) -> int:  # type: ignore[empty-body]
        ...

    @wp.kernel(**own_module(flags))
    def library(special: wp.array[wp.float64], strides: wp.array[int], out: wp.array2d[int]) -> None:
        i = wp.tid()
        stride = strides[i]
        if stride < 0:
            wp.printf("stride %d\n", stride)
            wp.printf("is negative\n")
            wp.printf("\n")
        out[i, 0] = wp.where(wp.isnan(special[i]), 1, 0)
        out[i, 1] = wp.where(wp.isinf(special[i]), 1, 0)
        out[i, 2] = wp.where(wp.isfinite(special[i]), 1, 0)
        out[i, 3] = wp.abs(stride - 3) + 10 * int(wp.abs(wp.int64(stride - 2)))
        out[i, 4] = strides[::stride].shape[0]  # a slice asserts that its step is not 0
        out[i, 5] = native(stride)

    return library


def points_far_from_ties(rng: Rng, maths: wp.Kernel) -> NDArray[np.float32]:
    """Return points whose rounded results hold if the maths library differs in its last bits."""
    n = 20 * POINTS
    candidates = rng.uniform((0.1, 1.1), (0.9, 4.0), (n, 2)).astype(np.float32)
    narrow, wide = wp.zeros((n, FUNCTIONS)), wp.zeros((n, FUNCTIONS), dtype=wp.float64)
    wp.launch(maths, n, [wp.array(candidates, dtype=wp.vec2), narrow, wide])
    distance_to_tie = np.abs(wide.numpy() * STEPS_PER_UNIT % 1.0 - 0.5)
    return candidates[np.flatnonzero(distance_to_tie.min(axis=1) > TIE_MARGIN)[:POINTS]]


@case("Modules that import the maths, C library and _wp_ names; results are rounded far from ties")
def math_imports() -> Program:
    @wp.kernel(enable_backward=False)
    def coarsen(narrow: wp.array2d[float], wide: wp.array2d[wp.float64], out: wp.array2d[wp.vec2s]) -> None:
        i, j = wp.tid()
        a, b = narrow[i, j] * float(STEPS_PER_UNIT), float(wide[i, j]) * float(STEPS_PER_UNIT)
        out[i, j] = wp.vec2s(wp.int16(wp.rint(a)), wp.int16(wp.rint(b)))

    maths = {name: maths_kernel(flags) for name, flags in BUILDS.items()}
    library = {name: library_kernel(flags) for name, flags in BUILDS.items()}
    shape = (POINTS, FUNCTIONS)
    points, narrow, wide = (
        wp.zeros(POINTS, dtype=wp.vec2),
        wp.zeros(shape),
        wp.zeros(shape, dtype=wp.float64),
    )
    special, strides = wp.zeros(POINTS, dtype=wp.float64), wp.zeros(POINTS, dtype=int)
    outputs = {f"maths_{name}": wp.zeros(shape, dtype=wp.vec2s) for name in BUILDS}
    outputs |= {f"library_{name}": wp.zeros((POINTS, 6), dtype=int) for name in BUILDS}

    def step() -> None:
        for name in BUILDS:
            wp.launch(maths[name], POINTS, [points, narrow, wide])
            wp.launch(coarsen, shape, [narrow, wide, outputs[f"maths_{name}"]])
            wp.launch(library[name], POINTS, [special, strides, outputs[f"library_{name}"]])

    def feed(rng: Rng, _: int) -> Feed:
        return {
            "points": points_far_from_ties(rng, maths["plain"]),
            "special": rng.permutation([np.nan, np.inf, -np.inf, 0.0, 1e308, -5e-324]),
            "strides": ints(rng, POINTS, 1, 5),
        }

    return Program(step, {"points": points, "special": special, "strides": strides}, outputs, feed, (1, 1))
