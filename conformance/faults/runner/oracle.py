"""Run the suite and the generator. Nothing here knows which fault a program has, so nothing can tell it."""

import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

WORKLOADS = Path("conformance/workloads")
CPU_MODES = ("reference", "eager", "cpu-replay", "cpu-loaded")
MODEL_MODES = ("model-eager", "model-capture", "model-loaded")
# Any other kind, such as a bad workload or a full disk, is the oracle's own.
ENGINE_FAILURES = (
    "wrong-answer",
    "refusal",
    "crash",
    "hang",
    "leak",
    "not-repeatable",
    "stray-write",
    "driver-breach",
)
HELD, FAILED = 0, 1
# For one workload in one mode, and for a whole command.
JOB_SECONDS, COMMAND_SECONDS = 60, 900


class NoVerdictError(Exception):
    """The oracle neither passed nor failed: it could not run, crashed, or ran out of time."""


class Shrunk(TypedDict):
    """What is left of a generated workload that failed."""

    operations: int
    case: str


class Row(TypedDict):
    """One result of `wrp check`."""

    workload: str
    mode: str
    status: str
    detail: str
    kind: NotRequired[str]
    shrunk: NotRequired[Shrunk]


@dataclass(frozen=True)
class Findings:
    """The rows of one command."""

    rows: list[Row]

    @property
    def failure(self) -> Row | None:
        """The first failure, or the one that was shrunk."""
        failures = [row for row in self.rows if row["status"] == "fail"]
        return min(failures, key=lambda row: "shrunk" not in row, default=None)

    @property
    def workload_count(self) -> int:
        """How many workloads ran, up to and with the failure."""
        failure = self.failure
        rows = self.rows[: self.rows.index(failure) + 1] if failure else self.rows
        return len({row["workload"] for row in rows})


@dataclass(frozen=True)
class Settings:
    """All that the commands depend on. They are the same for the control and for every fault."""

    environment: dict[str, str]
    cuda_modules: Path | None
    seed: int
    count: int

    @property
    def modes(self) -> tuple[str, ...]:
        """The modes that must really run."""
        return CPU_MODES + MODEL_MODES if self.cuda_modules else CPU_MODES


@dataclass(frozen=True)
class Oracle:
    """One wrp, and a folder for what it writes."""

    program: Path
    folder: Path
    settings: Settings

    def run(self, log_name: str, *arguments: str | Path) -> int:
        """Return HELD or FAILED, or raise NoVerdictError."""
        log = self.folder / f"{log_name}.log"
        with (
            log.open("w") as output,
            subprocess.Popen(
                [self.program, *arguments],
                stdout=output,
                stderr=output,
                env=self.settings.environment,
                process_group=0,
            ) as process,
        ):
            try:
                status = process.wait(COMMAND_SECONDS)
            except subprocess.TimeoutExpired:
                raise NoVerdictError(f"the {log_name} took over {COMMAND_SECONDS} s") from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if status not in {HELD, FAILED}:
            last_lines = " ".join(log.read_text(errors="replace").splitlines()[-2:]).strip()
            raise NoVerdictError(f"the {log_name} ended with status {status}: {last_lines}")
        return status

    def check(self, name: str, *arguments: str | Path) -> Findings:
        """Run `wrp check` up to its first failure."""
        report = self.folder / f"{name}.json"
        options: list[str | Path] = ["--failures", self.folder / "failures", "--json", report]
        status = self.run(name, "check", *arguments, "--fail-fast", "--timeout", str(JOB_SECONDS), *options)
        try:
            findings = Findings(json.loads(report.read_text())["results"])
        except (OSError, ValueError, KeyError) as error:
            raise NoVerdictError(f"the {name} left no report: {error}") from None
        failure = findings.failure
        if (status == FAILED) != (failure is not None):
            raise NoVerdictError(f"the {name}'s exit status, {status}, contradicts its report")
        if failure and (failure["mode"] == "reference" or failure.get("kind") not in ENGINE_FAILURES):
            raise NoVerdictError(f"the {name} failed, and not through the engine: {describe(failure)}")
        return findings

    def suite(self) -> Findings:
        """Run the workloads and the corpus, as `make conformance` does."""
        modules = self.settings.cuda_modules
        prebuilt: list[str | Path] = ["--cuda-modules", modules] if modules else []
        return self.check("suite", *sorted(WORKLOADS.glob("*.c")), "--corpus", "corpus", *prebuilt)

    def generator(self) -> Findings:
        """Run generated workloads."""
        return self.check("generator", "--seed", str(self.settings.seed), "--count", str(self.settings.count))


def describe(row: Row) -> str:
    """Say where it failed, and how, in one line."""
    first_line = row["detail"].partition("\n")[0]
    return f"{row['workload']}, {row['mode']}: {first_line}"
