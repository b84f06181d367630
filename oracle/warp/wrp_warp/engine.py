"""The program `wrp`, through which libwrp reads and runs a capture."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from wrp_warp.journal import Job
from wrp_warp.processes import Mishap, last_lines
from wrp_warp.report import CannotRunError

COULD_NOT_RUN = 2


def find_program() -> Path:
    """Return the one that $WRP names, or that pip built into this package."""
    path = Path(os.environ.get("WRP") or Path(__file__).parent / "native" / "bin" / "wrp")
    if not path.is_file():
        raise CannotRunError(
            f"there is no program {path}; install this package with pip, or name one with $WRP"
        )
    return path.resolve()


def become_program() -> NoReturn:
    """Be the command `wrp` of an installed package."""
    os.execv(find_program(), ["wrp", *sys.argv[1:]])


def call(*arguments: str | Path, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    """Return how it ended."""
    return subprocess.run(
        [find_program(), *arguments],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
    )


@dataclass(frozen=True)
class SavedFile:
    """What libwrp makes of a capture without running it."""

    refusal: str = ""
    version: int = 0
    warnings: list[str] = field(default_factory=list)
    region_sizes: dict[int, int] = field(default_factory=dict)  # of those that are used or bound
    region_of: dict[str, int] = field(default_factory=dict)  # by binding
    scratch: list[tuple[int, int, int]] = field(
        default_factory=list
    )  # of sorts: a region, a start and an end
    has_meshes: bool = False


def sort_scratch(operations: list[dict[str, Any]]) -> Iterator[tuple[int, int, int]]:
    """Yield the second half of each array that is sorted."""
    for operation in operations:
        for body in ("body", "then", "else"):
            yield from sort_scratch(operation.get(body, []))
        if operation["op"] in {"radix_sort", "segmented_sort"}:
            for span in operation["spans"]:
                if span["writes"]:
                    yield span["region"], span["offset"] + span["size"] // 2, span["offset"] + span["size"]


def regions_named_in(item: object) -> set[int]:
    """Return each region that a part of a description refers to."""
    if isinstance(item, list):
        return set[int]().union(*map(regions_named_in, item))
    if not isinstance(item, dict):
        return set()
    return regions_named_in(list(item.values())) | (
        {item["region"]} if isinstance(item.get("region"), int) else set()
    )


def inspect(graph: Path) -> SavedFile:
    """Validate and describe a capture."""
    ended = call("inspect", "--json", graph)
    if ended.returncode == 1:
        return SavedFile(refusal=ended.stderr.strip().removeprefix(f"wrp: {graph}: "))
    if ended.returncode:
        raise CannotRunError(f"wrp inspect ended with {ended.returncode}: {last_lines(ended.stderr)}")
    about = json.loads(ended.stdout)
    # Warp also saves copies of memory that its operations reach through another region.
    used = regions_named_in(about)
    return SavedFile(
        version=about["version"],
        warnings=about["warnings"],
        region_sizes={region["id"]: region["size"] for region in about["regions"] if region["id"] in used},
        region_of={binding["name"]: binding["region"] for binding in about["bindings"] if binding["size"]},
        scratch=list(sort_scratch(about["operations"])),
        has_meshes=bool(about["objects"]),
    )


def mishap_of(ended: subprocess.CompletedProcess[str], graph: Path) -> Mishap | None:
    """Return how `wrp run` went wrong."""
    words = ended.stderr.strip().rpartition("\n")[2].removeprefix("wrp: ").removeprefix(f"{graph}: ")
    if ended.returncode == COULD_NOT_RUN:
        raise CannotRunError(f"libwrp cannot run here: {words}")
    if ended.returncode < 0:
        return Mishap("crash", f"crashed with signal {-ended.returncode}")
    return Mishap("crash" if "crashed" in words else "refusal", words) if ended.returncode else None


def replay(job: Job, file: SavedFile, timeout: float) -> tuple[list[dict[int, Path]], Mishap | None]:
    """Return the regions after each round that ended, by their ids, and what went wrong."""
    folders = [job.folder / f"round-{index}" for index in range(job.rounds)]
    actions = []
    for sets, folder in zip(job.sets, folders, strict=True):
        actions += [
            *(f"--set={name}={path}" for name, path in sets.items()),
            "--launch=1",
            f"--dump={folder}",
        ]
    try:
        ended = call("run", job.graph, f"--device={job.device}", *actions, timeout=timeout)
        mishap = mishap_of(ended, job.graph)
    except subprocess.TimeoutExpired:
        mishap = Mishap("hang", f"stopped after {timeout:.0f} s")
    rounds = [{region: folder / f"r{region}.npy" for region in file.region_sizes} for folder in folders]
    whole = [dumps for dumps in rounds if all(map(Path.exists, dumps.values()))]
    return whole, mishap and Mishap(mishap.kind, f"in round {len(whole)}: {mishap.words}")
