"""Runs each mode in a process of its own."""

import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Literal

from wrp_warp import journal
from wrp_warp.journal import Job, Journal

USUAL_FILL = 0x5A
OTHER_FILL = 0x33
SHOWN_LOG_LINES = 3
NO_DRIVER = "Could not find or load the NVIDIA CUDA driver"  # Warp says so at each start with no GPU


@dataclass(frozen=True)
class Mishap:
    """Why a mode did not reach its end."""

    kind: Literal["crash", "hang", "refusal"]
    words: str


@dataclass(frozen=True)
class Run:
    """One process, once it has ended."""

    journal: Journal
    mishap: Mishap | None
    seconds: float


def last_lines(log: str) -> str:
    """Return the end of what a process said, on one line."""
    lines = [line for line in log.strip().splitlines() if NO_DRIVER not in line]
    return " / ".join(lines[-SHOWN_LOG_LINES:])


def mishap_of(left: Journal, status: int, log: str) -> Mishap | None:
    """Return how a process that ended by itself went wrong."""
    if left.is_finished:
        return None
    if left.error:
        places = re.findall(r'File ".*?([^/]+)", line (\d+)', left.traceback)
        where = ", at {}:{}".format(*places[-1]) if places else ""
        return Mishap("refusal", f"an error while {left.phase}{where}: {left.error}")
    if status < 0:
        said = f" ({last_lines(log)})" if -status == signal.SIGABRT else ""
        return Mishap("crash", f"crashed while {left.phase}: {signal.strsignal(-status)}{said}")
    return Mishap("crash", f"exited with status {status} while {left.phase}: {last_lines(log)}")


def run(job: Job, timeout: float, fill: int = USUAL_FILL) -> Run:
    """Run a stage. Fresh memory holds the complement of `fill`, so no old address is saved in it."""
    job_file, journal_file = job.folder / "job.pickle", job.folder / "journal.pickle"
    journal.write(job_file, job)
    journal.write(journal_file, Journal())
    tunables = [
        os.environ.get("GLIBC_TUNABLES"),
        "glibc.malloc.tcache_count=0",
        f"glibc.malloc.perturb={fill}",
    ]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "GLIBC_TUNABLES": ":".join(filter(None, tunables)),
    }
    started = time.monotonic()
    try:
        ended = subprocess.run(
            [sys.executable, "-m", "wrp_warp.inside", job_file, journal_file],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            env=environment,
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        left = journal.read(journal_file)
        mishap: Mishap | None = Mishap("hang", f"stopped after {timeout:.0f} s, while {left.phase}")
    else:
        left = journal.read(journal_file)
        mishap = mishap_of(left, ended.returncode, ended.stderr)
    return Run(left, mishap, time.monotonic() - started)
