"""Validates and replays every case, as it is and once upgraded."""

import json
import os
import shutil
import struct
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gate.problems import CannotRunError, Problem
from gate.programs import Programs

MUST_RECAPTURE = "it must be recaptured"
LACKS_INSTRUCTIONS = "this processor lacks"


@dataclass
class Case:
    """One capture with known answers, and what became of it."""

    folder: Path
    name: str
    format: str
    operations: list[dict[str, Any]] = field(default_factory=list)  # as `wrp inspect` gives them
    valid: bool = False
    is_cuda: bool = False
    status: str = "fail"
    detail: str = ""
    upgraded_to: str | None = None

    @property
    def producer(self) -> str:
        """Return the first folder of its name."""
        return self.name.partition("/")[0]


def format_of(file: Path) -> str:
    """Return a name such as WRP1-15, from the header alone."""
    magic, version = struct.unpack_from("<4sI", file.read_bytes().ljust(8, b"?"))
    return f"{magic.decode(errors='replace')}-{version}"


def find(corpus: Path) -> list[Case]:
    """Return the cases, which lie at PRODUCER/FORMAT/NAME."""
    files = sorted(corpus.glob("*/*/*/graph.wrp"))
    return [Case(file.parent, file.parent.relative_to(corpus).as_posix(), format_of(file)) for file in files]


def operations_under(records: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yield each operation, and after it those of its bodies."""
    for record in records:
        yield record
        for body in ("body", "then", "else"):
            yield from operations_under(record.get(body, []))


def operations_of(programs: Programs, file: Path) -> list[dict[str, Any]]:
    """Return all the operations of a file that must be valid."""
    return list(operations_under(programs.json("inspect", "--json", file)["operations"]))


def examine(programs: Programs, case: Case, upgrades: Path) -> None:
    """Validate the case, and put an upgraded copy of it under `upgrades`."""
    inspected = programs.run("wrp", "inspect", "--json", case.folder / "graph.wrp")
    case.valid, case.detail = inspected.returncode == 0, inspected.stderr.strip()
    if not case.valid:
        return
    description = json.loads(inspected.stdout)
    case.operations = list(operations_under(description["operations"]))
    case.is_cuda = description["device"] == "cuda"
    copy = upgrades / case.name
    shutil.copytree(case.folder, copy, ignore=shutil.ignore_patterns("graph.wrp", "graph_modules"))
    upgraded = programs.run("wrp", "upgrade", case.folder / "graph.wrp", copy / "graph.wrp")
    if upgraded.returncode == 0:
        case.upgraded_to = format_of(copy / "graph.wrp")
        return
    shutil.rmtree(copy)
    is_a_guess = any("ambiguous" in warning for warning in description["warnings"])
    if not (is_a_guess and MUST_RECAPTURE in upgraded.stderr):
        case.detail = f"it cannot be upgraded: {upgraded.stderr.strip()}"


def replay(programs: Programs, folders: list[Path], report: Path) -> dict[Path, dict[str, Any]]:
    """Return the row of `wrp verify` for each folder."""
    if not folders:
        return {}
    ended = programs.run("wrp", "verify", *folders, "--compile", "--json", report)
    results = json.loads(report.read_bytes() or "{}") if report.exists() else {}
    rows = {Path(row["workload"]): row for row in results.get("results", [])}
    if not results.get("complete") or rows.keys() != set(folders):
        raise CannotRunError(f"wrp verify ended with {ended.returncode}: {ended.stderr.strip()}")
    return rows


def machine_of(file: Path) -> bytes | None:
    """Return the architecture's number if it is an ELF file."""
    with file.open("rb") as opened:
        header = opened.read(20)
    return header[18:] if header.startswith(b"\x7fELF") else None


def is_for_another_machine(programs: Programs, case: Case) -> bool:
    """Return whether it may be skipped. The engine is under test, so its own word is not enough."""
    machines = {machine_of(file) for file in case.folder.glob("graph_modules/*") if file.is_file()}
    is_foreign = bool(machines - {None, machine_of(programs.build / "bin" / "wrp")})
    return case.is_cuda or is_foreign or case.detail.startswith(LACKS_INSTRUCTIONS)


def check(programs: Programs, cases: list[Case]) -> Iterator[Problem]:
    """Fill in what became of each case, and yield those that failed."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        upgrades = Path(scratch, "upgraded")
        list(pool.map(lambda case: examine(programs, case, upgrades), cases))
        sound = [case for case in cases if not case.detail and case.valid]
        rows = replay(programs, [case.folder for case in sound], Path(scratch, "as-saved.json"))
        copies = [upgrades / case.name for case in sound if case.upgraded_to]
        upgraded_rows = replay(programs, copies, Path(scratch, "upgraded.json"))
    for case in sound:
        case.status, case.detail = rows[case.folder]["status"], rows[case.folder]["detail"]
        again = upgraded_rows.get(upgrades / case.name)
        for row in filter(None, (rows[case.folder], again)):
            if row.get("could_not_run") and not case.is_cuda:
                raise CannotRunError(f"{row['workload']}: {row['detail']}")
        if case.status == "skip" and not is_for_another_machine(programs, case):
            case.status, case.detail = "fail", f"it is for this machine, and did not run: {case.detail}"
        if case.status == "pass" and again and again["status"] != "pass":
            case.status, case.detail = "fail", f"once upgraded to {case.upgraded_to}: {again['detail']}"
    yield from (
        Problem("answer-changed", f"{case.name}: {case.detail}") for case in cases if case.status == "fail"
    )
