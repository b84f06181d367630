"""Scans, reductions, sorts and run-length encoding."""

from collections.abc import Callable

import numpy as np
import warp as wp

from generator.registry import Bindings, Feed, Program, Rng, case
from generator.values import ints, reals


@case("array_scan of int32 and float32, inclusive and exclusive; no kernels")
def scan() -> Program:
    n = 101
    xi, xf = wp.zeros(n, dtype=int), wp.zeros(n)
    out = {f"{t}_{k}": wp.zeros_like(x) for t, x in (("int", xi), ("float", xf)) for k in ("incl", "excl")}

    def step() -> None:
        for t, x in (("int", xi), ("float", xf)):
            wp.utils.array_scan(x, out[f"{t}_incl"], inclusive=True)
            wp.utils.array_scan(x, out[f"{t}_excl"], inclusive=False)

    return Program(
        step, {"xi": xi, "xf": xf}, out, lambda rng, _: {"xi": ints(rng, n, -999, 999), "xf": reals(rng, n)}
    )


@case("array_scan of int64, float64, vec3 and a strided view; no kernels")
def scan_wide() -> Program:
    n = 40
    src = {
        "i64": wp.zeros(n, dtype=wp.int64),
        "f64": wp.zeros(n, dtype=wp.float64),
        "v3": wp.zeros(n, dtype=wp.vec3),
    }
    out = {f"{k}_out": wp.zeros_like(a) for k, a in src.items()}
    out["stepped"] = wp.full(3 * n // 2, -1, dtype=wp.int64)

    def step() -> None:
        for k, a in src.items():
            wp.utils.array_scan(a, out[f"{k}_out"], inclusive=k != "f64")
        wp.utils.array_scan(src["i64"][1::2], out["stepped"][::3], inclusive=False)

    def feed(rng: Rng, _: int) -> Feed:
        return {
            "i64": ints(rng, n, -(2**50), 2**50, np.int64),
            "f64": reals(rng, n, np.float64),
            "v3": reals(rng, (n, 3)),
        }

    return Program(step, src, out, feed)


@case("array_sum and array_inner of float32, float64 and vec3, whole and along an axis; no kernels")
def sum_inner() -> Program:
    a, b, v, m = wp.zeros(203), wp.zeros(203), wp.zeros(31, dtype=wp.vec3), wp.zeros((5, 9), dtype=wp.float64)
    out = {
        "sum": wp.zeros(1),
        "inner": wp.zeros(1),
        "vec_sum": wp.zeros(1, dtype=wp.vec3),
        "vec_inner": wp.zeros(1),
        "column_sums": wp.zeros((1, 9), dtype=wp.float64),
        "row_inner": wp.zeros((5, 1), dtype=wp.float64),
    }

    def step() -> None:
        wp.utils.array_sum(a, out=out["sum"])
        wp.utils.array_inner(a, b, out=out["inner"])
        wp.utils.array_sum(v, out=out["vec_sum"])
        wp.utils.array_inner(v, v, out=out["vec_inner"])
        wp.utils.array_sum(m, out=out["column_sums"], axis=0)
        wp.utils.array_inner(m, m, out=out["row_inner"], axis=1)

    def feed(rng: Rng, _: int) -> Feed:
        return {
            "a": reals(rng, 203),
            "b": reals(rng, 203),
            "v": reals(rng, (31, 3)),
            "m": reals(rng, (5, 9), np.float64),
        }

    return Program(step, {"a": a, "b": b, "v": v, "m": m}, out, feed)


def sort_program(
    n: int,
    sort: Callable[[wp.array, wp.array], None],
    more_inputs: Bindings,
    more_feed: Callable[[Rng], Feed],
) -> Program:
    """Sort int32 and float32 keys in double-size buffers and copy out the sorted halves."""
    inputs = {"int_keys": wp.zeros(n, dtype=int), "float_keys": wp.zeros(n), "values": wp.zeros(n, dtype=int)}
    outputs, buffers = {}, {}
    for t, dtype in (("int", wp.int32), ("float", wp.float32)):
        buffers[t] = wp.zeros(2 * n, dtype=dtype), wp.zeros(2 * n, dtype=int)
        outputs[f"{t}_sorted"], outputs[f"{t}_values"] = wp.zeros(n, dtype=dtype), wp.zeros(n, dtype=int)

    def step() -> None:
        for t, (keys, values) in buffers.items():
            wp.copy(keys, inputs[f"{t}_keys"], count=n)
            wp.copy(values, inputs["values"], count=n)
            sort(keys, values)
            wp.copy(outputs[f"{t}_sorted"], keys, count=n)
            wp.copy(outputs[f"{t}_values"], values, count=n)

    def feed(rng: Rng, _: int) -> Feed:
        return {
            "int_keys": rng.choice(ints(rng, n // 2, -(2**31), 2**31 - 1), n),
            "float_keys": rng.choice(reals(rng, n // 2, lo=1e-3, hi=1e3), n),
            "values": (rng.permutation(n) + 1).astype(np.int32),
            **more_feed(rng),
        }

    return Program(step, {**inputs, **more_inputs}, outputs, feed)


@case("radix_sort_pairs with negative and repeated int32 and float32 keys; no kernels")
def radix_sort() -> Program:
    return sort_program(120, lambda k, v: wp.utils.radix_sort_pairs(k, v, 120), {}, lambda _: {})


@case(
    "segmented_sort_pairs with repeated keys and bounds that change each round, one segment empty; no kernels"
)
def segmented_sort() -> Program:
    bounds = wp.zeros(7, dtype=int)

    def feed(rng: Rng) -> Feed:
        cuts = rng.choice(np.arange(1, 90), 4, replace=False)
        return {"bounds": np.sort([0, *cuts, cuts[0], 90]).astype(np.int32)}

    return sort_program(
        90, lambda k, v: wp.utils.segmented_sort_pairs(k, v, 90, bounds), {"bounds": bounds}, feed
    )


@case("runlength_encode into zeroed outputs, with the run count written to an array; no kernels")
def runlength_encode() -> Program:
    x, values, lengths, count = (wp.zeros(n, dtype=int) for n in (80, 80, 80, 1))

    def step() -> None:
        values.zero_()
        lengths.zero_()
        wp.utils.runlength_encode(x, values, lengths, run_count=count)

    def feed(rng: Rng, r: int) -> Feed:
        return {
            "x": np.repeat(rng.choice([-7, -2, 1, 3, 1000], 80), ints(rng, 80, 1, 3 + 3 * r))[:80].astype(
                np.int32
            )
        }

    return Program(step, {"x": x}, {"values": values, "lengths": lengths, "count": count}, feed)
