"""Takes cases through the stages and keeps those that pass them all."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import warp as wp

from generator.stages import STAGES

PACKAGE_PARENT = Path(__file__).resolve().parent.parent
STAGE_TIMEOUT_SECONDS = 900


class CaseError(Exception):
    """Why a case could not be made."""


def spawn_stage(stage: str, name: str, folder: Path, cache: Path) -> None:
    """Run one stage in a fresh process, so that it shares no addresses or modules with another."""
    tunables = f"glibc.malloc.tcache_count=0:glibc.malloc.perturb={STAGES[stage].perturb}"
    options = ["--only", name, "--cache", str(cache), "--stage", stage]
    try:
        done = subprocess.run(
            [sys.executable, "-m", "generator", str(folder), *options],
            cwd=PACKAGE_PARENT,
            env={**os.environ, "GLIBC_TUNABLES": tunables},
            capture_output=True,
            text=True,
            timeout=STAGE_TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise CaseError(f"{stage}: timed out") from error
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise CaseError(f"{stage}: exit {done.returncode}: {last_line}")


def refuse_local_paths(folder: Path, cache: Path) -> None:
    """Fail if a file names a folder of this machine, as assertions and debug information do."""
    places = (Path(wp.__file__).parent, cache, folder, PACKAGE_PARENT)
    needles = {os.fsencode(form) for place in places for form in (place, place.resolve())}
    for file in filter(Path.is_file, folder.rglob("*")):
        data = file.read_bytes()
        if any(needle in data for needle in needles):
            raise CaseError(f"a local path is embedded in {file.name}")


def make_case(name: str, destination: Path, cache: Path) -> None:
    """Make one case at `destination`, which appears only if the case is sound."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / name
        folder.mkdir()
        for stage in STAGES:
            spawn_stage(stage, name, folder, cache)
        refuse_local_paths(folder, cache)
        shutil.move(folder, destination)


def make_cases(names: Sequence[str], out: Path, cache: Path) -> list[str]:
    """Make those of the cases that `out` lacks, and return the names of those that failed."""
    out.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in names:
        if (out / name).exists():
            print(f"have {name}", flush=True)
            continue
        try:
            make_case(name, out / name, cache)
        except CaseError as error:
            failed.append(name)
            print(f"FAIL {name}: {error}", flush=True)
        else:
            print(f"made {name}", flush=True)
    return failed
