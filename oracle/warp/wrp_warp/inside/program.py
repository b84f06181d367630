"""Loads the user's file, and checks what its `build` returns."""

import importlib.machinery
import importlib.util
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import warp as wp

from wrp_warp.report import CannotRunError


@dataclass(frozen=True)
class Program:
    """What `build` returned."""

    step: Callable[[], object]
    inputs: dict[str, wp.array]
    outputs: dict[str, wp.array]
    feed: Callable[[np.random.Generator, int], Mapping[str, Any]] | None
    kept_alive: object


def import_file(path: Path) -> ModuleType:
    """Import it as Python would: from beside it, or if it is in a package, from above that."""
    path = path.absolute()
    root, package = path.parent, list[str]()
    while (root / "__init__.py").exists():
        root, package = root.parent, [root.name, *package]
    sys.path[:0] = dict.fromkeys([str(path.parent), str(root)])
    sys.argv = [str(path)]
    name = ".".join([*package, path.stem.replace(".", "_")])
    while name in sys.modules:
        name += "_"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, loader, origin=str(path)))
    module.__file__ = str(path)
    sys.modules[name] = module
    loader.exec_module(module)
    return module


def bindings(built: Mapping[str, Any], key: str, device: str) -> dict[str, wp.array]:
    """Return the inputs or the outputs."""
    arrays = built.get(key, {})
    if not isinstance(arrays, Mapping):
        raise CannotRunError(
            f"{key!r} is a {type(arrays).__name__}, and must be a dict of Warp arrays by name"
        )
    for name, array in arrays.items():
        if not isinstance(name, str) or not isinstance(array, wp.array):
            raise CannotRunError(
                f"{key}[{name!r}] is a {type(array).__name__}; each is a wp.array, named by a str"
            )
        if array.device != wp.get_device(device):
            raise CannotRunError(f"{key}[{name!r}] is on {array.device}, and the check is on {device}")
    return dict(arrays)


def build(module: ModuleType, function: str, device: str) -> Program:
    """Return the program that the function builds."""
    if not callable(getattr(module, function, None)):
        raise CannotRunError(f"it defines no function {function}()")
    built = getattr(module, function)()
    if not isinstance(built, Mapping) or not callable(built.get("step")):
        raise CannotRunError(
            f"{function}() must return a dict with a function 'step', 'inputs' and 'outputs'"
        )
    inputs, outputs = bindings(built, "inputs", device), bindings(built, "outputs", device)
    if not any(array.size for array in outputs.values()):
        raise CannotRunError("'outputs' has no array with elements, so there is nothing to compare")
    for name in inputs.keys() & outputs.keys():
        if len({(array.ptr, array.shape, array.strides) for array in (inputs[name], outputs[name])}) > 1:
            raise CannotRunError(
                f"{name!r} names an input and another output, and a file has one set of names"
            )
    return Program(built["step"], inputs, outputs, built.get("feed"), built)
