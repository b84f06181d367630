"""Compares what a mode left in memory with what the eager run left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wrp_warp.journal import Journal, Snapshot, fetch
from wrp_warp.layout import Bytes, Layout, Marks, Scalars, Span
from wrp_warp.processes import Mishap
from wrp_warp.report import Difference, ModeResult

WORD = 8


@dataclass(frozen=True)
class Piece:
    """Memory that a mode had after a round."""

    span: Span
    contents: Path
    bindings: frozenset[str] | None = None  # those that name this very copy, if not all of its block's


def show(part: Scalars, scalar: NDArray[Any]) -> str:
    """Return the one scalar of an array, with its bits if it is a float."""
    bits = f" (0x{scalar.tobytes()[::-1].hex()})" if part.is_float else ""
    return f"{part.numbers(scalar)[0]!s}{bits}"


@dataclass(frozen=True)
class Answers:
    """The eager run, and the rules for comparing with it."""

    layout: Layout
    eager: Journal
    again: Sequence[Snapshot]  # a second eager run, with other addresses and other uninitialised bytes
    scratch: Sequence[Span]
    rtol: float
    atol: float

    def output_marks(self, block: str) -> Marks:
        """Return which bytes of a block are values of an output."""
        marks = np.zeros(self.layout.blocks[block].size, np.bool_)
        for view in self.layout.outputs.values():
            for part in view.values if view.block == block else ():
                part.marks_within(marks)[...] = True
        return marks

    def left_out(self, block: str, round_index: int) -> Marks:
        """Return which bytes of a block do not count. Of an output's values, that is only sort scratch."""
        about, first = self.layout.blocks[block], self.eager.after[round_index][block]
        second = self.again[round_index].get(block) if round_index < len(self.again) else None
        marks = np.full(about.size, about.is_pooled)
        if second and second != first and second.stat().st_size == about.size:
            # Two addresses agree in some of their bytes.
            unsteady = np.pad(fetch(first) != fetch(second), (0, -about.size % WORD))
            marks |= unsteady.reshape(-1, WORD).any(axis=1).repeat(WORD)[: about.size]
        for part in (part for view in about.views for part in view.parts if part.kind == "opaque"):
            part.marks_within(marks)[...] = True
        marks &= ~self.output_marks(block)
        for span in self.scratch:
            if span.block == block:
                marks[span.range] = True
        return marks

    def readings(self, piece: Piece) -> Iterator[tuple[str | None, Scalars]]:
        """Yield each way of reading a piece's block, with its binding: outputs first, and bare bytes last."""
        about = self.layout.blocks[piece.span.block]
        for name, view in (self.layout.outputs | self.layout.inputs).items():
            if view.block == piece.span.block and (piece.bindings is None or name in piece.bindings):
                yield from ((name, part) for part in view.values)
        yield from ((None, part) for view in about.views for part in view.values)
        yield None, Scalars("", 0, (about.size,), (1,), np.dtype(np.uint8))

    def is_near(self, part: Scalars, want: Bytes, got: Bytes) -> Marks:
        """Return which floats are within the tolerance. An infinity or a NaN is near nothing."""
        with np.errstate(all="ignore"):
            wanted, seen = (part.numbers(part.within(block)).astype(np.float64) for block in (want, got))
            distance, most = abs(wanted - seen), self.atol + self.rtol * abs(wanted)
            near: Marks = np.isfinite(distance) & (distance <= most) & (most > 0)
        return near

    def difference(self, piece: Piece, round_index: int) -> Difference | None:
        """Return the first scalar of a piece that counts and differs."""
        block = piece.span.block
        if piece.contents == self.eager.after[round_index][block]:
            return None
        want = fetch(self.eager.after[round_index][block])
        got = want.copy()
        got[piece.span.range] = fetch(piece.contents)
        differs = want != got
        if differs.any():
            differs &= ~self.left_out(block, round_index)
        for binding, part in self.readings(piece):
            if not differs.any():
                break
            wrong = np.asarray(part.marks_within(differs).any(axis=-1))
            if part.is_float:
                wrong &= ~self.is_near(part, want, got)
            if wrong.any():
                at = tuple(int(index) for index in np.unravel_index(wrong.argmax(), wrong.shape))
                wanted, seen = (show(part, np.atleast_1d(part.within(side)[at])) for side in (want, got))
                array = (
                    f"the array made at {self.layout.blocks[block].made_at}"
                    if binding is None
                    else repr(binding)
                )
                return Difference(array, binding, at, part.member, wanted, seen, int(wrong.sum()), wrong.size)
            part.marks_within(differs)[...] = False
        return None

    def judge(self, mode: str, rounds: Sequence[Sequence[Piece]], mishap: Mishap | None) -> ModeResult:
        """Return a mode's result, from its first round that differs or did not end."""
        for index, pieces in enumerate(rounds):
            found = [difference for piece in pieces if (difference := self.difference(piece, index))]
            if found:
                first = min(
                    found, key=lambda each: (each.binding not in self.layout.outputs, each.binding is None)
                )
                later = f". Then: {mishap.words}" if mishap else ""
                return ModeResult(
                    mode, "fail", f"from round {index}: {first}{later}", "wrong-answer", index, first
                )
        if mishap:
            return ModeResult(mode, "fail", mishap.words, mishap.kind, len(rounds))
        if len(rounds) < len(self.eager.after):
            return ModeResult(mode, "fail", f"it ran only {len(rounds)} rounds", "refusal", len(rounds))
        return ModeResult(mode, "pass")
