"""What a check finds, as values, as text and as JSON."""

import textwrap
from dataclasses import asdict, dataclass, field
from typing import Literal, TypeAlias

Cause: TypeAlias = Literal[
    "host-state",
    "not-recorded",
    "unsaved-address",
    "alias-split",
    "wrong-kernel",
    "not-repeatable",
    "engine-difference",
    "unknown",
]

WIDTH = 110


class CannotRunError(Exception):
    """There is no verdict: the program does not run eagerly, or the check lacks something."""


@dataclass(frozen=True)
class Difference:
    """The first scalar in which a mode differs from the eager run."""

    array: str  # in words
    binding: str | None  # None for an array that is neither an input nor an output
    element: tuple[int, ...]  # its index, lanes included
    member: str  # of a struct, such as ".velocity"
    want: str
    got: str
    differing: int
    total: int

    def __str__(self) -> str:
        """Say where, and by how much."""
        return (
            f"{self.array}, element {list(self.element)}{self.member}: want {self.want}, got {self.got}; "
            f"{self.differing} of {self.total} differ"
        )


@dataclass(frozen=True)
class ModeResult:
    """How one way of running the program compares with the eager run."""

    mode: str
    status: Literal["pass", "fail", "skip"]
    detail: str = ""
    kind: Literal["wrong-answer", "crash", "hang", "refusal"] | None = None
    round: int | None = None  # the first that went wrong, counted from 0
    difference: Difference | None = None


@dataclass(frozen=True)
class Report:
    """The result of a check. It is true only for a pass, so `assert report, str(report)` is a test."""

    program: str
    warp: str
    device: str
    seed: int
    rounds: int
    rtol: float
    atol: float
    modes: list[ModeResult]
    cause: Cause | None = None  # None for a pass
    explanation: str = ""
    evidence: list[str] = field(default_factory=list)
    remedy: str = ""
    warnings: list[str] = field(
        default_factory=list
    )  # signs of faults that did not show, or are not the cause
    notes: list[str] = field(default_factory=list)  # what was left out of the comparison, and what was saved

    @property
    def verdict(self) -> Literal["pass", "fail"]:
        """Return "pass" only if every mode ran and agreed."""
        return "pass" if self.cause is None and all(mode.status == "pass" for mode in self.modes) else "fail"

    def __bool__(self) -> bool:
        """Return whether it passed."""
        return self.verdict == "pass"

    def to_json(self) -> dict[str, object]:
        """Return what `--json` writes."""
        return {"verdict": self.verdict, **asdict(self)}

    def __str__(self) -> str:
        """Return what the command prints."""
        how = f"within rtol {self.rtol:g} and atol {self.atol:g}" if self.rtol or self.atol else "bit for bit"
        against = f"{self.rounds} rounds against eager, {how}"
        remark = self.cause or ("with warnings" if self.warnings else "")
        lines = [
            f"{self.verdict.upper()} {self.program}{f': {remark}' if remark else ''}",
            f"  Warp {self.warp} on {self.device}, seed {self.seed}: {against}",
        ]
        lines += [paragraph(f"  {mode.mode:<12} {mode.status}  ", mode.detail) for mode in self.modes]
        for label, texts in (
            ("cause", [self.explanation]),
            ("evidence", self.evidence),
            ("remedy", [self.remedy]),
            ("warning", self.warnings),
            ("note", self.notes),
        ):
            lines += [paragraph(f"{label + ':':<10}", text) for text in texts if text]
        return "\n".join(lines)


def paragraph(front: str, text: str) -> str:
    """Return the text wrapped under its own start, with what a terminal would act on escaped."""
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in " ".join(text.split()))
    wrapper = textwrap.TextWrapper(
        WIDTH, front, " " * len(front), break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(shown) or front.rstrip()
