"""Usage: python3 -m timing --build DIR --warp-python PATH --json PATH [PATTERN...]."""

import argparse
import fnmatch
import json
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from timing import files, growth, replays, table, throughput
from timing.figures import Row
from timing.peers import Bench, BenchError

BENCHMARKS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    **{each.name: partial(replays.measure_replay, replay=each) for each in replays.REPLAYS},
    **{name: partial(replays.measure_our_program, name=name) for name in replays.OUR_PROGRAMS},
    **{f"warp_{name}": partial(replays.measure_warps_program, name=name) for name in replays.WARPS_PROGRAMS},
    **{f"load_{count}": partial(files.measure_load, region_count=count) for count in (1024, 4)},
    "load_checked": files.measure_checked_load,
    "save": files.measure_save,
    "start": files.measure_start,
    **{
        f"record_{count}": partial(growth.measure_recording, region_count=count)
        for count in (2000, 20_000, 200_000)
    },
    "generated": throughput.measure_generated,
    **{f"growth_{what}": partial(growth.measure_growth, what=what) for what in growth.SHAPES},
}


def parse_arguments() -> argparse.Namespace:
    """Return the command line's settings, with the names of the chosen benchmarks."""
    parser = argparse.ArgumentParser(prog="bench", description="Exits 1 if a goal is missed.")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--warp-python", type=Path, required=True)
    parser.add_argument("--json", type=Path, required=True)
    parser.add_argument("--samples", type=int, default=9)
    parser.add_argument("--shrink", type=int, default=1, help="divide sizes by this, and judge no goal")
    parser.add_argument("patterns", nargs="*", default=["*"], help=", ".join(BENCHMARKS))
    settings = parser.parse_args()
    if min(settings.samples, settings.shrink) < 1:
        parser.error("--samples and --shrink are from 1 up")
    for pattern in settings.patterns:
        if not fnmatch.filter(BENCHMARKS, pattern):
            parser.error(f"{pattern!r} matches none of: {', '.join(BENCHMARKS)}")
    settings.names = [
        name for name in BENCHMARKS if any(fnmatch.fnmatch(name, pattern) for pattern in settings.patterns)
    ]
    return settings


def describe(bench: Bench) -> dict[str, object]:
    """Return what is compared, and on what."""
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    with bench.warp() as warp, bench.ours() as ours:
        return {
            "processor": models[0] if models else platform.machine(),
            "cores": len(os.sched_getaffinity(0)),
            "warp": warp.ask("describe"),
            "wrp": ours.ask("describe"),
        }


def measure(bench: Bench, names: list[str]) -> Iterator[Row]:
    """Yield the rows, and print each."""
    print(table.HEADING)
    for name in names:
        try:
            for measured in BENCHMARKS[name](bench):
                row = measured if bench.shrink == 1 else replace(measured, goals=[])
                print(table.line(row), flush=True)
                yield row
        except BenchError as error:
            raise BenchError(f"{name}: {error}") from error


def main() -> int:
    """Return the exit status."""
    settings = parse_arguments()
    settings.json.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=settings.build) as scratch:
        bench = Bench(settings.build, settings.warp_python, Path(scratch), settings.samples, settings.shrink)
        try:
            about = describe(bench)
            print("{warp} and {wrp}; {processor}, {cores} cores\n".format_map(about))
            rows = list(measure(bench, settings.names))
        except (BenchError, OSError) as error:
            print(f"bench: {error}", file=sys.stderr)
            return 2
    report = about | {"shrink": bench.shrink, "rows": [table.record(row) for row in rows]}
    settings.json.parent.mkdir(parents=True, exist_ok=True)
    settings.json.write_text(json.dumps(report, indent=1))
    goals, missed = sum(len(row.goals) for row in rows), sum(len(row.missed) for row in rows)
    print(f"\n{goals - missed} of {goals} goals met; the figures are in {settings.json}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
