"""Keeps a capture, its inputs and the eager answers as a case for `wrp verify`."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wrp_warp import engine
from wrp_warp.journal import fetch
from wrp_warp.layout import Bytes, Span, View
from wrp_warp.modes import Trial
from wrp_warp.report import CannotRunError

OWN_FILE = re.compile(r"graph\.wrp|graph_modules|case\.json|r\d+_.*\.npy")


def own_files(folder: Path) -> list[Path]:
    """Return what a new case in the folder would replace."""
    return [path for path in folder.iterdir() if OWN_FILE.fullmatch(path.name)] if folder.exists() else []


def check_place(folder: Path) -> None:
    """Fail if saving there would replace anything but an earlier case."""
    if folder.exists() and not folder.is_dir():
        raise CannotRunError(f"cannot save the case: {folder} is not a folder")
    if (taken := own_files(folder)) and not (folder / "case.json").exists():
        raise CannotRunError(f"cannot save the case: it would replace {taken[0]}, which belongs to no case")


def typed(contents: Bytes, span: Span, view: View) -> NDArray[Any]:
    """Return a region with its binding's type and shape, as far as those describe all of it."""
    part, *others = view.parts
    if others or (part.offset - span.offset) % part.dtype.itemsize or span.size % part.dtype.itemsize:
        return contents
    flat = contents.view(part.dtype)
    is_whole = flat.size == np.prod(part.shape) and flat.reshape(part.shape).strides == part.strides
    return flat.reshape(part.shape) if is_whole else flat


def write_round(trial: Trial, index: int, sets: dict[str, Path], folder: Path) -> dict[str, object]:
    """Write a round's arrays, and return its entry in case.json."""
    answers, spans = trial.answers, trial.binding_spans()
    files: dict[str, dict[str, str]] = {"set": {}, "expect": {}}

    def keep(role: str, name: str, array: NDArray[Any]) -> None:
        stem = name if re.fullmatch(r"[a-z_][a-z0-9_]{0,99}", name) else list(spans).index(name)
        files.setdefault(role, {})[name] = f"r{index}_{stem}{'' if role == 'set' else '.' + role}.npy"
        np.save(folder / files[role][name], array)

    for name, path in sets.items():
        keep("set", name, typed(fetch(path), spans[name], answers.layout.inputs[name]))
    for name, view in answers.layout.outputs.items():
        span = spans[name]
        left_out = answers.left_out(span.block, index)[span.range]
        if not left_out.all():
            keep("expect", name, typed(fetch(answers.eager.after[index][span.block])[span.range], span, view))
            if left_out.any():
                keep("ignore", name, left_out.view(np.uint8))
    tolerance = (
        {"tolerance": {"rtol": answers.rtol, "atol": answers.atol}} if answers.rtol or answers.atol else {}
    )
    return {**files, "launches": 1, **tolerance}


def save(trial: Trial, folder: Path, *, passed: bool) -> str:
    """Replace the case in the folder, and return what to tell the user."""
    layout = trial.answers.layout
    if not trial.file or trial.binding_spans().keys() != (layout.inputs | layout.outputs).keys():
        return f"nothing was saved in {folder}, as there is no valid file with every binding"
    made = trial.job.graph.parent
    description = {
        "producer": f"warp-lang {trial.answers.eager.warp}",
        "format_version": trial.file.version,
        "about": f"{trial.job.program.name} with seed {trial.job.seed}, and its eager answers",
        "rounds": [write_round(trial, index, sets, made) for index, sets in enumerate(trial.sets())],
    }
    (made / "case.json").write_text(json.dumps(description, indent=1) + "\n")
    for path in own_files(folder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    shutil.copytree(made, folder, dirs_exist_ok=True)
    if passed and (verified := engine.call("verify", "--", folder)).returncode:
        raise CannotRunError(
            f"the check passed, but 'wrp verify' fails the case in {folder}:\n{verified.stdout}"
        )
    return f"the case is in {folder}; 'wrp verify' replays it, with no Warp"
