"""The check, from a program to its report."""

import inspect
import math
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from wrp_warp import case, engine, modes
from wrp_warp.compare import Answers
from wrp_warp.diagnose import ADVICE, diagnose
from wrp_warp.journal import STEPS_AHEAD, Job, fetch
from wrp_warp.modes import Trial
from wrp_warp.report import CannotRunError, Report

LEAST_ROUNDS = 3
DEFAULT_ROUNDS = 6


def locate(program: str | os.PathLike[str] | Callable[[], Mapping[str, object]]) -> tuple[Path, str]:
    """Return the file that another process must run, and the function in it."""
    if not callable(program):
        if not Path(program).is_file():
            raise CannotRunError(f"there is no file {os.fspath(program)}")
        return Path(program), "build"
    if not inspect.isfunction(program) or program.__globals__.get(program.__name__) is not program:
        raise CannotRunError(
            f"{program!r} is not a function at the top of a file, so no other process can find it"
        )
    return locate(inspect.getfile(program))[0], program.__name__


def weaknesses(answers: Answers) -> Iterator[str]:
    """Yield each reason why agreeing on an output shows less than it seems to."""
    rounds, compared = answers.eager.after, 0
    for name, view in answers.layout.outputs.items():
        marks = answers.left_out(view.block, len(rounds) - 1)
        left_out = sum(int(part.marks_within(marks).sum()) for part in view.parts)
        compared += sum(int((~part.marks_within(marks)).sum()) for part in view.values)
        if left_out:
            yield f"{left_out} bytes of {name!r} are sort scratch, addresses or padding, and were left out"
        if len({after[view.block] for after in rounds}) == 1:
            yield f"{name!r} is the same after every round, so it shows little; a feed could vary it"
        last = fetch(rounds[-1][view.block])
        if any(part.is_float and np.isnan(part.numbers(part.within(last))).all() for part in view.values):
            yield f"{name!r} ends as NaN, which hides differences; a feed could keep it finite"
    if not compared:
        raise CannotRunError("the outputs hold nothing that can be compared")


def look_further(trial: Trial, run: Callable[[Job], Trial] | None) -> tuple[Trial, list[str]]:
    """Return the trial that counts, and notes. If steps differ, `run` gives the difference time to show."""
    if not trial.all_agree:
        return trial, []
    if mishap := trial.look_ahead():
        return trial, [f"later steps were not searched for state on the host: {mishap.words}"]
    if not trial.change or trial.change.is_steered:
        return trial, []
    change, agreed = trial.change, trial.job.rounds
    was_compared = change.step < agreed
    if run and not (was_compared and (trial.answers.rtol or trial.answers.atol)):
        rounds = STEPS_AHEAD if was_compared else change.step + LEAST_ROUNDS
        (folder := trial.job.folder / "longer").mkdir()
        with suppress(CannotRunError):  # its feed may end sooner
            longer = run(replace(trial.job, rounds=rounds, fed=None, folder=folder))
            if not longer.all_agree:
                return longer, [f"it ran {rounds} rounds, as step {change.step} differs from the one before"]
            agreed = rounds
    if change.step < agreed:
        return replace(trial, change=None), [f"{change.words}; in {agreed} rounds that did no harm"]
    return trial, []


def check(  # noqa: PLR0913 (they are the command's options)
    program: str | os.PathLike[str] | Callable[[], Mapping[str, object]],
    *,
    device: str = "cpu",
    seed: int = 0,
    rounds: int | None = None,
    rtol: float = 0.0,
    atol: float = 0.0,
    strict: bool = False,
    timeout: float | None = None,
    save: str | os.PathLike[str] | None = None,
) -> Report:
    """Run a program eagerly, as Warp's live graph, and as a saved file in Warp and in libwrp.

    `program` is a file that defines `build`, or such a function at the top of a file. The other arguments are
    the options of `wrp-warp`. The program runs only in other processes, of this Python.

    Raises CannotRunError where the command exits 2.
    """
    path, function = locate(program)
    if rounds is not None and rounds < LEAST_ROUNDS:
        raise CannotRunError(
            f"rounds is {rounds}, and it takes {LEAST_ROUNDS} to show state that a graph loses"
        )
    for name, value in {"seed": seed, "rtol": rtol, "atol": atol, "timeout": timeout or 0}.items():
        if not 0 <= value < math.inf:
            raise CannotRunError(f"{name} is {value}, and must be a number from 0 up")
    if not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise CannotRunError(f"there is no device {device!r}; use cpu, cuda or cuda:N")
    engine.find_program()
    if save is not None:
        case.check_place(Path(save))

    with tempfile.TemporaryDirectory(prefix="wrp-warp-") as folder:
        job = Job(
            "eager", path, function, device, seed, rounds or DEFAULT_ROUNDS, save is not None, Path(folder)
        )
        run = partial(modes.run_all, timeout=timeout or None, rtol=rtol, atol=atol)
        trial, notes = look_further(run(job), None if rounds else run)
        notes += weaknesses(trial.answers)
        diagnosis = diagnose(trial, strict=strict)
        cause = diagnosis.cause
        if save is not None and cause == "not-repeatable":
            notes.append(f"nothing was saved in {os.fspath(save)}, as the program has no one answer")
        elif save is not None:
            notes.append(case.save(trial, Path(save), passed=cause is None))

    explanation, remedy = ADVICE[cause] if cause else ("", "")
    return Report(
        program=str(path) if function == "build" else f"{path}::{function}",
        warp=trial.answers.eager.warp,
        device=device,
        seed=seed,
        rounds=trial.job.rounds,
        rtol=rtol,
        atol=atol,
        modes=list(trial.results.values()),
        cause=cause,
        explanation=explanation,
        evidence=[sign.words for sign in diagnosis.signs if sign.cause == cause],
        remedy=remedy,
        warnings=[sign.words for sign in diagnosis.signs if sign.cause != cause],
        notes=notes,
    )
