"""A program's memory, in terms that hold in every process that builds it."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Marks: TypeAlias = NDArray[np.bool_]  # one for each byte


@dataclass(frozen=True)
class Scalars:
    """The scalars of an array, or of one member of its structs, at their place in a block."""

    member: str
    offset: int
    shape: tuple[int, ...]  # the array's axes, and then the lanes
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    kind: Literal["plain", "bfloat16", "opaque"] = "plain"  # addresses and padding are opaque

    def within(self, block: Bytes) -> NDArray[Any]:
        """Return a view of them."""
        return np.ndarray(self.shape, self.dtype, block.data, self.offset, self.strides)

    def marks_within(self, marks: Marks) -> Marks:
        """Return a view of their bytes' marks, with one more axis."""
        return np.ndarray(
            (*self.shape, self.dtype.itemsize), np.bool_, marks.data, self.offset, (*self.strides, 1)
        )

    def numbers(self, scalars: NDArray[Any]) -> NDArray[Any]:
        """Return some of them as values that NumPy can compute with."""
        return (scalars.astype(np.uint32) << 16).view(np.float32) if self.kind == "bfloat16" else scalars

    @property
    def is_float(self) -> bool:
        """Return whether a tolerance applies."""
        return self.kind == "bfloat16" or self.dtype.kind == "f"


@dataclass(frozen=True)
class View:
    """One array."""

    block: str
    parts: tuple[Scalars, ...]

    @property
    def values(self) -> list[Scalars]:
        """Return the parts that mean the same in every process."""
        return [part for part in self.parts if part.kind != "opaque"]


@dataclass(frozen=True)
class Block:
    """The memory of all arrays that overlap each other."""

    size: int
    made_at: str
    views: tuple[View, ...]  # the largest first
    is_pooled: bool  # Warp lends it out as a temporary, to whichever step asks first


@dataclass(frozen=True)
class Layout:
    """All that `build` leaves alive. A block's key is the line that made its first array, and a count."""

    blocks: dict[str, Block]
    inputs: dict[str, View]  # without the empty ones
    outputs: dict[str, View]

    def name_of(self, block: str) -> str:
        """Return a block in words."""
        names = [name for name, view in (self.outputs | self.inputs).items() if view.block == block]
        return repr(names[0]) if names else f"the array made at {self.blocks[block].made_at}"


@dataclass(frozen=True)
class Span:
    """Where a region of a capture lies."""

    block: str
    offset: int
    size: int

    @property
    def range(self) -> slice:
        """Return its bytes' place in the block."""
        return slice(self.offset, self.offset + self.size)
