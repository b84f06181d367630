"""Sorts, scans and reductions on overlapping arrays and on values that are not finite.

Floats that may not be finite are bound as unsigned integers: their exact bits are what is tested.
"""

from typing import Any

import numpy as np
import warp as wp
from numpy.typing import NDArray

from generator.registry import Feed, Program, Rng, case
from generator.values import ints, reals

UNSIGNED = {32: wp.uint32, 64: wp.uint64}
FLOAT = {32: wp.float32, 64: wp.float64}


def float_bits(values: NDArray[Any], width: int) -> NDArray[Any]:
    """Return the bits of `values` as floats of that width."""
    return values.astype(f"float{width}").view(f"uint{width}")


def nan_bits(rng: Rng, n: int, width: int) -> NDArray[Any]:
    """Return the bits of NaNs with random signs and payloads, both quiet and signalling."""
    noise = rng.integers(0, 2**width, n, dtype=f"uint{width}")
    return np.asarray(noise | float_bits(np.array([np.inf]), width) | 1)


def key_bits(rng: Rng, n: int, width: int) -> NDArray[Any]:
    """Return n keys with repeats, among them the extremes of every key type of that width."""
    top = 2 ** (width - 1)
    kinds = [
        np.array([0, 1, top - 1, top, top + 1, 2 * top - 1], f"uint{width}"),  # as floats: ±0, subnormal, NaN
        float_bits(np.array([np.inf, -np.inf, 1.0, -1.0]), width),
        nan_bits(rng, 4, width),
        rng.integers(0, 2 * top, n // 2, dtype=f"uint{width}"),
    ]
    return rng.permutation(np.resize(np.concatenate(kinds), n))


def radix_program(width: int, key_types: dict[str, type], bit_ranges: list[tuple[int, int]]) -> Program:
    """Sort the same bits as each key type, on each bit range, with 4-byte and 8-byte values in turn."""
    n, value_types = 48, (wp.int32, wp.int64)
    source, keys = wp.zeros(n, dtype=UNSIGNED[width]), wp.zeros(2 * n, dtype=UNSIGNED[width])
    tags = [wp.zeros(n, dtype=t) for t in value_types]
    values = [wp.zeros(2 * n, dtype=t) for t in value_types]
    outputs = {}
    for name in key_types:
        outputs[f"{name}_keys"] = wp.zeros((len(bit_ranges), n), dtype=UNSIGNED[width])
        outputs[f"{name}_values4"] = wp.zeros((len(bit_ranges) // 2, n), dtype=wp.int32)
        outputs[f"{name}_values8"] = wp.zeros((len(bit_ranges) // 2, n), dtype=wp.int64)

    def step() -> None:
        for k, (name, key_type) in enumerate(key_types.items()):
            for i, (low, high) in enumerate(bit_ranges):
                wide = (i + k) % 2
                wp.copy(keys, source, count=n)
                wp.copy(values[wide], tags[wide], count=n)
                wp.utils.radix_sort_pairs(keys.view(key_type), values[wide], n, low, high)
                wp.copy(outputs[f"{name}_keys"][i], keys, count=n)
                wp.copy(outputs[f"{name}_values{8 if wide else 4}"][i // 2], values[wide], count=n)

    def feed(rng: Rng, _: int) -> Feed:
        return {
            "keys": key_bits(rng, n, width),
            "values4": rng.permutation(n).astype(np.int32),
            "values8": ints(rng, n, -(2**63), 2**63, np.int64),
        }

    return Program(step, {"keys": source, "values4": tags[0], "values8": tags[1]}, outputs, feed, (1, 2))


@case("radix_sort_pairs of 32-bit keys: bit ranges, 8-byte values, NaN, infinity and -0; no kernels")
def radix_sort_32() -> Program:
    key_types = {"int": wp.int32, "uint": wp.uint32, "float": wp.float32}
    return radix_program(32, key_types, [(0, 32), (0, 3), (5, 21), (3, 20), (27, 32), (7, 7)])


@case("radix_sort_pairs of 64-bit keys: bit ranges, 8-byte values, NaN, infinity and -0; no kernels")
def radix_sort_64() -> Program:
    key_types = {"int": wp.int64, "uint": wp.uint64, "float": wp.float64}
    return radix_program(64, key_types, [(0, 64), (30, 34), (20, 45), (10, 50), (59, 64), (64, 64)])


@case("array_scan in place, and with its output ahead of, behind and between its input; no kernels")
def scan_overlap() -> Program:
    n = 100
    arrays = {
        "i32": wp.zeros(n, dtype=int),
        "f64": wp.zeros(n, dtype=wp.float64),
        "v3": wp.zeros(n, dtype=wp.vec3),
    }
    # Source and destination, within 50 elements.
    pairs = [np.s_[0:10, 0:10], np.s_[10:19, 11:20], np.s_[21:30, 20:29], np.s_[30:40:2, 31:41:2]]
    pairs.append(np.s_[41:46, 41:50:2])

    def step() -> None:
        for array in arrays.values():
            for half, inclusive in ((array[:50], True), (array[50:], False)):
                for src, dst in pairs:
                    wp.utils.array_scan(half[src], half[dst], inclusive=inclusive)

    def feed(rng: Rng, _: int) -> Feed:
        return {"i32": ints(rng, n, -999, 999), "f64": reals(rng, n, np.float64), "v3": reals(rng, (n, 3))}

    return Program(step, arrays, arrays, feed)


@case("array_sum and array_inner whose output lies within an input; no kernels")
def reduction_overlap() -> Program:
    arrays = {"f32": wp.zeros(60), "f64": wp.zeros(60, dtype=wp.float64), "v3": wp.zeros(12, dtype=wp.vec3)}

    def step() -> None:
        for x in (arrays["f32"], arrays["f64"]):
            wp.utils.array_sum(x[:10], out=x[4:5])
            wp.utils.array_inner(x[10:20], x[20:30], out=x[10:11])
            wp.utils.array_inner(x[30:40], x[40:50], out=x[49:50])
            wp.utils.array_inner(x[50:], x[50:], out=x[53:54])
        wp.utils.array_sum(arrays["v3"], out=arrays["v3"][7:8])

    def feed(rng: Rng, _: int) -> Feed:
        return {"f32": reals(rng, 60), "f64": reals(rng, 60, np.float64), "v3": reals(rng, (12, 3))}

    return Program(step, arrays, arrays, feed)


def non_finite_rows(rng: Rng, shape: tuple[int, int], width: int) -> NDArray[Any]:
    """Return float bits, with one mixture to a row so that a NaN hides none of the others."""
    rows, n = shape
    finite, nans = float_bits(reals(rng, n), width), nan_bits(rng, n, width)
    minus_zero, zero, inf, minus_inf = float_bits(np.array([-0.0, 0.0, np.inf, -np.inf]), width)
    mixtures = [
        [minus_zero],
        [minus_zero, zero],
        [inf, *finite[:3]],
        [inf, minus_inf, zero, *finite[:2]],
        list(nans),
        [*nans[:3], *finite],
        [*nans[:3], inf, minus_inf, minus_zero, *finite[:4]],
    ]
    return np.stack([rng.choice(mixtures[row % len(mixtures)], n) for row in range(rows)])


@case("Scans, sums and inner products over NaNs of many payloads, infinities and -0, as bits; no kernels")
def non_finite() -> Program:
    rows, n = 14, 12
    shapes = {"incl": (rows, n), "excl": (rows, n), "sum": (rows, 1), "inner": (rows, 1)}
    shapes |= {"vec_scan": (rows, n), "vec_sum": (rows, 3), "vec_inner": (rows, 1)}
    inputs = {f"{k}{w}": wp.zeros((rows, n), dtype=t) for w, t in UNSIGNED.items() for k in "ab"}
    outputs = {f"{k}{w}": wp.ones(s, dtype=t) for w, t in UNSIGNED.items() for k, s in shapes.items()}

    def vectors(row: wp.array) -> wp.array:
        return row.reshape((-1, 3)).view(wp.types.vector(3, row.dtype))

    def step() -> None:
        for width, dtype in FLOAT.items():
            for row in range(rows):
                a, b = (inputs[f"{k}{width}"].view(dtype)[row] for k in "ab")
                out = {k: outputs[f"{k}{width}"].view(dtype)[row] for k in shapes}
                wp.utils.array_scan(a, out["incl"], inclusive=True)
                wp.utils.array_scan(a, out["excl"], inclusive=False)
                wp.utils.array_sum(a, out=out["sum"])
                wp.utils.array_inner(a, b, out=out["inner"])
                wp.utils.array_scan(vectors(b), vectors(out["vec_scan"]))
                wp.utils.array_sum(vectors(b), out=vectors(out["vec_sum"]))
                wp.utils.array_inner(vectors(b), vectors(a), out=out["vec_inner"])

    def feed(rng: Rng, _: int) -> Feed:
        fed: dict[str, NDArray[Any]] = {}
        for width in FLOAT:
            a, b = (non_finite_rows(rng, (rows, n), width) for _ in range(2))
            rng.shuffle(b[rows // 2 :])  # products of like mixtures, then of unlike ones
            fed |= {f"a{width}": a, f"b{width}": b}
        return fed

    return Program(step, inputs, outputs, feed, (1, 1))
