"""One target built for one engine, and what the two engines have in common."""

import configparser
import os
import signal
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

SEEDS = Path("build/fuzz/seeds")
# Stack traces of allocations and a long quarantine are most of ASan's cost. A find is rerun with both.
FAST_ASAN = "malloc_context_size=0:quarantine_size_mb=4:thread_local_quarantine_size_kb=64"
SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class Job:
    """One process of a fuzzer. The jobs of one run share `folder`."""

    number: int
    folder: Path
    corpus: Path
    seconds: int
    seed: int

    @property
    def log(self) -> Path:
        """Where its output goes."""
        return self.folder / f"job{self.number}.log"


@dataclass(frozen=True)
class Tally:
    """What a job did. Edges are counted as its engine instruments them."""

    executions: int
    edges: int
    total_edges: int
    suspects: list[Path]


def run_logged(command: list[str], environment: dict[str, str], log: Path, seconds: float) -> int | None:
    """Return the exit status, or None if the command had to be interrupted."""
    with (
        log.open("w") as output,
        subprocess.Popen(
            command, env=os.environ | environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        ) as process,
    ):
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
        try:
            process.wait(SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            process.kill()
        return None


class Fuzzer(ABC):
    """A binary, with its dictionary and options beside it."""

    engine: ClassVar[str]

    def __init__(self, target: str, root: Path = Path()) -> None:
        """Find the target in the build of the source tree at `root`."""
        self.target = target
        self.binary = root / f"build/fuzz-{self.engine}/fuzzers" / target
        self.seeds = SEEDS / target
        dictionary = self.binary.with_suffix(".dict")
        self.dictionary = dictionary if dictionary.exists() else None
        options = configparser.ConfigParser()
        options.read_string(self.binary.with_suffix(".options").read_text())
        self.options = dict(options["libfuzzer"])
        self.timeout = int(self.options["timeout"])

    @abstractmethod
    def fuzz(self, job: Job) -> int | None:
        """Run until the time is up or something is found, and return what run_logged does."""

    @abstractmethod
    def collect(self, job: Job) -> Tally:
        """Read what a job left, and make sure that its new inputs are in the corpus."""

    @abstractmethod
    def minimise(self, crash: Path, smaller: Path, seconds: int) -> None:
        """Write an input that still crashes to `smaller`, if one is found."""

    @abstractmethod
    def rerun_command(self, path: Path) -> list[str]:
        """Return the command that runs one input."""
