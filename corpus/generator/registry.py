"""What a case is, and the table of all cases."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import warp as wp
from numpy.typing import NDArray

Rng: TypeAlias = np.random.Generator
Bindings: TypeAlias = Mapping[str, wp.array]
Feed: TypeAlias = Mapping[str, NDArray[Any]]

RELEASE = tuple(int(part) for part in wp.__version__.split(".")[:2])


@dataclass(frozen=True)
class Program:
    """Work to capture, with its bindings. A binding names a whole region, so bind whole arrays only."""

    step: Callable[[], object]  # the work of one graph launch
    inputs: Bindings
    outputs: Bindings
    feed: Callable[[Rng, int], Feed]  # the inputs of a round, given its index
    launches: Sequence[int] = (1, 1, 2)  # graph launches in each round
    meshes: Sequence[wp.Mesh] = ()  # a handle does not keep its mesh alive


Builder: TypeAlias = Callable[[], Program]


@dataclass(frozen=True)
class Fault:
    """Why some releases replay a file of their own wrongly, although it holds all that a replay needs."""

    releases: Sequence[tuple[int, int]]  # major and minor
    cause: str


@dataclass(frozen=True)
class Case:
    """A named program. `build` runs in a fresh process for each stage and must give the same program."""

    name: str
    about: str
    build: Builder
    tile: bool  # the file does not show whether a kernel uses tiles
    fault: str | None  # the cause, if the installed release is declared to replay it wrongly


CASES: dict[str, Case] = {}


def case(about: str, *, tile: bool = False, fault: Fault | None = None) -> Callable[[Builder], Builder]:
    """Register the decorated function as a case of the same name."""

    def register(build: Builder) -> Builder:
        name = build.__name__
        if name in CASES:
            raise ValueError(f"two cases are named {name}")
        cause = fault.cause if fault and RELEASE in fault.releases else None
        CASES[name] = Case(name, about, build, tile, cause)
        return build

    return register
