"""What passes between the check and the process of one mode."""

import hashlib
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wrp_warp.layout import Bytes, Layout, Span

STEPS_AHEAD = 128

Stage: TypeAlias = Literal["eager", "live", "recapture", "ahead", "loaded"]
Snapshot: TypeAlias = dict[str, Path]  # a file for each block
Fed: TypeAlias = dict[str, list[NDArray[Any]]]  # for each input that is set, an array for each of its values


@dataclass(frozen=True)
class Job:
    """What a process is to do."""

    stage: Stage
    program: Path
    function: str
    device: str
    seed: int
    rounds: int
    is_portable: bool
    folder: Path
    fed: list[Path] | None = None  # the eager run's inputs; without them this is that run
    sets: list[dict[str, Path]] = field(default_factory=list)  # for a loaded graph: regions by binding
    changing: frozenset[str] = frozenset()  # for looking ahead: the blocks that differ from round to round

    @property
    def graph(self) -> Path:
        """Return the saved capture."""
        return self.folder / "capture" / "graph.wrp"


@dataclass(frozen=True)
class Launch:
    """A launch that was recorded."""

    kernel: str
    saved_as: tuple[str, ...]  # all that a file knows the kernel by
    code: object
    arguments: dict[str, str]
    called_at: str


@dataclass
class Recording:
    """What was seen while a step was captured."""

    launches: list[Launch] = field(default_factory=list)
    unrecorded: list[str] = field(default_factory=list)  # calls that did work and left no operation
    host_reads: dict[str, str] = field(default_factory=dict)  # by block, the line that took it to the host
    uploads: list[tuple[str, int]] = field(
        default_factory=list
    )  # a line that made an array of host data; its checksum
    changed: list[str] = field(default_factory=list)  # blocks
    lost_refits: dict[str, str] = field(default_factory=dict)  # by a block of points or boxes, the line

    def difference_from(self, earlier: "Recording") -> str:
        """Return what two steps do differently, or nothing."""
        if [launch.code for launch in earlier.launches] != [launch.code for launch in self.launches]:
            return "launch different kernels, or a different number of them"
        for one, other in zip(earlier.launches, self.launches, strict=True):
            for name, value in one.arguments.items():
                if other.arguments[name] != value:
                    return (
                        f"give {one.kernel!r}, launched at {one.called_at}, another {name}: "
                        f"{value}, and then {other.arguments[name]}"
                    )
        return ""


@dataclass(frozen=True)
class Change:
    """A step that is captured differently from the one before."""

    step: int
    words: str
    is_steered: bool = False  # by other values in an array that it reads on the host, and not by its number


@dataclass
class Journal:
    """What a process got done. It is written after each step, so a crash leaves all that came before."""

    phase: str = "starting Warp"
    warp: str = ""
    layout: Layout | None = None
    fed: list[Path] = field(default_factory=list)
    fed_names: list[list[str]] = field(default_factory=list)
    before: list[Snapshot] = field(default_factory=list)  # the inputs' blocks, once fed
    after: list[Snapshot] = field(default_factory=list)  # for a loaded graph, regions by binding
    recordings: list[Recording] = field(default_factory=list)
    regions: dict[int, Span] = field(default_factory=dict)
    sliced_meshes: list[str] = field(default_factory=list)
    has_other_handles: bool = False  # than those of meshes
    replaced: list[str] = field(default_factory=list)  # outputs that the program let go of
    fed_aside: list[str] = field(default_factory=list)  # what `feed` did besides setting inputs
    change: Change | None = None
    is_saved: bool = False
    save_error: str = ""
    error: str = ""  # the exception that ended it
    traceback: str = ""
    is_finished: bool = False


def write(path: Path, value: object) -> None:
    """Replace the file at once."""
    unfinished = path.with_suffix(".unfinished")
    unfinished.write_bytes(pickle.dumps(value))
    unfinished.replace(path)


def read(path: Path) -> Any:  # noqa: ANN401 (the caller knows what it wrote)
    """Return what `write` was given."""
    return pickle.loads(path.read_bytes())


def store(folder: Path, contents: Bytes) -> Path:
    """Return a file with these bytes. Equal contents share one, in all rounds and modes."""
    path = folder / hashlib.sha256(contents.data).hexdigest()
    if not path.exists():
        unfinished = path.with_suffix(".unfinished")
        unfinished.write_bytes(contents.data)
        unfinished.replace(path)
    return path


def fetch(path: Path) -> Bytes:
    """Return the bytes of a stored file, or of a dump of `wrp run`."""
    return np.load(path) if path.suffix == ".npy" else np.fromfile(path, np.uint8)
