"""Loading, saving, and starting from nothing."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from timing.figures import Goal, Row, alternate
from timing.peers import Bench, BenchError, ResultSizes

MIB = 1 << 20
ALL_REGIONS = 256 * MIB

START_WARP = "import sys, warp as wp; wp.set_device('cpu'); wp.capture_launch(wp.capture_load(sys.argv[1]))"


def load_in_turns(bench: Bench, name: str, work: str, path: Path, result_sizes: ResultSizes) -> Iterator[Row]:
    """Yield the time and memory of a load, each in a fresh process. The file is in the page cache."""
    seconds: dict[str, list[float]] = {"warp": [], "wrp": [], "floor": []}
    peaks: dict[str, list[float]] = {"warp": [], "wrp": [], "floor": [ALL_REGIONS // bench.shrink]}
    for _ in range(bench.samples):
        with bench.warp() as warp, bench.ours() as ours:
            for side, peer in {"warp": warp, "wrp": ours}.items():
                taken, peak = peer.ask_with_peak("load", path)
                seconds[side].append(taken)
                peaks[side].append(peak)
                peer.ask("launch", 1)
            seconds["floor"].append(ours.ask("floor_of_reading", 1, path))
            bench.require_same_results(warp, ours, result_sizes)
    yield Row(name, work, seconds, [Goal("speedup", least=2)], floor_is="reading the file")
    yield Row(f"{name}_memory", "Its memory", peaks, [Goal("over_floor", most=1.1)], "bytes", "the regions")


def measure_load(bench: Bench, region_count: int) -> Iterator[Row]:
    """Yield the rows of Warp's own file."""
    path, result_sizes = bench.capture("regions", region_count, ALL_REGIONS // bench.shrink // region_count)
    work = f"Load 256 MiB in {region_count:,} regions"
    yield from load_in_turns(bench, f"load_{region_count}", work, path, result_sizes)
    path.unlink()


def measure_checked_load(bench: Bench) -> Iterator[Row]:
    """Yield the rows of a file of ours, whose checksums only libwrp verifies."""
    path, result_sizes = bench.capture("regions", 4, ALL_REGIONS // bench.shrink // 4)
    with bench.ours() as ours:
        ours.ask("load", path)
        ours.ask("save", path)
    yield from load_in_turns(bench, "load_checked", "The same in 4, with checksums", path, result_sizes)
    path.unlink()


def measure_save(bench: Bench) -> Iterator[Row]:
    """Yield the time and memory of saving. Warp saves its live graph, and libwrp what it loaded from that."""
    path, _ = bench.capture("regions", 4, ALL_REGIONS // bench.shrink // 4)
    seconds: dict[str, list[float]] = {"warp": [], "wrp": []}
    peaks: dict[str, list[float]] = {"warp": [], "wrp": []}
    with bench.warp() as warp, bench.ours() as ours:
        warp.ask("capture", "regions", [4, ALL_REGIONS // bench.shrink // 4])
        ours.ask("load", path)
        for _ in range(bench.samples):
            for side, peer in {"warp": warp, "wrp": ours}.items():
                path.unlink()
                taken, peak = peer.ask_with_peak("save", path)
                seconds[side].append(taken)
                peaks[side].append(peak)
    path.unlink()
    yield Row("save", "Save 256 MiB; only libwrp waits for the disk", seconds)
    yield Row("save_memory", "Its extra memory", peaks, [Goal("wrp", most=16 * MIB)], "bytes")


def seconds_to_run(*command: str | Path, **environment: str) -> float:
    """Return the time from a program's spawning to its exit."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    arguments, variables = list(map(str, command)), os.environ | environment
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(arguments[0], arguments, variables, file_actions=quiet), 0)
    seconds = time.perf_counter() - start
    if status:
        raise BenchError(f"{command[0]} ended with {os.waitstatus_to_exitcode(status)}")
    return seconds


def measure_start(bench: Bench) -> Iterator[Row]:
    """Yield the time of a whole process, with and without a linked module in the cache."""
    path, _ = bench.capture("launches", 10)
    cache = bench.scratch / "cache"

    def start_ours() -> float:
        return seconds_to_run(bench.wrp, "run", path, WRP_CACHE_DIR=str(cache))

    def start_cold() -> float:
        shutil.rmtree(cache, ignore_errors=True)
        return start_ours()

    sides: dict[str, Callable[[], float]] = {
        "warp": lambda: seconds_to_run(bench.warp_python, "-c", START_WARP, path),
        "cold": start_cold,
        "warm": start_ours,
        "floor": lambda: seconds_to_run("true"),
    }
    samples = alternate(bench.samples, sides)
    for state, times in {"cold": 20, "warm": 200}.items():
        yield Row(
            f"start_{state}",
            f"Start, load and launch a small graph, {state} module cache",
            {"warp": samples["warp"], "wrp": samples[state], "floor": samples["floor"]},
            [Goal("speedup", least=times)],
            floor_is="running `true`",
        )
