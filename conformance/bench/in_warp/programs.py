"""The programs that Warp captures, for both engines to replay."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import warp as wp
import warp.sparse
from numpy.typing import NDArray


@dataclass(frozen=True)
class Program:
    """One launch's work, and the arrays in which it leaves its results."""

    step: Callable[[], object]
    outputs: dict[str, wp.array]
    sorted_outputs: dict[str, wp.array] = field(default_factory=dict)  # whose second halves are scratch


@wp.kernel(enable_backward=False)
def add(counter: wp.array(dtype=int), amount: int) -> None:  # type: ignore[valid-type]
    """Be as small as a kernel can."""
    counter[wp.tid()] += amount


def random_array(count: int, kind: str) -> NDArray[Any]:
    """Return integers over their whole range, or normally distributed floats."""
    rng, dtype = np.random.default_rng(0), np.dtype(kind)
    if dtype.kind == "f":
        return rng.normal(size=count).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype)


def launches(count: int) -> Program:
    """Launch one thread so many times, each with another argument."""
    counter = wp.zeros(1, dtype=int)
    return Program(
        lambda: [wp.launch(add, 1, [counter, i % 1000]) for i in range(count)], {"counter": counter}
    )


def while_loop(turns: int) -> Program:
    """Count down in a loop whose body is one launch of one thread."""
    left = wp.zeros(1, dtype=int)

    def step() -> None:
        wp.launch(add, 1, [left, turns])
        wp.capture_while(left, lambda: wp.launch(add, 1, [left, -1]))

    return Program(step, {"left": left})


def sorting(given: NDArray[Any], sort: Callable[[wp.array, wp.array], object]) -> Program:
    """Copy pairs into place, and sort them."""
    first_keys, first_values = wp.array(given), wp.array(np.arange(len(given)), dtype=int)
    keys, values = wp.zeros(2 * len(given), dtype=first_keys.dtype), wp.zeros(2 * len(given), dtype=int)

    def step() -> None:
        wp.copy(keys, first_keys)
        wp.copy(values, first_values)
        sort(keys, values)

    return Program(step, {}, {"keys": keys, "values": values})


def radix_sort(count: int, kind: str, order: str = "random") -> Program:
    """Sort random keys, or the numbers below `count`, shuffled or descending."""
    given = {
        "random": random_array(count, kind),
        "shuffled": np.random.default_rng(0).permutation(count).astype(kind),
        "descending": np.arange(count, dtype=kind)[::-1].copy(),
    }[order]
    return sorting(given, lambda keys, values: wp.utils.radix_sort_pairs(keys, values, count))


def segmented_sort(segments: int, length: int) -> Program:
    """Sort segments of one length."""
    count, bounds = segments * length, wp.array(np.arange(segments + 1) * length, dtype=int)
    return sorting(
        random_array(count, "int32"),
        lambda keys, values: wp.utils.segmented_sort_pairs(keys, values, count, bounds),
    )


def scan(count: int, kind: str) -> Program:
    """Make running totals."""
    terms = wp.array(random_array(count, kind))
    totals = wp.zeros_like(terms)
    return Program(lambda: wp.utils.array_scan(terms, totals), {"totals": totals})


def total(count: int, lanes: int) -> Program:
    """Add up floats, or vectors of three."""
    dtype = {1: wp.float32, 3: wp.vec3}[lanes]
    terms, out = wp.array(random_array(count * lanes, "float32"), dtype=dtype), wp.zeros(1, dtype=dtype)
    return Program(lambda: wp.utils.array_sum(terms, out), {"out": out})


def inner(count: int) -> Program:
    """Take an inner product of floats."""
    terms, out = wp.array(random_array(2 * count, "float32")), wp.zeros(1)
    return Program(lambda: wp.utils.array_inner(terms[:count], terms[count:], out), {"out": out})


def fill(count: int) -> Program:
    """Fill vectors of three floats."""
    points = wp.zeros(count, dtype=wp.vec3)
    return Program(lambda: points.fill_(wp.vec3(1.0, 2.0, 3.0)), {"points": points})


def run_lengths(count: int) -> Program:
    """Encode runs whose length is 2 on average."""
    given = wp.array(np.cumsum(random_array(count, "int32") & 1), dtype=int)
    values, lengths, runs = (wp.zeros(size, dtype=int) for size in (count, count, 1))
    return Program(
        lambda: wp.utils.runlength_encode(given, values, lengths, runs),
        {"values": values, "lengths": lengths, "runs": runs},
    )


def sparse_matrix(count: int) -> Program:
    """Assemble a matrix with 16 triplets to a row, and transpose it."""
    side = count // 16
    places = random_array(2 * count, "uint32") % side
    rows, columns = (wp.array(part, dtype=int) for part in np.split(places, 2))
    terms = wp.array(random_array(count, "float32"))
    matrix, transposed = (warp.sparse.bsr_zeros(side, side, wp.float32) for _ in range(2))

    def step() -> None:
        warp.sparse.bsr_set_from_triplets(matrix, rows, columns, terms, prune_numerical_zeros=False)
        warp.sparse.bsr_set_transpose(transposed, matrix)

    step()
    return Program(step, {"offsets": transposed.offsets, "values": transposed.values})


def regions(count: int, size: int) -> Program:
    """Touch so many arrays of random bytes, each with one operation."""
    arrays = [wp.array(random_array(size // 4, "int32")) for _ in range(count)]
    return Program(lambda: [wp.launch(add, 1, [array, 1]) for array in arrays], {"last": arrays[-1]})
