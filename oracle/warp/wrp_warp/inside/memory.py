"""Finds the program's arrays, names them by where they were made, and reads and writes their memory."""

import bisect
import contextlib
import gc
import sys
import weakref
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import warp as wp

from wrp_warp.inside.elements import element_size, parts_of
from wrp_warp.layout import Block, Bytes, Span, View
from wrp_warp.report import CannotRunError

NOT_THE_PROGRAM = (f"{Path(wp.__file__).parent}/", f"{Path(__file__).parent}/", contextlib.__file__)
POOL_OF_TEMPORARIES = "/fem/cache.py"
LARGEST_TRANSFER = 1 << 30  # an array's extent has 31 bits


def callers() -> Iterator[FrameType]:
    """Yield the frames of the stack, from the innermost."""
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back


def calling_line() -> str:
    """Return the program's line that led here."""
    frame = next(frame for frame in callers() if not frame.f_code.co_filename.startswith(NOT_THE_PROGRAM))
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}"


@dataclass(frozen=True)
class Birth:
    """The making of one array."""

    array: "weakref.ref[wp.array]"
    line: str
    key: str
    is_pooled: bool


@contextlib.contextmanager
def births() -> Iterator[list[Birth]]:
    """Note each array with memory that is made meanwhile."""
    noted: list[Birth] = []
    made_at = Counter[str]()
    original = wp.array.__init__

    def init(array: wp.array, *args: Any, **kwargs: Any) -> None:  # noqa: ANN401
        original(array, *args, **kwargs)
        if array.ptr and array.size:
            line = calling_line()
            made_at[line] += 1
            is_pooled = any(
                frame.f_code.co_filename.endswith(POOL_OF_TEMPORARIES)
                and frame.f_code.co_name.startswith("borrow")
                for frame in callers()
            )
            noted.append(Birth(weakref.ref(array), line, f"{line} (#{made_at[line]})", is_pooled))

    wp.array.__init__ = init
    try:
        yield noted
    finally:
        wp.array.__init__ = original


def extent(array: wp.array) -> tuple[int, int]:
    """Return the addresses between which its elements lie, and the region that Warp would save for it."""
    reaches = [(length - 1) * stride for length, stride in zip(array.shape, array.strides, strict=True)]
    start = array.ptr + sum(reach for reach in reaches if reach < 0)
    end = array.ptr + sum(reach for reach in reaches if reach > 0) + element_size(array)
    if storage := getattr(array, "_storage_base_ptr", None):
        return int(min(start, storage)), int(max(end, storage + array._storage_nbytes))
    is_root = not hasattr(getattr(array, "_ref", None), "ptr")
    return int(start), int(max(end, array.ptr + array.capacity) if is_root else end)


@dataclass
class Allocation:
    """A block at its address in this process. It keeps its arrays alive."""

    start: int
    end: int
    arrays: list[tuple[int, Birth, wp.array]]  # each with its turn among all

    @property
    def first(self) -> Birth:
        """Return the birth of its oldest array."""
        return min(self.arrays, key=lambda entry: entry[0])[1]

    def windows(self) -> Iterator[tuple[slice, wp.array]]:
        """Yield all of its bytes as arrays."""
        for at in range(0, self.end - self.start, LARGEST_TRANSFER):
            size, device = min(self.end - self.start - at, LARGEST_TRANSFER), self.arrays[0][2].device
            yield (
                slice(at, at + size),
                wp.array(ptr=self.start + at, dtype=wp.uint8, shape=size, device=device),
            )


class Memory:
    """The arrays that outlive `build`."""

    def __init__(self, noted: list[Birth]) -> None:
        """Gather those that overlap into blocks."""
        gc.collect()
        alive = [
            (turn, birth, array)
            for turn, birth in enumerate(noted)
            if (array := birth.array()) is not None and array.ptr
        ]
        self.by_address: list[Allocation] = []
        for entry in sorted(alive, key=lambda entry: extent(entry[2])):
            start, end = extent(entry[2])
            if not self.by_address or start >= self.by_address[-1].end:
                self.by_address.append(Allocation(start, end, []))
            self.by_address[-1].end = max(self.by_address[-1].end, end)
            self.by_address[-1].arrays.append(entry)
        self.by_key = {allocation.first.key: allocation for allocation in self.by_address}

    def span_at(self, address: int, size: int = 0) -> Span | None:
        """Return where an address lies, unless that is a temporary."""
        index = bisect.bisect_right(self.by_address, address, key=lambda allocation: allocation.start)
        if not index or address >= (found := self.by_address[index - 1]).end:
            return None
        return Span(found.first.key, address - found.start, size)

    def view_of(self, array: wp.array) -> View:
        """Return an array's place."""
        span = self.span_at(array.ptr)
        if not span:
            raise CannotRunError("an input or output was made before the program was imported")
        return View(span.block, parts_of(array, span.offset))

    def blocks(self) -> dict[str, Block]:
        """Return them all by key."""
        found = {}
        at_line = Counter(allocation.first.line for allocation in self.by_address)
        for key, allocation in self.by_key.items():
            arrays = [
                array
                for *_, array in sorted(
                    allocation.arrays, key=lambda entry: (-entry[2].size * element_size(entry[2]), entry[0])
                )
            ]
            views = tuple(dict.fromkeys(map(self.view_of, arrays)))
            made_at = key if at_line[allocation.first.line] > 1 else allocation.first.line
            found[key] = Block(allocation.end - allocation.start, made_at, views, allocation.first.is_pooled)
        return found

    def read(self, key: str) -> Bytes:
        """Return a copy of a block."""
        return np.concatenate([window.numpy() for _, window in self.by_key[key].windows()])

    def write(self, key: str, contents: Bytes) -> None:
        """Replace a block."""
        for place, window in self.by_key[key].windows():
            window.assign(contents[place])
        wp.synchronize()
