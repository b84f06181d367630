"""Launches of one file on both engines."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from timing.figures import Goal, Row, alternate
from timing.peers import BENCH, Bench, ResultSizes, run

SAMPLE_SECONDS = 0.02
LEAST_LAUNCHES = 5
MANY = 1 << 20


class Floor(NamedTuple):
    """A verb of the runner, and its amount for each item of the work."""

    verb: str
    amount: int


FLOORS = {
    "calls": "bare calls to the kernel",
    "copying": "one memcpy of the data",
    "filling": "memset",
    "adding": "a bare loop of additions",
}


@dataclass(frozen=True)
class Replay:
    """A function of in_warp.programs, whose first argument is `count`."""

    name: str
    work: str
    program: str
    count: int
    arguments: Sequence[object] = ()
    floor: Floor | None = None
    goals: Sequence[Goal] = ()
    is_per_item: bool = False


def faster(times: float) -> list[Goal]:
    """Return the goal of beating Warp by so much."""
    return [Goal("speedup", least=times)]


CALLS, PAIRS, WORDS, SUM = Floor("calls", 1), Floor("copying", 8), Floor("copying", 4), Floor("adding", 4)
LAUNCH_GOALS = [*faster(25), Goal("over_floor", most=1.5)]
REPLAYS = [
    Replay(
        "launches",
        "10,000 one-thread launches, per launch",
        "launches",
        10_000,
        [],
        CALLS,
        LAUNCH_GOALS,
        True,
    ),
    Replay("one_launch", "A graph of one launch", "launches", 1),
    Replay(
        "while_loop", "A while loop around one launch, per turn", "while_loop", 100_000, [], CALLS, [], True
    ),
    Replay("sort", "Copy and radix sort, 2^20 int32 pairs", "radix_sort", MANY, ["int32"], PAIRS, faster(3)),
    Replay("sort_1000", "The same, 1,000 pairs", "radix_sort", 1000, ["int32"], PAIRS, faster(8)),
    Replay("sort_65536", "The same, 2^16 pairs", "radix_sort", 1 << 16, ["int32"], PAIRS),
    Replay("sort_shuffled", "The same, 0 to 2^20 shuffled", "radix_sort", MANY, ["int32", "shuffled"], PAIRS),
    Replay("sort_descending", "The same, 2^20 to 0", "radix_sort", MANY, ["int32", "descending"], PAIRS),
    Replay("sort_floats", "The same, 2^20 float32 keys", "radix_sort", MANY, ["float32"], PAIRS),
    Replay("sort_int64", "The same, 2^20 int64 keys", "radix_sort", MANY, ["int64"], Floor("copying", 12)),
    Replay(
        "segmented_sort",
        "Copy and segmented sort, 1,024 segments of 64",
        "segmented_sort",
        1024,
        [64],
        Floor("copying", 8 * 64),
        faster(50),
    ),
    Replay(
        "segmented_sort_long", "The same, of 1,000", "segmented_sort", 1024, [1000], Floor("copying", 8000)
    ),
    Replay("scan", "int32 scan, 2^20", "scan", MANY, ["int32"], WORDS, faster(1.5)),
    Replay("scan_floats", "float32 scan, 2^20", "scan", MANY, ["float32"], SUM),
    Replay("sum", "float32 sum, 2^20", "total", MANY, [1], SUM, faster(3)),
    Replay("sum_vectors", "Sum of 2^20 three-float vectors", "total", MANY, [3], SUM),
    Replay("inner", "float32 inner product, 2^20", "inner", MANY, [], SUM),
    Replay("fill", "Fill 2^20 three-float vectors", "fill", MANY, [], Floor("filling", 12), faster(5)),
    Replay("run_lengths", "Run lengths of 2^20", "run_lengths", MANY, [], WORDS),
    Replay("sparse_matrix", "Assemble and transpose 2^18 triplets", "sparse_matrix", 1 << 18),
]

OUR_PROGRAMS = {
    "wave_solver": "Wave equation: 16 steps on 48 x 48",
    "conjugate_gradient": "Conjugate gradient in a while loop, 64 unknowns",
    "training_step": "Training step with a backward pass",
    "particle_sort": "3,000 particles sorted into cells",
}
WARPS_PROGRAMS = {
    "conjugate_gradient": "Warp's own conjugate gradient",
    "fem_poisson": "Warp's FEM Poisson solver",
}


def launch_in_turns(
    bench: Bench, path: Path, result_sizes: ResultSizes, floor: Floor | None = None
) -> dict[str, list[float]]:
    """Return the seconds of a launch. Both engines launch equally often, and must end with the same bytes."""
    with bench.warp() as warp, bench.ours() as ours, bench.ours() as bare:
        for peer in (warp, ours, bare):
            peer.ask("load", path)
        ours.ask("launch", 3)
        times = max(LEAST_LAUNCHES, math.ceil(SAMPLE_SECONDS / bench.shrink / warp.ask("launch", 3)))
        bench.require_same_results(warp, ours, result_sizes)
        sides = {"warp": lambda: warp.ask("launch", times), "wrp": lambda: ours.ask("launch", times)}
        if floor:
            sides["floor"] = lambda: bare.ask(f"floor_of_{floor.verb}", times, floor.amount)
        samples = alternate(bench.samples, sides)
        bench.require_same_results(warp, ours, result_sizes)
    return samples


def measure_replay(bench: Bench, replay: Replay) -> Iterator[Row]:
    """Yield the row of a program that Warp captures."""
    count = math.ceil(replay.count / bench.shrink)
    floor = replay.floor and Floor(replay.floor.verb, replay.floor.amount * count)
    samples = launch_in_turns(bench, *bench.capture(replay.program, count, *replay.arguments), floor)
    if replay.is_per_item:
        samples = {side: [value / count for value in values] for side, values in samples.items()}
    yield Row(replay.name, replay.work, samples, replay.goals, floor_is=FLOORS[floor.verb] if floor else "")


def measure_case(bench: Bench, name: str, work: str, folder: Path) -> Iterator[Row]:
    """Yield the row of a case. The bindings that it expects whole are compared."""
    first_round = json.loads((folder / "case.json").read_text())["rounds"][0]
    run(bench.wrp, "verify", folder)
    whole = dict.fromkeys(first_round["expect"].keys() - first_round.get("ignore", {}).keys())
    yield Row(name, work, launch_in_turns(bench, folder / "graph.wrp", whole))


def measure_our_program(bench: Bench, name: str) -> Iterator[Row]:
    """Yield the row of a realistic workload, as libwrp saves it."""
    source = BENCH.parent / "workloads" / "programs.c"
    run(
        bench.wrp, "check", source, f"--only=programs/{name}", "--modes=cpu-loaded", f"--save={bench.scratch}"
    )
    return measure_case(bench, name, OUR_PROGRAMS[name], bench.scratch / f"programs.{name}.cpu-loaded")


def measure_warps_program(bench: Bench, name: str) -> Iterator[Row]:
    """Yield the row of a solver from the corpus."""
    folder = BENCH.parent.parent / "corpus" / "warp-1.17.0" / "format-15" / name
    return measure_case(bench, f"warp_{name}", WARPS_PROGRAMS[name], folder)
