"""Each round's inputs: the program's own, or random ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import warp as wp
from numpy.typing import NDArray

from wrp_warp.inside.memory import Memory
from wrp_warp.inside.program import Program
from wrp_warp.journal import Fed
from wrp_warp.layout import Layout, Scalars
from wrp_warp.report import CannotRunError

LARGEST_INTEGER = 100
INTEGERS_WITHOUT_ARRAYS = 8


def integer_bound(program: Program) -> int:
    """Return a bound that makes an integer safe as an index into any binding but a scalar, or as a count."""
    lengths = [
        length
        for array in (program.inputs | program.outputs).values()
        for length in array.shape
        if length > 1
    ]
    return int(min(*lengths, LARGEST_INTEGER)) if lengths else INTEGERS_WITHOUT_ARRAYS


def random_scalars(rng: np.random.Generator, part: Scalars, round_index: int, bound: int) -> NDArray[Any]:
    """Return new values. In odd rounds the first is negative or 0, so that a branch takes both ways."""
    is_odd = round_index % 2
    if not part.is_float:
        bound = 2 if part.dtype.kind == "b" else bound
        integers = rng.integers(0, bound, part.shape)
        integers.flat[0] = 0 if is_odd else rng.integers(1, bound)
        return integers.astype(part.dtype)
    # The first round is positive, so that a root or a logarithm has one round without NaN.
    signs = rng.choice([1.0, -1.0] if round_index else [1.0], part.shape)
    signs.flat[0] = -1.0 if is_odd else 1.0
    floats: NDArray[np.float64] = signs * rng.uniform(0.1, 2.0, part.shape)
    if part.kind == "bfloat16":
        return (floats.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return floats.astype(part.dtype)


def assign(name: str, array: wp.array, given: object) -> None:
    """Set an input as Warp converts values, which would let too few of them pass."""
    converted = given if isinstance(given, wp.array) else wp.array(given, dtype=array.dtype, device="cpu")
    if converted.size != array.size:
        raise CannotRunError(f"feed gives {name!r} {converted.size} elements, and it has {array.size}")
    array.assign(converted.contiguous().reshape(array.shape))


def choose(
    program: Program, memory: Memory, layout: Layout, rng: np.random.Generator, round_index: int
) -> Fed:
    """Return a round's inputs, for every mode."""
    if not program.feed:
        bound = integer_bound(program)
        views = {name: view for name, view in layout.inputs.items() if view.values}
        return {
            name: [random_scalars(rng, part, round_index, bound) for part in view.values]
            for name, view in views.items()
        }
    given = program.feed(rng, round_index)
    if not isinstance(given, Mapping):
        raise CannotRunError(
            f"feed returns a {type(given).__name__}, and must return a dict of arrays by input name"
        )
    if unknown := given.keys() - program.inputs.keys():
        raise CannotRunError(f"feed names {min(unknown)!r}, and the inputs are {list(program.inputs)}")
    views = {name: view for name, view in layout.inputs.items() if name in given}
    for name in views:
        assign(name, program.inputs[name], given[name])
    return {
        name: [part.within(memory.read(view.block)).copy() for part in view.values]
        for name, view in views.items()
    }


def apply(memory: Memory, layout: Layout, fed: Fed) -> None:
    """Write the values, and leave the addresses and padding between them."""
    for name, values in fed.items():
        view = layout.inputs[name]
        contents = memory.read(view.block)
        for part, scalars in zip(view.values, values, strict=True):
            part.within(contents)[...] = scalars
        memory.write(view.block, contents)
