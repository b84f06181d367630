"""The three stages that make a case. Each runs in a process of its own, on the same folder."""

import ctypes
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np
import warp as wp
from numpy.typing import NDArray

from generator.describe import describe
from generator.registry import Case


class WrongReplayError(Exception):
    """Warp loaded the saved graph, and then failed to run it or got other bytes than the eager run."""


class Round(TypedDict):
    """One entry of `rounds` in `case.json`."""

    set: dict[str, str]
    launches: int
    expect: dict[str, str]


def read_rounds(folder: Path) -> list[Round]:
    """Return the rounds that the eager stage wrote."""
    rounds: list[Round] = json.loads((folder / "case.json").read_text())["rounds"]
    return rounds


def whole_region(name: str, value: NDArray[Any], array: wp.array) -> NDArray[Any]:
    """Return `value` in C order, having checked that it is as large as the region of `array`."""
    if value.nbytes != array.capacity:
        raise ValueError(f"{name}: {value.nbytes} bytes for a region of {array.capacity}")
    return np.ascontiguousarray(value)


def load_bytes(file: Path) -> NDArray[np.uint8]:
    """Return the data bytes of a `.npy` file."""
    return np.frombuffer(np.load(file).tobytes(), np.uint8)


def run_eager(case: Case, folder: Path) -> None:
    """Run the steps with no capture, and write the inputs and expected outputs."""
    program = case.build()
    rng = np.random.default_rng(zlib.crc32(case.name.encode()))
    rounds = []
    for r, launches in enumerate(program.launches):
        entry: Round = {"set": {}, "launches": launches, "expect": {}}
        for name, fed in program.feed(rng, r).items():
            target = program.inputs[name]
            value = whole_region(name, fed, target)
            ctypes.memmove(target.ptr, value.ctypes.data, value.nbytes)
            entry["set"][name] = f"r{r}_{name}.npy"
            np.save(folder / entry["set"][name], value)
        for _ in range(launches):
            program.step()
        for name, source in program.outputs.items():
            if source.size == 0:
                continue  # Warp saves an empty binding but cannot read or write it
            value = whole_region(name, source.numpy(), source)
            # The bits of a NaN depend on the processor.
            if value.dtype.kind == "f" and not np.isfinite(value).all():
                raise ValueError(f"{name}: not finite in round {r}")
            entry["expect"][name] = f"r{r}_{name}.expect.npy"
            np.save(folder / entry["expect"][name], value)
        rounds.append(entry)
    (folder / "case.json").write_text(json.dumps({"rounds": rounds}))


def run_capture(case: Case, folder: Path) -> None:
    """Record the same steps once, save the graph and complete `case.json`."""
    program = case.build()
    with wp.ScopedCapture(device="cpu", apic=True, force_module_load=False) as capture:
        program.step()
    wp.capture_save(capture.graph, str(folder / "graph"), inputs=program.inputs, outputs=program.outputs)
    version, needs = describe(folder / "graph.wrp")
    if case.tile:
        needs.add("tile")
    if program.meshes:
        needs.add("mesh")
    if getattr(wp.config, "enable_cpu_blocks", False):
        needs.add("cpu_blocks")
    manifest = {
        "producer": f"warp-lang {wp.__version__}",
        "format_version": version,
        "about": case.about,
        "needs": sorted(needs),
        **({"producer_replay_fault": case.fault} if case.fault else {}),
        "rounds": read_rounds(folder),
    }
    (folder / "case.json").write_text(json.dumps(manifest, indent=1) + "\n")


def run_replay(_: Case, folder: Path) -> None:
    """Load the saved graph with Warp, and compare every expected byte."""
    graph = wp.capture_load(str(folder / "graph"), device="cpu")
    for r, entry in enumerate(read_rounds(folder)):
        for name, file in entry["set"].items():
            graph.set_param(name, wp.array(load_bytes(folder / file), dtype=wp.uint8))
        for _launch in range(entry["launches"]):
            try:
                wp.capture_launch(graph)
            except RuntimeError as error:
                raise WrongReplayError(f"round {r}: {' '.join(str(error).split())}") from error
        for name, file in entry["expect"].items():
            want = load_bytes(folder / file)
            got = wp.zeros(want.size, dtype=wp.uint8)
            graph.get_param(name, got)
            if wrong := int((got.numpy() != want).sum()):
                raise WrongReplayError(f"round {r}, {name}, {wrong}/{want.size} bytes")


class Stage(NamedTuple):
    """A stage, and the glibc `perturb` value of its process, whose complement fills fresh allocations.

    Warp saves the contents of uninitialised arrays. The fill keeps stale heap bytes out of `graph.wrp`,
    and a different one for each stage exposes an expected value that depends on uninitialised memory.
    """

    run: Callable[[Case, Path], None]
    perturb: int
    cpu_seconds: int  # only the first stage compiles


STAGES = {
    "eager": Stage(run_eager, 0x33, 900),
    "capture": Stage(run_capture, 0x5A, 20),
    "replay": Stage(run_replay, 0x77, 20),
}
