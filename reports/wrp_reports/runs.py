"""Merge the oracle's runs and shards into one matrix, and notice what is missing from them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from wrp_reports.checks import Check
from wrp_reports.reading import Source
from wrp_reports.shapes import Coverage, Row, Run

MODES = [
    *("reference", "eager", "cpu-replay", "cpu-loaded"),
    *("cuda-eager", "cuda-capture", "cuda-loaded"),
    *("model-eager", "model-capture", "model-loaded"),
    "warp-loaded",
]
# Where two runs have one cell, a pass never hides a failure.
WEIGHT = {"skip": 0, "pass": 1, "fail": 2}
MOST_SHARDS_NAMED = 20


def as_check(row: Row) -> Check:
    """Return a row as a check."""
    return Check(
        row.mode, row.workload, row.status, row.detail, row.command, row.kind, row.location, bool(row.shrunk)
    )


def merge_rows(runs: list[Run]) -> list[Check]:
    """Return one check for each workload and mode, and any further failure of it that reads otherwise."""
    cells: dict[tuple[str, str], list[Check]] = {}
    for check in (as_check(row) for run in runs for row in run.results):
        held = cells.setdefault((check.name, check.group), [check])
        if WEIGHT[check.status] > WEIGHT[held[0].status]:
            held[:] = [check]
        elif check.status == "fail" and check not in held:
            held.append(check)
    return [check for held in cells.values() for check in held]


def modes_of(checks: list[Check]) -> list[str]:
    """Return the modes that have a row, in the oracle's order."""
    present = {check.group for check in checks}
    return [mode for mode in MODES if mode in present] + sorted(present.difference(MODES))


def whole_run(run: Run) -> tuple[object, ...]:
    """Return what the shards of one run share. With any of it changed, they divide other work."""
    return run.version, run.seed, run.count, run.listing, run.only, run.modes, run.shard[1]


def shard_of(run: Run) -> int:
    """Count from 0, as N/N is 0/N."""
    return run.shard[0] % run.shard[1]


def missing_shards(runs: list[Run]) -> Iterator[str]:
    """Yield a gap for each run that lacks some."""
    together = defaultdict(list)
    for run in runs:
        together[whole_run(run)].append(run)
    for shards in together.values():
        first, present = shards[0], set(map(shard_of, shards))
        total = first.shard[1]
        absent = (f"{index}/{total}" for index in range(total) if index not in present)
        if named := ", ".join(islice(absent, MOST_SHARDS_NAMED)):
            yield (
                f"the run of seed {first.seed}, with {first.listed} listed and {first.count} generated "
                f"workloads, lacks {total - len(present)} of its {total} shards: {named}"
            )


def why_not_whole(run: Run) -> str | None:
    """Return why a run's rows do not tell all."""
    unable = [row for row in run.results if row.could_not_run]
    if not run.complete:
        return "the run was cut short"
    if unable:
        return f"{len(unable)} could not run, as {unable[0].workload} in {unable[0].mode}: {unable[0].detail}"
    if run.exit_status and not any(row.status == "fail" for row in run.results):
        return f"wrp ended with exit status {run.exit_status}"
    return None


def find_gaps(sources: list[Source]) -> Iterator[str]:
    """Yield each reason why the runs together are not whole."""
    runs = {source.path: source.results for source in sources if isinstance(source.results, Run)}
    yield from (f"{path}: {why}" for path, run in runs.items() if (why := why_not_whole(run)))
    yield from missing_shards(list(runs.values()))
    rows = (row for run in runs.values() for row in run.results)
    if runs and all(row.status == "skip" or (row.mode, row.status) == ("reference", "pass") for row in rows):
        yield "no workload was compared in a mode that runs the engine"


def merge_coverage(runs: list[Run]) -> Coverage | None:
    """Add up the shards. Runs of one seed share workloads, so of those each mode's highest count stands."""
    shards = {(whole_run(run), shard_of(run)): run for run in runs}.values()
    sums: dict[tuple[object, ...], Counter[tuple[str, str, str]]] = defaultdict(Counter)
    for run in shards:
        for group in ("operations", "features") if run.coverage else ():
            for name, by_mode in getattr(run.coverage, group).items():
                # The empty mode keeps a row that no mode has.
                for mode, count in {"": 0, **by_mode}.items():
                    sums[whole_run(run)][group, name, mode] += count
    highest: dict[tuple[object, str, str, str], int] = defaultdict(int)
    for (_, seed, *_), counts in sums.items():
        for cell, count in counts.items():
            highest[seed, *cell] = max(highest[seed, *cell], count)
    merged = Coverage()
    for (_, group, name, mode), count in highest.items():
        row = getattr(merged, group).setdefault(name, {})
        if mode:
            row[mode] = row.get(mode, 0) + count
    return merged if highest else None


def devices_of(runs: list[Run]) -> list[tuple[str, str]]:
    """Return each prefix of modes, and what it ran on."""
    return sorted({(prefix, device) for run in runs for prefix, device in run.devices.items() if device})
