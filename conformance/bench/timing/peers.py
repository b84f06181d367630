"""The two engines, each in a process that answers requests and times itself."""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).parent.parent

ResultSizes = dict[str, int | None]  # how many of each binding's first bytes are results; None for all


class BenchError(Exception):
    """Something that leaves no figure worth reporting."""


class Peer:
    """A running engine."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        """Talk to this process."""
        self.process = process

    def ask(self, verb: str, *arguments: object) -> Any:  # noqa: ANN401 (each verb has its own reply)
        """Return the reply to one request."""
        assert self.process.stdin
        assert self.process.stdout
        print(json.dumps([verb, arguments], default=str), file=self.process.stdin, flush=True)
        if reply := self.process.stdout.readline():
            return json.loads(reply)
        raise BenchError(f"{self.process.args!r} ended with {self.process.wait()} when asked to {verb}")

    def resident_bytes(self, which: str) -> int:
        """Return the kernel's VmRSS or VmHWM."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{which}:\s*(\d+) kB", status)[0]) << 10

    def ask_with_peak(self, verb: str, *arguments: object) -> tuple[float, int]:
        """Return the reply, and how far resident memory rose meanwhile."""
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")  # resets the peak
        before = self.resident_bytes("VmRSS")
        return self.ask(verb, *arguments), self.resident_bytes("VmHWM") - before


@contextmanager
def started(command: Sequence[str | Path], environment: dict[str, str]) -> Iterator[Peer]:
    """Yield a peer that is ready."""
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        peer = Peer(process)
        peer.ask("describe")
        yield peer


@dataclass(frozen=True)
class Bench:
    """Where things are, and how often to measure."""

    build: Path
    warp_python: Path
    scratch: Path
    samples: int
    shrink: int  # sizes are divided by it; goals hold only at 1

    @property
    def wrp(self) -> Path:
        """Return the program."""
        return self.build / "bin" / "wrp"

    @contextmanager
    def ours(self) -> Iterator[Peer]:
        """Yield a fresh process with libwrp."""
        with started([self.build / "bin" / "bench-runner"], {}) as peer:
            yield peer

    @contextmanager
    def warp(self) -> Iterator[Peer]:
        """Yield a fresh process with Warp."""
        with started([self.warp_python, "-m", "in_warp"], {"PYTHONPATH": str(BENCH)}) as peer:
            yield peer

    def capture(self, program: str, *arguments: object) -> tuple[Path, ResultSizes]:
        """Return a file that Warp saved."""
        path = self.scratch / f"{'-'.join(map(str, (program, *arguments)))}.wrp"
        with self.warp() as warp:
            result_sizes: ResultSizes = warp.ask("capture", program, arguments)
            warp.ask("save", path)
        return path, result_sizes

    def require_same_results(self, warp: Peer, ours: Peer, result_sizes: ResultSizes) -> None:
        """Raise unless both have the same bytes."""
        if not result_sizes:
            raise BenchError("the graph has no results to compare")
        for name, size in result_sizes.items():
            paths = [self.scratch / "warp.bin", self.scratch / "ours.bin"]
            written = [peer.ask("get", name, path) for peer, path in zip((warp, ours), paths, strict=True)]
            wanted, got = (path.read_bytes()[:size] for path in paths)
            if not all(written) or wanted != got:
                raise BenchError(f"Warp and libwrp leave different bytes in {name!r}")


def run(*command: str | Path, environment: dict[str, str] | None = None) -> None:
    """Run a program that must succeed."""
    ended = subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | (environment or {})
    )
    if ended.returncode:
        raise BenchError(
            f"{command[0]} ended with {ended.returncode}: {(ended.stdout + ended.stderr)[-2000:]}"
        )
