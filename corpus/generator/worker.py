"""A process that starts Warp once and then runs a stage of many cases, each in a fork of itself.

Each stage has its own worker, and a worker itself builds and loads nothing. So the process that loads a graph
has no address or module in common with the one that captured it.
"""

import json
import os
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple, NoReturn

import warp as wp

from generator.cases import register_all
from generator.registry import CASES, RELEASE
from generator.stages import STAGES, WrongReplayError

WRONG_REPLAY_STATUS = 3


class Outcome(NamedTuple):
    """How a stage ended."""

    status: int  # negative for a signal
    last_line: str

    def __str__(self) -> str:
        """Say why it failed."""
        if self.status == -signal.SIGPROF:
            return "it does not end"
        return signal.Signals(-self.status).name if self.status < 0 else self.last_line

    def is_wrong_replay(self) -> bool:
        """Tell a replay that went wrong or crashed from one that did not start or end."""
        return self.status in {WRONG_REPLAY_STATUS, -signal.SIGSEGV, -signal.SIGBUS}


def start_warp(cache: Path) -> None:
    """Configure and initialise Warp."""
    # With no -march, other machines can run the objects. Assertions embed the paths of Warp's headers.
    wp.config.cpu_compiler_flags = f"-fmacro-prefix-map={Path(wp.__file__).parent}=warp"
    wp.config.kernel_cache_dir = str(cache)
    # Earlier releases build that header with other options than the module, and then throw it away.
    wp.config.use_precompiled_headers = RELEASE >= (1, 16)
    wp.init()
    wp.set_device("cpu")
    # Once this folder exists the forks share their precompiled headers, which cost more than most kernels.
    wp._src.context.runtime.get_clang_pch_dir()


def run_and_exit(stage: str, name: str, folder: Path, log: int) -> NoReturn:
    """Run a stage in a fork, and leave without the clean-up that belongs to the worker."""
    status = 1
    try:
        os.dup2(log, sys.stderr.fileno())
        signal.setitimer(signal.ITIMER_PROF, STAGES[stage].cpu_seconds)
        STAGES[stage].run(CASES[name], folder)
        status = 0
    except WrongReplayError as error:
        print(f"differs from the eager run: {error}", file=sys.stderr)
        status = WRONG_REPLAY_STATUS
    except Exception as error:  # noqa: BLE001 (Warp raises all kinds)
        print(" ".join("".join(traceback.format_exception_only(error)).split()), file=sys.stderr)
    finally:
        sys.stderr.flush()
        os._exit(status)


def run_forked(stage: str, name: str, folder: Path) -> Outcome:
    """Run a stage of one case in a process of its own."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        child = os.fork()
        if child == 0:
            run_and_exit(stage, name, folder, log.fileno())
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        log.seek(0)
        return Outcome(status, log.read().strip().rpartition("\n")[2])


def serve(cache: Path) -> None:
    """Answer each line of JSON `[stage, case, folder]` on standard input with one that holds its outcome."""
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as answers, Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())  # Warp and its kernels print
        register_all()
        start_warp(cache)
        for line in sys.stdin:
            stage, name, folder = json.loads(line)
            print(json.dumps(run_forked(stage, name, Path(folder))), file=answers, flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
