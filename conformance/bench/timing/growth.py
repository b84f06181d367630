"""How costs grow with a graph."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

from timing.figures import Goal, Row, alternate
from timing.peers import Bench, Peer

FEW_REGIONS = 2000
MOST_REGIONS_FOR_WARP = 20_000  # its cost is quadratic
# Ten times the work may cost somewhat more than ten times, as it leaves a cache. Quadratic growth is 100.
LINEAR = Goal("growth", most=15)
BEYOND_CACHES = 128 << 20  # filled before a replay, so that neither size has the cache to its advantage


class Shape(NamedTuple):
    """The arguments of the verb `record`."""

    operations: int
    regions: int
    bindings: int
    region_size: int


# Each function takes the size that grows. Only what is used is a region, so operations grow with those.
SHAPES: dict[str, tuple[int, Callable[[int], Shape]]] = {
    "operations": (20_000, lambda size: Shape(size, 10, 10, 64)),
    "regions": (20_000, lambda size: Shape(size, size, 10, 64)),
    "bindings": (20_000, lambda size: Shape(10, 10, size, 64)),
    "bytes": (64 << 20, lambda size: Shape(2, 2, 2, size // 8 * 4)),
}


def measure_recording(bench: Bench, region_count: int) -> Iterator[Row]:
    """Yield a capture's time, from begin to end, for each fill. Each brings a new region."""

    def record(start: Callable[[], AbstractContextManager[Peer]], count: int) -> float:
        count = math.ceil(count / bench.shrink)
        with start() as peer:
            return float(peer.ask("record", *Shape(count, count, 0, 64))) / count

    sides: dict[str, Callable[[], float]] = {"wrp": partial(record, bench.ours, region_count)}
    if region_count <= MOST_REGIONS_FOR_WARP:
        sides["warp"] = partial(record, bench.warp, region_count)
    if region_count > FEW_REGIONS:
        sides["smaller"] = partial(record, bench.ours, FEW_REGIONS)
    yield Row(
        f"record_{region_count}",
        f"Record one operation, with {region_count:,} regions",
        alternate(bench.samples, sides),
        [Goal("growth", most=1.5)] if "smaller" in sides else [],
    )


def measure_growth(bench: Bench, what: str) -> Iterator[Row]:
    """Yield each step's time for a graph, and for one with a tenth of `what`."""
    size, shape_of = SHAPES[what]
    path = bench.scratch / "grown.wrp"
    steps: dict[str, dict[str, list[float]]] = {
        step: {"smaller": [], "wrp": []} for step in ("validate", "load", "save", "replay")
    }
    for _ in range(bench.samples):
        for side, times in {"smaller": 1, "wrp": 10}.items():
            with bench.ours() as peer:
                peer.ask("record", *shape_of(size // bench.shrink * times), bench.build / "bench-kernels.o")
                steps["save"][side].append(peer.ask("save", path))
            with bench.ours() as peer:
                steps["validate"][side].append(peer.ask("validate", path))
            with bench.ours() as peer:
                steps["load"][side].append(peer.ask("load", path))
                peer.ask("launch", 1)
                peer.ask("floor_of_filling", 1, BEYOND_CACHES // bench.shrink)
                steps["replay"][side].append(peer.ask("launch", 1))
            path.unlink()
    for step, samples in steps.items():
        yield Row(f"{what}_{step}", f"Ten times {size:,} {what}: {step}", samples, [LINEAR])
