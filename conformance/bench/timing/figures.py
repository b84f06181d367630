"""What a benchmark measured, and its goals."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Unit = Literal["seconds", "bytes", "per minute"]


@dataclass(frozen=True)
class Goal:
    """A bound on one of a row's figures or ratios."""

    on: str
    least: float | None = None
    most: float | None = None

    def is_met(self, value: float) -> bool:
        """Return whether the value is within it."""
        return (self.least is None or value >= self.least) and (self.most is None or value <= self.most)


@dataclass(frozen=True)
class Row:
    """One line of the table. Samples are of "warp", "wrp", "floor", and "smaller" for less of the work."""

    name: str
    work: str
    samples: Mapping[str, Sequence[float]]
    goals: Sequence[Goal] = field(default_factory=list)
    unit: Unit = "seconds"
    floor_is: str = ""

    @property
    def figures(self) -> dict[str, float]:
        """Return the medians, and their ratios."""
        medians = {side: statistics.median(values) for side, values in self.samples.items()}
        ratios = {"speedup": ("warp", "wrp"), "over_floor": ("wrp", "floor"), "growth": ("wrp", "smaller")}
        return medians | {
            name: medians[above] / medians[below]
            for name, (above, below) in ratios.items()
            if above in medians and medians.get(below)
        }

    @property
    def missed(self) -> list[Goal]:
        """Return the goals that do not hold."""
        return [goal for goal in self.goals if not goal.is_met(self.figures[goal.on])]


def alternate(count: int, sides: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Return samples that were taken in turns, so that a drift of the machine touches all sides alike."""
    samples: dict[str, list[float]] = {side: [] for side in sides}
    for _ in range(count):
        for side, measure in sides.items():
            samples[side].append(measure())
    return samples
