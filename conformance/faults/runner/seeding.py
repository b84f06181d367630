"""Find the faults, and link a wrp that has one of them."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path("conformance/faults")
WRAP_PREFIX = "__wrap_"


class SeedingError(Exception):
    """A fault does not fit the engine as it is now."""


@dataclass(frozen=True)
class Fault:
    """One C file, whose stem is the fault's id."""

    source: Path

    @property
    def id(self) -> str:
        """The name under which it is reported."""
        return self.source.stem

    @property
    def needs_cuda(self) -> bool:
        """Whether it is in the CUDA backend."""
        return self.source.parent.name == "cuda"

    @property
    def changes_results(self) -> bool:
        """True unless its file says otherwise, so that a slip can only ask more of the oracle."""
        return "It changes no result." not in self.source.read_text()


def all_faults() -> dict[str, Fault]:
    """Return them by id, in order."""
    return {path.stem: Fault(path) for path in sorted(FOLDER.rglob("*.c"), key=lambda path: path.stem)}


def run_tool(*command: str | Path) -> str:
    """Return what it prints, or raise SeedingError."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SeedingError(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


@cache
def symbols(option: str, *objects: Path) -> frozenset[str]:
    """Return the names that nm lists with this option."""
    return frozenset(run_tool("nm", "--format=just-symbols", option, *objects).split())


def wrap_options(fault_object: Path, objects: list[Path]) -> list[str]:
    """Return the linker's options. It would accept a wrap that nothing calls, so that is checked here."""
    defined = symbols("--defined-only", fault_object)
    wrapped = {name.removeprefix(WRAP_PREFIX) for name in defined if name.startswith(WRAP_PREFIX)}
    if not wrapped:
        raise SeedingError("it wraps nothing")
    if uncalled := wrapped - symbols("--undefined-only", *objects):
        raise SeedingError(f"no file of wrp calls {', '.join(sorted(uncalled))} in another")
    return [f"-Wl,--wrap={name}" for name in sorted(wrapped)]


def link(build: Path, fault: Fault | None, root: Path) -> Path:
    """Lay `root` out like the build folder, and return its program. With no fault, that is the control."""
    objects = [Path(line) for line in (build / "wrp.objects").read_text().splitlines()]
    seed: list[str | Path] = []
    if fault:
        fault_object = build / "obj" / fault.source.with_suffix(".o")
        seed = [fault_object, *wrap_options(fault_object, objects)]
    program = root / "bin/wrp"
    program.parent.mkdir(parents=True, exist_ok=True)
    for name in ("lib", "cuda-model"):
        (root / name).unlink(missing_ok=True)
        (root / name).symlink_to((build / name).resolve())
    linker = shlex.split(f"{os.environ.get('CC', 'cc')} {os.environ.get('LDFLAGS', '')}")
    # Stripped, so that the program does not even hold the name of the fault's file.
    options = ["-s", "-pthread", "-rdynamic", "-Wl,-rpath,$ORIGIN/../lib", "-ljansson", "-lm"]
    run_tool(*linker, *objects, *seed, *options, "-o", program)
    return program
