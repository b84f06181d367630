"""Takes cases through the stages and keeps those that pass them all."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TypeAlias

import warp as wp

from generator.describe import describe
from generator.registry import Case
from generator.stages import STAGES
from generator.worker import Outcome

PACKAGE_PARENT = Path(__file__).resolve().parent.parent

Worker: TypeAlias = subprocess.Popen[str]


class CaseError(Exception):
    """Why a case could not be made."""


def start_worker(stage: str, cache: Path) -> Worker:
    """Start the process that runs this stage of every case."""
    tunables = f"glibc.malloc.tcache_count=0:glibc.malloc.perturb={STAGES[stage].perturb}"
    return subprocess.Popen(
        [sys.executable, "-m", "generator.worker", str(cache)],
        cwd=PACKAGE_PARENT,
        env={**os.environ, "GLIBC_TUNABLES": tunables, "OPENBLAS_NUM_THREADS": "1"},  # forks lose threads
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def ask(worker: Worker, stage: str, case: Case, folder: Path) -> Outcome:
    """Have a worker run a stage of a case."""
    assert worker.stdin and worker.stdout
    print(json.dumps([stage, case.name, str(folder)]), file=worker.stdin, flush=True)
    answer = worker.stdout.readline()
    if not answer:
        raise RuntimeError(f"a worker ended with status {worker.wait()}")
    return Outcome(*json.loads(answer))


def confirm_answers(worker: Worker, case: Case, folder: Path) -> None:
    """Fail unless a second eager run, in other memory, gives the same files."""
    with tempfile.TemporaryDirectory() as scratch:
        outcome = ask(worker, "eager", case, Path(scratch))
        if outcome.status:
            raise CaseError(f"second eager run: {outcome}")
        for file in folder.glob("*.npy"):
            if file.read_bytes() != (Path(scratch) / file.name).read_bytes():
                raise CaseError(f"second eager run: {file.name} differs")


def run_stages(workers: Mapping[str, Worker], case: Case, folder: Path) -> None:
    """Fail unless every stage succeeds, but for a replay that is declared to go wrong and does."""
    for stage, worker in workers.items():
        outcome = ask(worker, stage, case, folder)
        if stage == "replay" and case.fault:
            if not outcome.is_wrong_replay():
                instead = outcome if outcome.status else "it passed"
                raise CaseError(f"replay: its declared fault did not show: {instead}")
            confirm_answers(worker, case, folder)  # as the replay cannot
        elif outcome.status:
            raise CaseError(f"{stage}: {outcome}")


def refuse_local_paths(folder: Path, cache: Path) -> None:
    """Fail if a file names a folder of this machine, as assertions and debug information do."""
    places = (Path(wp.__file__).parent, cache, folder, PACKAGE_PARENT)
    needles = {os.fsencode(form) for place in places for form in (place, place.resolve())}
    for file in filter(Path.is_file, folder.rglob("*")):
        data = file.read_bytes()
        if any(needle in data for needle in needles):
            raise CaseError(f"a local path is embedded in {file.name}")


def move_into(folder: Path, parent: Path) -> None:
    """Move a case's folder into `parent`, which need not exist yet."""
    parent.mkdir(parents=True, exist_ok=True)
    shutil.move(folder, parent)


def make_cases(cases: Sequence[Case], corpus: Path, cache: Path, rejects: Path | None) -> list[str]:
    """Make those of the cases that `corpus` lacks for this release, and name any that failed."""
    producer, failed = f"warp-{wp.__version__}", []
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        workers = {stage: stack.enter_context(start_worker(stage, cache)) for stage in STAGES}
        for case in cases:
            if any(corpus.glob(f"{producer}/format-*/{case.name}")):
                print(f"have {case.name}", flush=True)
                continue
            folder = scratch / case.name
            folder.mkdir()
            try:
                run_stages(workers, case, folder)
                refuse_local_paths(folder, cache)
            except CaseError as error:
                failed.append(case.name)
                print(f"FAIL {case.name}: {error}", flush=True)
                if rejects and (folder / "graph.wrp").exists():
                    shutil.rmtree(rejects / producer / case.name, ignore_errors=True)
                    move_into(folder, rejects / producer)
            else:
                version, _ = describe(folder / "graph.wrp")
                move_into(folder, corpus / producer / f"format-{version}")
                print(f"made {case.name}", flush=True)
    return failed
