"""Random inputs for cases."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from generator.registry import Rng

Shape: TypeAlias = int | tuple[int, ...]


def reals(
    rng: Rng, shape: Shape, dtype: DTypeLike = np.float32, lo: float = 0.1, hi: float = 2.0
) -> NDArray[Any]:
    """Return values of either sign with magnitude in [lo, hi)."""
    return np.asarray(rng.uniform(lo, hi, shape) * rng.choice([-1.0, 1.0], shape), dtype)


def ints(rng: Rng, shape: Shape, lo: int, hi: int, dtype: type[np.integer[Any]] = np.int32) -> NDArray[Any]:
    """Return integers in [lo, hi)."""
    return rng.integers(lo, hi, shape, dtype=dtype)
