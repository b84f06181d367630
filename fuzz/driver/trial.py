"""Removing bounds checks one at a time, in a copy of the sources, and timing the fuzzers against each."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from driver.campaign import ENGINES, REPORTS, fresh_folder, tail
from driver.finds import NOT_REPEATED, cause_of
from driver.fuzzer import Job
from driver.removals import REMOVALS, Removal

WORK = Path("build/fuzz/trial")
TREE = WORK / "tree"
SOURCES = ("ci", "conformance", "engine", "fuzz", "oracle")
LINE = "{:<26}{:<11}{:>8}{:>12}  {}"


@dataclass(frozen=True)
class Outcome:
    """One entry of fuzz-trial.json."""

    removal: str
    engine: str
    found: bool
    seconds: float
    executions: int
    detail: str


def copy_tree(engines: list[str]) -> None:
    """Copy the objects too, with their times, so that a removal costs one compile."""
    fresh_folder(TREE)
    shutil.copy2("Makefile", TREE)
    for folder in (*SOURCES, *(f"build/fuzz-{engine}" for engine in engines)):
        shutil.copytree(folder, TREE / folder, ignore=shutil.ignore_patterns("finds"))


def build_without(removal: Removal, args: argparse.Namespace) -> None:
    """Build the copy's fuzzers with the check gone, and then put it back."""
    original = Path(removal.file).read_text()
    (TREE / removal.file).write_text(original.replace(removal.check, removal.without))
    command = [
        "make",
        "-C",
        str(TREE),
        "fuzz-engines",
        f"ENGINE={' '.join(args.engines)}",
        f"TARGET={args.target}",
    ]
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    built = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    (TREE / removal.file).write_text(original)
    if built.returncode:
        sys.exit(f"{built.stderr}\n{removal.file} does not build without its check")


def hunt(name: str, engine: str, args: argparse.Namespace) -> Outcome:
    """Fuzz on one core from the seeds alone. A find counts only if the real engine passes that input."""
    weakened, real = ENGINES[engine](args.target, TREE), ENGINES[engine](args.target)
    folder = fresh_folder(WORK / name / engine)
    job = Job(0, folder, fresh_folder(folder / "corpus"), args.seconds, args.seed)
    start = time.monotonic()
    status = weakened.fuzz(job)
    seconds = round(time.monotonic() - start, 1)
    tally = weakened.collect(job)
    found, detail = False, "missed" if status == 0 else f"the fuzzer failed:\n{tail(job.log)}"
    for suspect in tally.suspects[:1]:
        detail = cause_of(weakened, suspect, folder / "find.log")
        control = cause_of(real, suspect, folder / "control.log")
        found = detail != NOT_REPEATED and control == NOT_REPEATED and seconds <= args.seconds
        if control != NOT_REPEATED:
            detail = f"{suspect} fails with the check in place: {control}"
    return Outcome(name, engine, found, seconds, tally.executions, detail)


def run_trial(args: argparse.Namespace) -> int:
    """Return 0 if every engine found every removal in time, 1 if not, and 2 if one no longer applies."""
    path = REPORTS / "fuzz-trial.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    chosen = {name: REMOVALS[name] for name in args.removals or REMOVALS}
    stale = [name for name, each in chosen.items() if Path(each.file).read_text().count(each.check) != 1]
    if stale:
        print(
            f"These no longer apply, so update fuzz/driver/removals.py: {', '.join(stale)}", file=sys.stderr
        )
        return 2
    copy_tree(args.engines)
    print(f"{args.target}, for up to {args.seconds} seconds each, from SEED={args.seed}")
    print(LINE.format("removal", "engine", "seconds", "executions", "found as"), flush=True)
    outcomes = []
    for name, removal in chosen.items():
        build_without(removal, args)
        with ThreadPoolExecutor(args.jobs) as threads:
            hunts = [threads.submit(hunt, name, engine, args) for engine in args.engines]
        for outcome in (each.result() for each in hunts):
            detail = outcome.detail if outcome.found else f"FAIL {outcome.detail}"
            print(
                LINE.format(name, outcome.engine, outcome.seconds, f"{outcome.executions:,}", detail),
                flush=True,
            )
            outcomes.append(outcome)
    report = {"target": args.target, "seed": args.seed, "seconds_allowed": args.seconds}
    path.write_text(json.dumps(report | {"results": list(map(asdict, outcomes))}, indent=1) + "\n")
    found = sum(outcome.found for outcome in outcomes)
    print(f"{found} of {len(outcomes)} found; {path} has the details")
    return 0 if found == len(outcomes) else 1
