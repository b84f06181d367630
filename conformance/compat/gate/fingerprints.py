"""A fingerprint for each version: the engine's tables, and the bytes that it writes for fixed programs."""

import difflib
import hashlib
import re
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

from gate.problems import CannotRunError, Problem
from gate.programs import Programs

FOLDER = "fingerprints"
HEADER_SIZE = 64
OPERATIONS_SECTION = 3


def digest(data: bytes) -> str:
    """Return enough of a digest to show any change."""
    return f"{len(data)} bytes, {hashlib.sha256(data).hexdigest()[:16]}"


def parts_of(file: Path) -> Iterator[str]:
    """Yield a line for each part of a saved specimen, so that a change says where it is."""
    data = file.read_bytes()
    (section_count,) = struct.unpack_from("<I", data, 12)
    yield f"header: {data[:HEADER_SIZE].hex()}"
    for index in range(section_count):
        kind, _, start, size, _ = struct.unpack_from("<IIQQQ", data, HEADER_SIZE + 32 * index)
        yield f"section {kind:#x}: {digest(data[start : start + size])}"
        at = start + 4
        while kind == OPERATIONS_SECTION and at + 8 <= start + size:
            opcode, record_size = struct.unpack_from("<II", data, at)
            yield f"record {opcode}: {digest(data[at : at + record_size])}"
            at += max(record_size, 8)
    yield f"whole file: {digest(data)}"
    for module in sorted(file.with_name(f"{file.stem}_modules").iterdir()):
        yield f"module {module.name}: {digest(module.read_bytes())}"


def take(programs: Programs) -> dict[str, str]:
    """Return the present fingerprints, by names such as WRP1-15."""
    with tempfile.TemporaryDirectory() as scratch:
        ended = programs.run("layouts", scratch)
        if ended.returncode:
            raise CannotRunError(f"layouts ended with {ended.returncode}: {ended.stderr.strip()}")
        taken = {}
        for tables in re.split(r"^format ", ended.stdout, flags=re.MULTILINE)[1:]:
            name, *lines = tables.splitlines()
            for file in sorted(Path(scratch).glob(f"{name}-*.wrp")):
                lines += [f"written for {file.stem.rpartition('-')[2]}, {part}" for part in parts_of(file)]
            taken[name] = "".join(f"{line}\n" for line in lines)
    return taken


def operations_in(fingerprint: str) -> set[str]:
    """Return the names of the operations that a version can hold."""
    return set(re.findall(r"^op \d+ (\w+),", fingerprint, flags=re.MULTILINE))


def compare(corpus: Path, present: dict[str, str]) -> Iterator[Problem]:
    """Yield each way in which they differ from those that are committed."""
    committed = {file.stem: file.read_text() for file in sorted((corpus / FOLDER).glob("*.txt"))}
    for name in committed.keys() - present.keys():
        yield Problem("version-dropped", f"{name} is no longer read")
    for name, text in present.items():
        if name not in committed:
            yield Problem("not-entered", f"{name} has no fingerprint")
            continue
        was, now = committed[name].splitlines(), text.splitlines()
        if not any(line.startswith("written") for line in now) and name.startswith("WRPX"):
            was = [line for line in was if not line.startswith("written")]  # only the newest is written
        changes = [line for line in difflib.ndiff(was, now) if line[0] in "+-"]
        if changes:
            yield Problem(
                "layout-changed", "\n    ".join([f"{name} differs from its fingerprint:", *changes])
            )


def add(corpus: Path, present: dict[str, str]) -> list[str]:
    """Write those that are missing, and return their names."""
    (corpus / FOLDER).mkdir(exist_ok=True)
    missing = [name for name in present if not (corpus / FOLDER / f"{name}.txt").exists()]
    for name in missing:
        (corpus / FOLDER / f"{name}.txt").write_text(present[name])
    return missing
