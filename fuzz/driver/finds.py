"""Turning the inputs that an engine suspects into finds: rerun, told apart, minimised and kept."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from driver.fuzzer import Fuzzer, run_logged

SECONDS_TO_MINIMISE = 30
MOST_SUSPECTS = 10
TIMEOUT = "timeout"
NOT_REPEATED = "does not fail when run alone"
# The first that matches names the bug. None of them takes in an address or a value from the input.
CAUSES = (
    r"PROPERTY FAILED at (\S+:\d+)",
    r"(\S+:\d+): .*Assertion .* failed",
    r"(\S+:\d+):\d+: (runtime error)",
    r"(?s)ERROR: AddressSanitizer: ([\w-]+).*? in \S+ (?:\S*/)?((?:engine|oracle|fuzz)/[\w/]+\.[ch]:\d+)",
    r"ERROR: (LeakSanitizer)",
    r"SUMMARY: \w+: ([a-z -]+)",
)


@dataclass(frozen=True)
class Find:
    """One bug, the input that shows it, and the output of running that."""

    cause: str
    path: str
    size: int
    log: str


def cause_of(fuzzer: Fuzzer, path: Path, log: Path) -> str:
    """Run one input alone, and name the way in which it fails."""
    environment = {"UBSAN_OPTIONS": "print_stacktrace=1"}
    status = run_logged(fuzzer.rerun_command(path), environment, log, 2 * fuzzer.timeout)
    if status is None:
        return TIMEOUT
    if status == 0:
        return NOT_REPEATED
    output = log.read_text(errors="replace")
    matches = (re.search(pattern, output) for pattern in CAUSES)
    return next((" ".join(match.groups()) for match in matches if match), f"exit status {status}")


def minimised(fuzzer: Fuzzer, suspect: Path, cause: str, smaller: Path) -> Path:
    """Return a smaller input with the same cause, or else the suspect."""
    if cause in {TIMEOUT, NOT_REPEATED}:
        return suspect
    fuzzer.minimise(suspect, smaller, SECONDS_TO_MINIMISE)
    is_same = smaller.exists() and cause_of(fuzzer, smaller, smaller.with_suffix(".rerun.log")) == cause
    return smaller if is_same else suspect


def keep(fuzzer: Fuzzer, suspects: list[Path], work: Path, kept: Path) -> list[Find]:
    """Keep the smallest input for each cause in the target's folder under `kept`."""
    finds: dict[str, Find] = {}
    for number, suspect in enumerate(sorted(suspects, key=lambda path: path.stat().st_size)[:MOST_SUSPECTS]):
        log = work / f"find{number}.log"
        cause = cause_of(fuzzer, suspect, log)
        if cause in finds:
            continue
        contents = minimised(fuzzer, suspect, cause, work / f"minimised{number}").read_bytes()
        words = re.findall(r"[a-z_]{2,}", re.sub(r"\S*/", "", cause.lower()))
        path = kept / fuzzer.target / "-".join([*words, hashlib.sha1(contents).hexdigest()[:8]])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        finds[cause] = Find(cause, str(path), len(contents), str(log))
    return list(finds.values())
